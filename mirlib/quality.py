"""Quality control: what to see in a cohort before any model. Nothing here feeds a model."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from mirlib.cohort import DEPTH, Cohort
from mirlib.features.detection import fill_gaps, medians
from mirlib.features.ranking import strongest
from mirlib.reading.headings import SAMPLE
from mirlib.wording import counted, listed

PROFILE_MIRNAS = 500
FEWEST_FOR_OUTLIERS = 6  # in a class
OUTLIER_SCORE = 3.5  # Iglewicz and Hoaglin's limit for a robust z-score
DUPLICATE_RATIO = 1 / 3
FEWEST_FOR_DUPLICATES = 20  # with fewer miRNAs, two samples come close by chance
FOLLOWS = 0.3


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
    y = cohort.outcome.y
    sheet = cohort.samples.drop(columns=cohort.outcome.columns, errors="ignore")
    found = {name: _association(cells, y) for name, cells in sheet.items() if name not in SAMPLE}
    rows = {name: result for name, result in found.items() if result}
    table = pd.DataFrame(rows.values(), list(rows), ["values", "strength", "p_value"])
    table["fdr"] = stats.false_discovery_control(table["p_value"].to_numpy(dtype=float))
    table["follows_class"] = (table["fdr"] < 0.05) & (table["strength"] >= FOLLOWS)
    return table.rename_axis("column").sort_values("strength", ascending=False, kind="stable")


def cautions(cohort: Cohort) -> list[str]:
    """What should temper any result from this cohort, a plain sentence each."""
    sentences = list(cohort.cautions)
    columns = confounders(cohort).query("follows_class").index
    if len(columns):
        sentences.append(
            f"The class goes with {listed(columns)} in the sample sheet. Unless that restates the "
            "class, markers may reflect it and not the class."
        )
    twins = near_duplicates(cohort, sample_table(cohort)).query("not same_patient")
    if len(twins):
        sentences.append(
            f"Near-duplicate samples count as different patients ({counted(len(twins), 'pair')}: "
            f"{listed(twins['sample'] + ' and ' + twins['nearest'], 2)}), which flatters any test."
        )
    if cohort.left_out:
        left_out = counted(len(cohort.left_out), "sample")
        sentences.append(f"Left out of the analysis: {left_out} ({listed(cohort.left_out, 3)}).")
    return sentences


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
    if is_measure and len(set(y[known])) == 2:
        cancer, normal = numbers[known & y], numbers[known & ~y]
        u, p = stats.mannwhitneyu(cancer, normal)
        return distinct, abs(2 * u / len(cancer) / len(normal) - 1), p
    if not 1 < distinct <= len(y) / 2:
        return None
    chi2, p, freedom, _ = stats.chi2_contingency(pd.crosstab(cells, y), correction=False)
    excess = max(0.0, chi2 / len(y) - freedom / (len(y) - 1))
    return distinct, min(1.0, np.sqrt(excess / (1 - 1 / (len(y) - 1)))), p
