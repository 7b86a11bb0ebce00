"""qPCR exports, and other tables with one row a measurement."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlib import InputError, load_cohort
from mirlib.features.normalise import merge_repeats
from mirlib.reading.load import read_source

CASES = Path(__file__).parent / "cases"
NONE = -np.inf
WELLS = [("a", "miR-21", "25.125"), ("a", "miR-16", "20.5"), ("b", "miR-21", None)]
WELLS += [("b", "miR-16", "21.5")]
EXPECTED = {"miR-21": {"a": 25.125, "b": NONE}, "miR-16": {"a": 20.5, "b": 21.5}}
# Each: the lines above the wells, a well, its word for no amplification, and the lines below.
EXPORTS = {
    "QuantStudio": (
        "* Block Type = 96\n\n[Sample Setup]\nWell\tSample Name\tTarget Name\n1\ta\tmiR-21\n\n"
        "[Results]\nWell\tOmit\tSample Name\tTarget Name\tTask\tCt Mean\tCT\t∆Ct",
        "{i}\tfalse\t{s}\t{m}\tUNKNOWN\t1\t{ct}\t2",
        "Undetermined",
        "5\ttrue\ta\tmiR-21\tUNKNOWN\t1\t36\n6\tfalse\n7\tfalse\tten\tmiR-21\tSTANDARD\t1\t9\n\n"
        "Endogenous Control\tmiR-16\n"
        "[Melt Curve Raw Data]\nWell\tA\tB\tC\tD\tE\tF\n1\t2\t3\t4\t5\t6\t7",
    ),
    "Design and Analysis": (
        '# Quantification Cycle Method: CT\n"Well","Sample","Target","Cq","Amp Status"',
        '"{i}","{s}","{m}","{ct}"',
        '7.5","No Amp',
        "",
    ),
    "StepOne in a spreadsheet": (
        "Block Type;96well;\n;;\nSample Name;Target Name;Cт",
        "{s};{m};{comma}",
        "Undetermined",
        ";;\nAnalysis Type;Singleplex;\nReference Sample;a;",
    ),
    "SDS": (
        "SDS 2.4\tAQ Results\t1.0\nFilename\tx\n\nWell\tSample Name\tDetector Name\tTask\tCt\tFOS",
        "{i}\t{s}\t{m}\tUnknown\t{ct}\nSlope\t-3.3\tcycles/log decade\n\n"
        "Well\tSample Name\tDetector Name\tTask\tCt\tFOS",
        "Undetermined",
        "",
    ),
    "OpenArray": (
        "Assay.Assay ID,Assay.Assay Name,ThroughHole.Ct,ThroughHole.Outlier,SampleInfo.SampleID",
        "00{i}_{m},{m},{ct},FALSE,{s}",
        "Undetermined",
        "000_miR-21,miR-21,12,TRUE,a",
    ),
    "CFX Manager 1": (
        "Well\tFluor\tContent\tTarget\tSample\tThreshold Cycle ( C(t) )\tC(t) Mean",
        'B0{i}\tSYBR\tUnkn-0{i}\t{m}\t{s}\t"{comma}"\t0',
        "N/A",
        "B09\tSYBR\tStd-01\tmiR-21\tten\t9\t9",
    ),
    "LightCycler 96": (
        "Color\tPosition\tSample Name\tGene Name\tCq\tCall\tExcluded\tSample Type",
        "red\tA{i}\t{s}\t{m}\t{ct}\tPositive\tFalse\tUnknown",
        "-",
        "red\tA5\ta\tmiR-21\t9\tPositive\tTrue\tUnknown\nred\tA6\tx\tmiR-21\t9\t\tFalse\tStandard",
    ),
}


def export(instrument, wells=WELLS):
    head, row, none, foot = EXPORTS[instrument]
    rows = (
        row.format(i=i, s=s, m=m, ct=ct or none, comma=(ct or none).replace(".", ","))
        for i, (s, m, ct) in enumerate(wells)
    )
    return "\n".join([head, *rows, foot, ""])


def lightcycler(*wells):
    rows = "".join(f"True\t255\tA1\t{name}\t{cp}\t\t0\t\n" for name, cp in wells)
    return f"Experiment: x\nInclude\tColor\tPos\tName\tCp\tConcentration\tStandard\tStatus\n{rows}"


def levels(source, **options):
    return merge_repeats(read_source(source, **options).values).to_dict()


@pytest.fixture
def save(tmp_path):
    def write(text, name="run.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("instrument", EXPORTS)
def test_exports(save, instrument):
    path = save(export(instrument))
    assert (levels(path), read_source(path).scale) == (EXPECTED, "ct")


@pytest.mark.parametrize(
    ("path", "samples", "mirnas", "sample", "ct"),
    [
        ("long-table-openarray/plate.csv", 6, 12, "normal_1", 25.28),
        ("lightcycler/tumor1.txt", 1, 12, "tumor1", 25.103),
        ("quantstudio-trailer/run.txt", 6, 12, "normal_1", 25.28),
        ("quantstudio-melt-section/results.txt", 6, 6, "tumor1", 25),
        ("qpcr-sds-ragged/rq.txt", 6, 6, "tumor1", 27.13),
        ("qpcr-omitted-well/run.txt", 6, 12, "normal_1", 25.28),
        ("cfx-nan-is-undetected/run.csv", 6, 12, "normal_1", 25.28),
    ],
)
def test_cases(path, samples, mirnas, sample, ct):
    reading = read_source(CASES / path)
    values = merge_repeats(reading.values)
    assert (values.shape, reading.scale) == ((samples, mirnas), "ct")
    assert values.loc[sample, "hsa-miR-21-5p"] == ct


def test_an_omitted_well_is_named_and_not_averaged():
    cohort = load_cohort(CASES / "qpcr-omitted-well/run.txt", references="miR-16-5p")
    assert cohort.expression.loc["normal_1", "hsa-miR-21-5p"] == pytest.approx(-0.46)
    dropped = [entry.name for entry in cohort.aside if entry.role == "dropped"]
    assert dropped == ["well B1 (normal_1, hsa-miR-21-5p)"]


def test_cfx_writes_nan_below_detection():
    values = read_source(CASES / "cfx-nan-is-undetected/run.csv").values
    assert ((values == NONE).sum().sum(), values.isna().sum().sum()) == (1, 0)


def test_sections_and_footers_are_named(save):
    names = " ".join(entry.name for entry in read_source(save(export("QuantStudio"))).aside)
    for part in ("[Sample Setup]", "[Melt Curve", "Endogenous Control", "well 7 (ten"):
        assert part in names


def test_row_names_as_r_writes_them(save):
    rows = [f'"{i}"\t"{s}"\t"{m}"\t{ct or "Undetermined"}' for i, (s, m, ct) in enumerate(WELLS)]
    assert levels(save("\n".join(['"Sample"\t"Target"\t"Ct"', *rows]))) == EXPECTED


def test_a_wide_table_with_wells_and_a_mean_is_no_export(save):
    path = save("Position,miRNA,a,b,Mean Ct\nA1,miR-1,20,21,20.5\nA2,miR-2,22,23,22.5\n")
    assert levels(path) == {"miR-1": {"a": 20, "b": 21}, "miR-2": {"a": 22, "b": 23}}


def test_a_data_frame_follows_the_instrument_too():
    assert levels(pd.read_csv(StringIO(export("OpenArray")))) == EXPECTED


def test_a_workbook_gives_its_results(tmp_path):
    results = pd.read_csv(StringIO(export("OpenArray")))
    with pd.ExcelWriter(tmp_path / "run.xlsx") as book:
        results.iloc[:, :2].to_excel(book, sheet_name="Amplification Data", index=False)
        results.to_excel(book, sheet_name="Results", index=False, startrow=3)
    assert levels(tmp_path / "run.xlsx") == EXPECTED


def test_a_folder_of_plates(save, tmp_path):
    save(export("SDS", WELLS[::2]), "card A.txt")
    save(export("SDS", WELLS[1::2]), "card B.txt")
    assert levels(tmp_path) == EXPECTED
    save(export("SDS"), "again.txt")
    with pytest.raises(InputError, match="several files measure the same miRNAs in a, b"):
        levels(tmp_path)


def test_a_plate_for_each_sample(save, tmp_path):
    save(lightcycler(("miR-21", 25.125), ("miR-16", 20.5), ("Sample 3", "")), "a.txt")
    save(lightcycler(("miR-21", ""), ("miR-16", 21.5)), "b.txt")
    assert levels(tmp_path) == EXPECTED


def test_a_plate_for_each_assay(save, tmp_path):
    save(lightcycler(("a", 25.125), ("b", "")), "miR-21.txt")
    path = save(lightcycler(("a", 20.5), ("b", 21.5), ("no template control", 38)), "miR-16.txt")
    assert levels(tmp_path) == EXPECTED
    with pytest.raises(InputError, match="which miRNA each well measures"):
        levels(path.rename(tmp_path / "plate.txt"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (export("OpenArray").replace("20.5", "2o.5"), "line 3, column ThroughHole.Ct: '2o.5'"),
        (export("OpenArray")[:-11], "line 6.*truncated"),
        ("Sample,Target,Ct\n", "no wells"),
        ("Sample,Target,Ct\na,miR-1,25,5\na,miR-2,26,5\n", "line 2: 4 cells"),
        ("Sample,Target,Ct\na,miR-1,25\nb,26\nc,miR-1,25\n", "line 3: 2 cells"),
    ],
)
def test_damaged_exports(save, text, message):
    with pytest.raises(InputError, match=message):
        levels(save(text))


LONG = pd.DataFrame(
    [
        (f"p{s}", f"miR-{m}", s + m / 8, s * m, "tumor" if s else "normal")
        for s in range(3)
        for m in (1, 2)
    ],
    columns=["who", "what", "abundance", "error", "group"],
)


@pytest.mark.parametrize("as_file", [False, True])
def test_any_long_table_by_its_three_columns(save, as_file):
    source = save(LONG.to_csv(index=False)) if as_file else LONG
    with pytest.raises(InputError, match="--long SAMPLE,MIRNA,VALUE.*abundance"):
        read_source(source)
    reading = read_source(source, long="Who,what,abundance")
    assert (
        reading.values.to_dict() == LONG.pivot(index="who", columns="what")["abundance"].to_dict()
    )
    assert (reading.described, list(reading.samples)) == (("abundance",), ["group"])
    assert "error" in [entry.name for entry in reading.aside]
    for columns, message in [("who,what", "three"), ("who,what,level", "Choose from: who")]:
        with pytest.raises(InputError, match=message):
            read_source(source, long=columns)


def test_numbers_that_restart_in_each_group_are_no_replicates():
    table = pd.concat(LONG.assign(group=group) for group in ("normal", "tumor"))
    with pytest.raises(InputError, match="differ in column group"):
        read_source(table, long="who,what,abundance")
    replicates = table.rename(columns={"group": "replicate"})
    assert len(read_source(replicates, long="who,what,abundance").values) == 3


def test_delta_ct_is_not_taken_for_ct():
    table = LONG.rename(columns={"who": "Sample", "what": "Target", "abundance": "∆Ct"})
    assert read_source(table, long="Sample,Target,∆Ct").scale != "ct"
