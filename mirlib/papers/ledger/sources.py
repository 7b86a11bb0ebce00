"""What the ledger reads: a cohort for each of the papers' data sets, noise, the miRNAs of 2005."""

from typing import Any

from mirlib.artefacts.replicates import with_replicates_joined
from mirlib.cohort import Cohort
from mirlib.names.mirbase import names_by_accession
from mirlib.names.releases import accessions_in
from mirlib.reading.load import load_cohort
from mirlib.reading.simulated import simulate


def load_data_set(given: str | dict[str, Any]) -> tuple[Cohort, list[str] | None]:
    """The cohort and the published list of miRNAs, if any.

    `given` is a source, or a dictionary of `source`, cohort options and `mirnas`.
    """
    options: dict[str, Any] = {"source": given} if isinstance(given, str) else dict(given)
    mirnas = options.pop("mirnas", None)
    return with_replicates_joined(load_cohort(**options)), mirnas


def noise_like(cohort: Cohort, seed: int) -> Cohort:
    """Random levels, with the cohort's numbers of normal samples, cancer samples and miRNAs."""
    cancer = int(cohort.outcome.y.sum())
    return simulate(len(cohort) - cancer, cancer, cohort.expression.shape[1], 0, seed)


def known_in_2005() -> list[str]:
    """Today's names of the mature human miRNAs of miRBase 7.1."""
    today = names_by_accession()
    mature = {accession for accession in accessions_in("7.1").values() if "MIMAT" in accession}
    return sorted(today[accession] for accession in mature if accession in today)
