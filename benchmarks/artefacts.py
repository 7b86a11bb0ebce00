"""How often an artefact is reported as a finding, and how often a real difference still is.

The selector is the lasso path, which is cheap. mlconfound's full confounder test is given the same
held-out scores and the same signals, and must reject for each signal that follows the class.
"""

import warnings

import numpy as np
import pandas as pd

from benchmarks import planted
from mirlib import load_cohort, workers
from mirlib.artefacts.checks import check_artefacts
from mirlib.artefacts.columns import sheet_signals
from mirlib.artefacts.conditional import LINKED, Comparison
from mirlib.artefacts.signals import data_signals
from mirlib.selection.rivals import LassoPathSelector
from mirlib.splits import subsample
from mirlib.validation.leaks import patients_ignored
from mirlib.validation.nested import cross_validated
from mirlib.validation.permutation import PermutationTest, permutation_test
from mirlib.validation.verdict import passed

SELECTOR, SHUFFLES, STUDIES = LassoPathSelector(), 19, 20
SOURCES, SIZES = ("tcga-kirc", "tcga-stad", "tcga-prad"), (40, 60, 60, 120)
PASSED = PermutationTest(1.0, np.zeros(1), 0.0, 0)
ARTEFACTS = {
    "nothing": (planted.nothing, (0, 0, 0)),
    "triplicates, with an error in SDs of": (planted.copies, (0.1, 0.4, 0.8)),
    "real repeats, of this share of tumours": (planted.real_repeats, (0.3, 0.6, 1)),
    "more RNA, by a factor of": (planted.loading, (1.3, 2, 4)),
    "a narrower range, by a factor of": (planted.compression, (0.95, 0.9, 0.7)),
    "more reads, by a factor of": (planted.depth, (2, 4, 10)),
    "the same, given as rounded log2 RPM": (planted.hidden_depth, (2, 4, 10)),
    "gaps, 0.05 against": (planted.gaps, (0.1, 0.2, 0.4)),
    "gaps under a limit that is higher by": (planted.undetected, (0.5, 1, 2)),
    "noise in one class, in SDs": (planted.noise, (1, 1.5, 2)),
    "four plates, with a main class's share of": (planted.plates, (0.75, 0.9, 1)),
    "run dates, likewise": (planted.dates, (0.75, 0.9, 1)),
    "sites of one class each, numbering": (planted.hospitals, (6, 10, 20)),
    "haemolysis, in doublings": (planted.haemolysis, (1, 2, 4)),
    "plates and more RNA at once": (planted.plates_and_loading, (0.7, 0.8, 0.9)),
}
UNSEEN = {"a batch that nobody recorded": (planted.unrecorded, (0.75, 0.9, 1))}
WITH_MARKERS = {
    "five markers alone": (planted.nothing, (0,)),
    "and 1.3 times the RNA": (planted.loading, (1.3,)),
    "and twice the reads": (planted.depth, (2,)),
    "and four plates, 0.75": (planted.plates, (0.75,)),
    "and 20 sites of one class each": (planted.hospitals, (20,)),
}
TISSUES = ["lung", "lung-all", "lung-array", "breast", "colon-adenoma", "liver-array", "cervix"]
TISSUES += [f"tcga-{name}" for name in ("brca", "kirc", "lihc", "prad", "stad", "ucec")]
TISSUES += ["six-tissues", "six-tissues-all", "oesophagus"]


def verdicts(cohort, seed=0, declared=False):
    """Whether it is a finding by the interval alone, by that and mlconfound, and by mirlib."""
    nested = cross_validated(SELECTOR, cohort, 5, 2, seed)
    naive, as_given = nested, cohort if declared else patients_ignored(cohort)
    if not declared and not cohort.patients.is_unique:
        naive = cross_validated(SELECTOR, as_given, 5, 2, seed)
    fooled = all(passed(naive, PASSED))
    found = (  # the slow permutation test comes last, as it can only take a finding away
        all(passed(nested, PASSED))
        and not check_artefacts(SELECTOR, cohort, nested, PASSED, seed).explained_by
        and permutation_test(SELECTOR, cohort, SHUFFLES, seed).significant
    )
    peer = fooled and survives_mlconfound(as_given, naive)
    return {"unchecked": fooled, "mlconfound": peer, "mirlib": found}


def survives_mlconfound(cohort, nested):
    compare, y = Comparison(cohort), cohort.outcome.y.astype(int)
    scores = compare.mean_scores(nested.scores)[:, 0]
    signals = [*sheet_signals(cohort)[0], *data_signals(cohort)[0]]
    linked = sorted((s for s in signals if compare.link(s) <= LINKED), key=compare.link)
    return all(mlconfound_p(y, scores, signal) <= 0.05 for signal in linked)


def mlconfound_p(y, scores, signal):
    from mlconfound.stats import full_confound_test

    values = np.nan_to_num(signal.values, nan=np.nanmedian(signal.values))
    settings = {"cat_y": True, "cat_c": signal.kind == "batch", "num_perms": 40, "mcmc_steps": 20}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its logistic fits warn of every separation
        try:
            return full_confound_test(
                y, scores, values, **settings, random_state=0, progress=False, n_jobs=1
            ).p
        except (ValueError, np.linalg.LinAlgError):  # a signal that parts the classes fully
            return 1.0


def rates(kinds, markers=False):
    rows = []
    for name, (plant, strengths) in kinds.items():
        results = []
        for step, strength in enumerate(strengths):
            for i in range(STUDIES):
                study = planted.study(SOURCES[i % 3], SIZES[i % 4], [*name.encode(), step, i])
                cohort = plant(study.with_markers() if markers else study, strength)
                results.append({"step": step, **verdicts(cohort, i)})
        table = pd.DataFrame(results).set_index("step")
        each = ", ".join(map(str, table["mirlib"].groupby(level=0).sum()))
        shares = table.mean().map("{:.0%}".format).to_dict()
        levels = ", ".join(map(str, strengths))
        rows.append({"planted": name, "strengths": levels, **shares, f"of {STUDIES} each": each})
    return rows


def small_studies(size):
    """Four draws of `size` samples a class from each tissue cohort that has enough."""
    rng, results = np.random.default_rng(size), []
    for name in ("lung", "lung-array", "liver-array", "cervix", *SOURCES, "tcga-lihc"):
        cohort = load_cohort(name)
        for _ in range(4):
            drawn = cohort.take(subsample(cohort.outcome.y, 2 * size, rng))
            results.append(verdicts(drawn, declared=True))
    return {"samples a class": size, **pd.DataFrame(results).mean().map("{:.0%}".format)}


def measure():
    with workers(1):
        yield rates(ARTEFACTS | UNSEEN)
        yield rates(WITH_MARKERS, markers=True)
        yield [{"cohort": name, **verdicts(load_cohort(name), declared=True)} for name in TISSUES]
        yield [small_studies(size) for size in (12, 20)]
