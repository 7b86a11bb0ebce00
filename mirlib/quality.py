"""Quality control: what to see in a cohort before any model. Nothing here feeds a model."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from mirlib.artefacts import haemolysis
from mirlib.cohort import DEPTH, Cohort
from mirlib.errors import InputError
from mirlib.features.detection import fill_gaps, medians
from mirlib.features.ranking import strongest
from mirlib.names.releases import CURRENT
from mirlib.names.resolve import resolve
from mirlib.reading.headings import SAMPLE
from mirlib.wording import counted, listed

PROFILE_MIRNAS = 500
FEWEST_FOR_OUTLIERS = 6  # in a class
OUTLIER_SCORE = 3.5  # Iglewicz and Hoaglin's limit for a robust z-score
DUPLICATE_RATIO = 1 / 3
FEWEST_FOR_DUPLICATES = 20  # with fewer miRNAs, two samples come close by chance
FOLLOWS = 0.3
WITH_BACKGROUND = 300  # a table of so many miRNAs holds some that are absent
FAINT_RPM, FAINT_CT = 10, 35


def profiles(cohort: Cohort) -> np.ndarray:
    """Samples x the 500 most variable miRNAs, centred, with gaps filled by the median."""
    X = cohort.expression.to_numpy()
    X = fill_gaps(X, medians(X)) if np.isnan(X).any() else X
    X = X[:, strongest(X.var(axis=0), PROFILE_MIRNAS)]
    return X - X.mean(axis=0)


def principal_components(cohort: Cohort) -> tuple[pd.DataFrame, np.ndarray]:
    """Each sample's place on the first two components, and their shares of the variance."""
    X = profiles(cohort)
    X = np.pad(X, ((0, 0), (0, max(0, 2 - X.shape[1]))))
    with np.errstate(invalid="ignore"):  # a constant table has no variance to share
        pca = PCA(2, svd_solver="covariance_eigh" if len(X) > X.shape[1] else "full").fit(X)
    places = pd.DataFrame(pca.transform(X), cohort.expression.index, ["PC1", "PC2"])
    return places, np.nan_to_num(pca.explained_variance_ratio_)


def sample_table(cohort: Cohort) -> pd.DataFrame:
    """For each sample: depth, miRNAs detected and missing, and how far it lies from the others.

    `remoteness` is the robust z-score of the distance to the median of the sample's own class.
    `closeness` is the distance to the `nearest` sample, over the typical such distance.
    """
    X, points, y = cohort.expression.to_numpy(), profiles(cohort), cohort.outcome.strata.codes
    search = NearestNeighbors(n_neighbors=min(2, len(X) - 1), algorithm="brute")
    distances, neighbours = search.fit(points).kneighbors()
    remoteness = np.zeros(len(X))
    for code in np.flatnonzero(np.bincount(y + 1)[1:] >= FEWEST_FOR_OUTLIERS):
        remoteness[y == code] = _remoteness(points[y == code])
    # The second neighbour sets what is typical, in case every sample has a twin.
    closeness = distances[:, 0] / (np.median(distances.max(axis=1)) or 1)
    table = cohort.samples.filter([DEPTH]).astype(int)
    return table.assign(
        detected=(np.fmin.reduce(X, axis=None) < X).sum(axis=1),
        missing=np.isnan(X).sum(axis=1),
        remoteness=remoteness.round(3),
        outlier=remoteness > OUTLIER_SCORE,
        nearest=table.index[neighbours[:, 0]],
        closeness=closeness.round(3),
    )


def near_duplicates(cohort: Cohort, samples: pd.DataFrame) -> pd.DataFrame:
    """The pairs of a `sample_table` that lie three times closer than is typical, closest first."""
    limit = DUPLICATE_RATIO if cohort.expression.shape[1] >= FEWEST_FOR_DUPLICATES else 0
    close = samples[samples["closeness"] <= limit].sort_values("closeness", kind="stable")
    pairs = close[["nearest", "closeness"]].rename_axis("sample").reset_index()
    pairs = pairs[
        ~pairs[["sample", "nearest"]].apply(frozenset, axis=1, result_type="reduce").duplicated()
    ]
    one, other = (samples.index.get_indexer(pairs[side]) for side in ("sample", "nearest"))
    patients, strata = cohort.patients.to_numpy(), cohort.outcome.strata.codes
    return pairs.assign(
        same_patient=patients[one] == patients[other],
        same_class=strata[one] == strata[other],
    ).reset_index(drop=True)


def confounders(cohort: Cohort) -> pd.DataFrame:
    """How closely each column of the sheet goes with the class, from 0 to 1, closest first.

    `strength` is Cramér's V with Bergsma's correction, or |2 AUC - 1| for a column of numbers.
    A column `follows_class` at a strength of 0.3 and an FDR under 0.05.
    """
    y = cohort.outcome.strata.codes
    sheet = cohort.samples.drop(columns=cohort.outcome.columns, errors="ignore")
    found = {name: _association(cells, y) for name, cells in sheet.items() if name not in SAMPLE}
    rows = {name: result for name, result in found.items() if result}
    table = pd.DataFrame(rows.values(), list(rows), ["values", "strength", "p_value"])
    table["fdr"] = stats.false_discovery_control(table["p_value"].to_numpy(dtype=float))
    table["follows_class"] = (table["fdr"] < 0.05) & (table["strength"] >= FOLLOWS)
    return table.rename_axis("column").sort_values("strength", ascending=False, kind="stable")


def haemolysis_table(cohort: Cohort) -> pd.DataFrame:
    """Each sample's log2 ratio of miR-451a to miR-23a-3p, and by qPCR whether it is `high_risk`."""
    if reason := no_haemolysis(cohort):
        raise InputError(reason)
    table = pd.DataFrame(haemolysis.haemolysis(cohort))
    is_qpcr = cohort.scale in ("ct", "delta_ct")
    return table.assign(high_risk=table["haemolysis"] > haemolysis.HIGH_RISK) if is_qpcr else table


def no_haemolysis(cohort: Cohort) -> str | None:
    """Why there is no `haemolysis_table`, or None."""
    if not haemolysis.is_serum_or_plasma(cohort):
        return "Neither the sheet nor the parameter specimen says that this is serum or plasma."
    return haemolysis.UNMEASURED if haemolysis.haemolysis(cohort) is None else None


def cautions(cohort: Cohort, tested: Collection[str] = ()) -> list[str]:
    """What should temper any result from this cohort, a plain sentence each.

    `tested` names the sheet's columns on which the artefact checks have already spoken.
    """
    sentences, samples = list(cohort.cautions), sample_table(cohort)
    columns = confounders(cohort).query("follows_class").index.difference(tested, sort=False)
    if len(columns):
        sentences.append(
            f"The outcome goes with {listed(columns)} in the sample sheet. Unless that restates "
            "the outcome or follows from it, markers may reflect it and not the outcome."
        )
    if samples["missing"].any():
        sentences.append(_missing(samples["missing"] / cohort.expression.shape[1]))
    outliers = samples.query("outlier").sort_values("remoteness", ascending=False).index
    if len(outliers):
        rest = "the rest" if cohort.outcome.kind == "survival" else "the rest of their class"
        sentences.append(
            f"Outliers, far from {rest} and kept in the analysis: "
            f"{counted(len(outliers), 'sample')} ({listed(outliers, 5)})."
        )
    if cohort.left_out:
        left_out = counted(len(cohort.left_out), "sample")
        sentences.append(f"Left out of the analysis: {left_out} ({listed(cohort.left_out, 3)}).")
    return sentences


def marker_cautions(cohort: Cohort, markers: Collection[str]) -> list[str]:
    """Why a laboratory might not get far with these markers, a plain sentence each."""
    sentences = []
    if gone := [name for name in markers if "not in miRBase" in resolve(name)[0].match]:
        sentences.append(
            f"No longer in miRBase (release {CURRENT}): {listed(gone, 50)}. Such a name has "
            "usually been withdrawn as a fragment of another RNA, or merged with another."
        )
    if faint := [name for name, is_faint in too_faint(cohort)[list(markers)].items() if is_faint]:
        sentences.append(
            f"Perhaps too faint to assay: {listed(faint, 50)}. Even in the class with the most, "
            "the level lies near the limit of detection."
        )
    return sentences


def too_faint(cohort: Cohort) -> pd.Series:
    """For each miRNA, whether it is near the limit of detection in every class."""
    X, strata = cohort.expression.to_numpy(), cohort.outcome.strata.codes
    classes = [strata == code for code in np.unique(strata)]
    floor, top = np.fmin.reduce(X, axis=None), np.fmax.reduce(X, axis=None)
    limit = np.min(X, axis=1, where=floor < X, initial=top)[:, None] + 1  # twice the faintest
    seen = (limit if X.shape[1] >= WITH_BACKGROUND else floor) < X
    clear = np.any([seen[rows].mean(axis=0) >= 0.5 for rows in classes], axis=0)
    if DEPTH in cohort.samples and not cohort.references:
        clear &= np.max([medians(X[rows]) for rows in classes], axis=0) >= np.log2(FAINT_RPM + 1)
    references = None if cohort.controls is None else cohort.controls.filter(cohort.references)
    if cohort.scale == "ct" and references is not None and references.shape[1]:
        ct = -(X + references.mean(axis=1).to_numpy()[:, None])
        clear &= np.min([medians(ct[rows]) for rows in classes], axis=0) < FAINT_CT
    return pd.Series(~clear & (not cohort.standardised), cohort.expression.columns)


def _missing(shares: pd.Series) -> str:
    share = f"{shares.mean():.1%}" if shares.mean() >= 0.001 else "Under 0.1%"
    return (
        f"{share} of the values are missing, and most in {shares.idxmax()} ({shares.max():.1%}). "
        "Each gap was filled with the miRNA's median in the training samples."
    )


def _remoteness(points: np.ndarray) -> np.ndarray:
    x = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    # A tenth of the median at least: among evenly spread samples, a slight excess is no outlier.
    spread = max(stats.median_abs_deviation(x, scale="normal"), np.median(x) / 10)
    return (x - np.median(x)) / (spread or 1)


def _association(cells: pd.Series, y: np.ndarray) -> tuple[int, float, float] | None:
    """Distinct values, strength and p; None for a column that is constant or names samples."""
    distinct = cells.nunique()
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float)
    known = np.isfinite(numbers)
    is_measure = known.sum() > 0.8 * (cells != "").sum() and distinct > min(10, len(y) / 2)
    if is_measure and len(codes := np.unique(y[known])) > 1:
        # Each class against the rest; with two classes, that is one comparison.
        sides = [(numbers[known & (y == c)], numbers[known & (y != c)]) for c in codes]
        tests = [(stats.mannwhitneyu(one, rest), len(one) * len(rest)) for one, rest in sides]
        p = min(test.pvalue for test, _ in tests) * (len(codes) if len(codes) > 2 else 1)
        return distinct, max(abs(2 * test.statistic / n - 1) for test, n in tests), min(p, 1.0)
    table = pd.crosstab(cells, y)
    if not 1 < distinct <= len(y) / 2 or min(table.shape) < 2:
        return None
    chi2, p, freedom, _ = stats.chi2_contingency(table, correction=False)
    excess, k = max(0.0, chi2 / len(y) - freedom / (len(y) - 1)), min(table.shape) - 1
    return distinct, min(1.0, np.sqrt(excess / (k - k**2 / (len(y) - 1)))), p
