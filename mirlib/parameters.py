"""The notebooks' parameters: one name, type, default and meaning each.

Light to import, since the command line checks parameters before it starts anything.
"""

import difflib
import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from mirlib.errors import InputError


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _split_commas(value: Any) -> Any:
    items = [value] if isinstance(value, str) else _as_list(value)
    return [name.strip() for item in items for name in str(item).split(",") if name.strip()]


Values = Annotated[list[str], BeforeValidator(_as_list)]  # labels may hold commas
Names = Annotated[list[str], BeforeValidator(_split_commas)]
Times = Annotated[list[Annotated[float, Field(gt=0)]], BeforeValidator(_split_commas)]
Specimen = Annotated[
    Literal["serum", "plasma", "blood", "tissue", "other"],
    BeforeValidator(lambda value: str(value).strip().lower().removeprefix("whole ")),
]
Scale = Literal["counts", "linear", "log", "log10", "ct", "delta_ct", "zscore"]
BOTH_TARGETS = "Give specificity or sensitivity, not both: a cut-off that sets one fixes the other."


class Group(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)


class CohortOptions(Group):
    """The keyword arguments of `load_cohort`, and the command line's cohort options."""

    sheet: str | None = Field(None, description="sample sheet, if the labels are in another file")
    labels: str | None = Field(None, description="column that holds the classes")
    normal: Values | None = Field(None, description="label or labels of the normal samples")
    cancer: Values | None = Field(None, description="label or labels of the cancer samples")
    classes: Values | None = Field(None, description="classes to compare; the second is positive")
    time: str | None = Field(None, description="column of follow-up times, to study survival")
    event: str | None = Field(None, description="column that says whether the event happened")
    event_is: Values | None = Field(None, description="value or values that mean the event")
    horizons: Times | None = Field(None, description="times at which to give the AUC")
    patients: str | None = Field(None, description="column that names each sample's patient")
    batch: str | None = Field(None, description="column of batches or sites to adjust for")
    covariates: Names | None = Field(None, description="columns that a panel should add to")
    specimen: Specimen | None = Field(None, description="serum, plasma, blood, tissue or other")
    scale: Scale | None = Field(
        None, description="counts, linear, log (base 2), log10, ct, delta_ct or zscore"
    )
    references: Names | None = Field(None, description="features to normalise each sample against")
    worksheet: str | None = Field(None, description="worksheet of an Excel file")
    sheet_id: str | None = Field(None, description="column of the sheet that names the samples")
    platform: str | None = Field(None, description="GEO platform file that names the probes")
    long: Names | None = Field(None, description="columns SAMPLE,MIRNA,VALUE of a long table")
    mirnas_in: Literal["rows", "columns"] | None = Field(None, description="rows or columns")
    sample_columns: Values | None = Field(None, description="columns that are samples; may hold *")
    repeated_names: Literal["mean", "sum"] | None = Field(
        None, description="mean or sum, of a miRNA's several rows"
    )
    decimal: Literal[".", ","] | None = Field(None, description="decimal mark, if it is in doubt")
    ct_limit: float | None = Field(None, gt=0, description="a Ct from here up is undetected")
    exclude: Names | None = Field(None, description="samples to leave out")
    min_depth: float | None = Field(None, ge=0, description="leave out samples with fewer reads")


class RunOptions(Group):
    source: str = Field("lung", description="a file, a folder, a GEO accession or a cohort's name")
    seed: int = Field(0, ge=0, lt=2**32, description="seed of every random choice")
    out: str | None = Field(None, description="folder for the tables and figures")
    n_jobs: int | None = Field(None, ge=-1, description="cores to use (default: all)")
    scheduler: str | None = Field(None, description="address of a Dask scheduler")


class SearchOptions(Group):
    method: str = Field(
        "search", description="what chooses the panel: the search, ratio or a rival"
    )
    max_markers: int | None = Field(
        None, ge=1, le=50, description="largest panel (default: classes + 3)"
    )
    n_runs: int = Field(10, ge=1, description="independent runs of the search")
    population: int | None = Field(None, ge=1, description="panels in a generation")
    generations: int | None = Field(None, ge=0, description="generations in a run")
    force_in: Names | None = Field(None, description="miRNAs that the panel must hold")
    force_out: Names | None = Field(None, description="miRNAs that the panel must not hold")
    measurable: Names | None = Field(None, description="what the intended platform can measure")


class ThresholdOptions(Group):
    specificity: float | None = Field(None, gt=0, lt=1, description="specificity to aim for")
    sensitivity: float | None = Field(None, gt=0, lt=1, description="sensitivity to aim for")
    prevalence: float | None = Field(
        None, gt=0, lt=1, description="share of positives where the test would be used"
    )


class SingleOptions(Group):
    n_mirnas: int = Field(50, ge=1, description="miRNAs that the t-test keeps in each fold")
    mirnas: Names | None = Field(None, description="a fixed list, in place of the t-test's")
    linear: bool = Field(False, description="judge the levels before the logarithm")
    svm_samples: int = Field(500, ge=20, le=5000, description="subsample for the per-miRNA SVM")


class ValidationOptions(Group):
    folds: int = Field(5, ge=2, description="outer folds")
    repeats: int = Field(2, ge=1, description="repeats of the outer folds")
    permutations: int = Field(99, ge=19, description="shuffles of the labels, at most")
    n_subsets: int = Field(10_000, ge=1, le=10**6, description="random panels to compare with")


class BiologyOptions(Group):
    pathways: str = Field("wikipathways", description="pathway collection, or a GMT file")
    targets: Literal["mirdb", "mirtarbase"] = Field("mirdb", description="mirdb or mirtarbase")
    mircancer: bool = Field(False, description="add miRCancer's published reports")
    release: str | None = Field(None, description="miRBase release of the cohort's names")
    markers: Names | None = Field(None, description="miRNAs to annotate, in place of the panel")


class PanelOptions(Group):
    panel: str | None = Field(None, description="a saved panel.json")
    new_samples: str | None = Field(None, description="samples to apply the panel to")
    new_sheet: str | None = Field(None, description="sample sheet of the new samples")
    new_scale: Scale | None = Field(None, description="scale of the new samples")


class DataSet(CohortOptions):
    """One of the papers' data sets: where it is, how to read it, and its published miRNAs."""

    source: str
    mirnas: Names | None = None


def _data_set(value: Any) -> Any:
    if isinstance(value, str) and not value.lstrip().startswith("{"):
        return value
    given = json.loads(value) if isinstance(value, str) else value
    keys = DataSet.model_fields.keys()
    if not isinstance(given, dict) or "source" not in given or given.keys() - keys:
        raise ValueError(f"give a source, or a dictionary of {', '.join(keys)}")
    return DataSet.model_validate(given).model_dump(exclude_none=True)


Source = Annotated[str | dict[str, Any], BeforeValidator(_data_set)]


class LedgerOptions(Group):
    breast_data: Source = Field("breast", description="stands for Blenkiron et al. 2007")
    colon_data: Source = Field("colon-adenoma", description="stands for Arndt et al. 2009")
    melanoma_data: Source = Field("melanoma", description="stands for Leidinger et al. 2010")
    tissues_data: Source = Field("six-tissues", description="stands for Lu et al. 2005")
    n_splits: int = Field(6, ge=1, description="splits on which the second paper is tried")
    n_noise: int = Field(20, ge=1, description="noise cohorts on which the first paper is tried")


class Parameters(
    RunOptions,
    CohortOptions,
    SearchOptions,
    ThresholdOptions,
    SingleOptions,
    ValidationOptions,
    BiologyOptions,
    PanelOptions,
    LedgerOptions,
):
    """Every parameter of every shipped notebook."""


def checked(values: Mapping[str, Any]) -> Parameters:
    """`values` in their proper types. An unknown name or an unfit value is an `InputError`."""
    for name in sorted(values.keys() - Parameters.model_fields.keys()):
        raise unknown(name, Parameters.model_fields)
    if None not in (values.get("specificity"), values.get("sensitivity")):
        raise InputError(BOTH_TARGETS)
    try:
        return Parameters(**values)
    except ValidationError as error:
        raise unfit(str(error.errors()[0]["loc"][0]), error) from None


def unknown(name: str, known: Iterable[str]) -> InputError:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean {close[0]}?" if close else "See docs/parameters.md."
    return InputError(f"There is no parameter {name!r}. {hint}")


def unfit(name: str, error: ValidationError) -> InputError:
    first = error.errors()[0]
    return InputError(f"Parameter {name} cannot be {first['input']!r}. {first['msg']}.")
