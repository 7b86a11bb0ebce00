"""The forms that programs and archives write, the named cohorts, and downloads."""

import gzip
import hashlib
import lzma
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
import rdata

from mirlib import InputError, downloads, load_cohort
from mirlib.reading.formats import geo
from mirlib.reading.formats.rtcga import read_factors
from mirlib.reading.named import COHORTS
from mirlib.reading.simulated import planted_markers, simulate

MATRIX = b"""!Series_title\t"Sm\xe5 RNA"
!Series_summary\t"Two
lines"
!Sample_title\t"a"\t"b"\t"c"
!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"
!Sample_characteristics_ch1\t"age: 50"\t"tissue: tumor"\t"age: 61"
!Sample_characteristics_ch1\t"tissue: non-tumor"\t"tissue: liver"\t"tissue: tumor"
!Sample_description\t"one
more"\t""\t""
!Sample_platform_id\t"GPL7"\t"GPL7"\t"GPL7"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
11\t1.5\t2.5\tnull
12\t4.5\t5.5\t6.5
13\t7.5\t7.5\t7.5
!series_matrix_table_end
"""
PLATFORM = """^PLATFORM = GPL7
#ID =
!platform_table_begin
ID\tmiRNA_ID\tSPOT_ID
12\thsa-miR-2\t
11\thsa-miR-1\t
13\t\tspike
!platform_table_end
"""
FAMILY = f"^SERIES = GSE7\n{PLATFORM}" + "".join(
    f"^SAMPLE = GSM{i}\n!Sample_characteristics_ch1 = tissue: {tissue}\n"
    "!Sample_platform_id = GPL7\n!sample_table_begin\nID_REF\tVALUE\n"
    f"11\t{first}\n12\t{3.5 + i}\n13\t7.5\n!sample_table_end\n"
    for i, tissue, first in [(1, "normal", 1.5), (2, "tumor", 2.5), (3, "tumor", "")]
)
GCT = "#1.2\n2\t3\nName\tDescription\ta\tb\tc\nEAM1\thsa-miR-1\t1.5\t2.5\t#N/A\n"
GCT += "EAM2\thsa-miR-2\t4.5\t5.5\t6.5\n"


def assert_the_three(cohort):
    assert list(cohort.expression) == ["hsa-miR-1", "hsa-miR-2"]
    np.testing.assert_array_equal(cohort.expression.T, [[1.5, 2.5, np.nan], [4.5, 5.5, 6.5]])
    assert cohort.is_cancer.tolist() == [False, True, True]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_series_matrix(folder):
    (folder / "series.txt").write_bytes(MATRIX)
    with pytest.raises(InputError, match="GPL7.*--platform"):
        load_cohort("series.txt")
    (folder / "probes.soft").write_text(PLATFORM)
    cohort = load_cohort("series.txt", platform="probes.soft", scale="log")
    assert_the_three(cohort)
    assert cohort.samples["age"].tolist() == ["50", "", "61"]
    assert cohort.samples["tissue (2)"].tolist() == ["", "liver", ""]
    assert set(cohort.checksums) == {"series.txt", "probes.soft"}
    (folder / "probes.soft").rename("GPL7.soft")
    assert_the_three(load_cohort("series.txt", scale="log"))


def test_a_series_matrix_serves_as_the_sheet_of_its_supplement(folder):
    (folder / "series.txt").write_bytes(MATRIX.replace(MATRIX[MATRIX.index(b"11\t") : -25], b""))
    with pytest.raises(InputError, match="--sheet series.txt"):
        load_cohort("series.txt")
    (folder / "levels.csv").write_text(",a,b,c\nhsa-miR-1,1.5,2.5,\nhsa-miR-2,4.5,5.5,6.5")
    assert_the_three(load_cohort("levels.csv", sheet="series.txt", scale="log"))


def test_family_soft(folder):
    (folder / "family.soft").write_text(FAMILY)
    assert_the_three(load_cohort("family.soft", scale="log"))
    (folder / "family.soft").write_text(FAMILY.replace("id = GPL7", "id = GPL8", 1))
    with pytest.raises(InputError, match="GPL8, GPL7.*--platform"):
        load_cohort("family.soft")
    assert len(load_cohort("family.soft", platform="GPL7", scale="log", require_labels=False)) == 2


@pytest.mark.parametrize(
    "content", [MATRIX[:-40], MATRIX[:60], FAMILY[:-25].encode(), GCT[:-28].encode()]
)
def test_truncated_forms(folder, content):
    (folder / "cut.txt").write_bytes(content)
    with pytest.raises(InputError, match="cut.txt.*truncated"):
        load_cohort("cut.txt")


def test_gct_with_cls(folder):
    (folder / "x.gct").write_text(GCT)
    for labels in ("0 1 1", "normal tumor tumor"):
        (folder / "x.cls").write_text(f"3 2 1\n# normal tumor\n{labels}\n")
        assert_the_three(load_cohort("x.gct", scale="log"))
    (folder / "x.cls").write_text("3 2 1\n# normal tumor\n1 0 0\n")
    with pytest.raises(InputError, match="Give the codes"):
        load_cohort("x.gct")
    assert_the_three(load_cohort("x.gct", normal=1, cancer=0, scale="log"))
    (folder / "y.cls").write_text("2 2 1\n# normal tumor\n0 1\n")
    with pytest.raises(InputError, match="holds 2.*3 samples"):
        load_cohort("x.gct", sheet="y.cls")


def test_gct_with_metadata(folder):
    text = GCT.replace("1.2\n2\t3", "1.3\n2\t3\t1\t1")
    (folder / "x.gct").write_text(text.replace("EAM1", "kind\tna\tnormal\ttumor\ttumor\nEAM1"))
    assert_the_three(load_cohort("x.gct", scale="log"))


def test_gdc_folder(folder):
    sheet = ["File Name\tCase ID\tSample ID\tSample Type"]
    for i, kind in enumerate(["11A", "01A", "01A"]):
        name = f"f{i}.mirbase21.mirnas.quantification.txt"
        rows = "".join(f"hsa-mir-{j}\t{j + i}\t0.5\tN\n" for j in range(1, 13))
        (folder / f"gdc/{i}").mkdir(parents=True)
        (folder / f"gdc/{i}" / name).write_text(f"miRNA_ID\tread_count\trpm\tcross-mapped\n{rows}")
        sheet.insert(1, f"{name}\tTCGA-AA-0001\tTCGA-AA-0001-{kind}\tany")
    (folder / "gdc/gdc_sample_sheet.tsv").write_text("\n".join(sheet))
    cohort = load_cohort("gdc")
    assert cohort.is_cancer.tolist() == [False, True, True]
    assert cohort.samples["total_reads"].tolist() == [78, 90, 102]
    assert (cohort.expression.index[2], cohort.patients.nunique()) == ("TCGA-AA-0001-01A (2)", 1)


def test_nanostring(folder):
    probes = [f"Endogenous1,hsa-miR-{i}|0,MIMAT000000{i % 10}" for i in range(12)]
    probes += ["Positive,POS_A(128),ERCC_1", "SpikeIn,hsa-miR-999,x", "Housekeeping,ABC1|0,NM_1"]
    rows = "\n".join(f"{probe},{100 + i}" for i, probe in enumerate(probes))
    (folder / "rcc").mkdir()
    for name in ("normal", "tumor"):
        table = f"<Code_Summary>\nCodeClass,Name,Accession,Count\n{rows}\n</Code_Summary>\n"
        (folder / f"rcc/{name}.RCC").write_text(f"<Header>\nFileVersion,1.7\n</Header>\n{table}")
    rows = "\n".join(f"{probe},{100 + i},{100 + i}" for i, probe in enumerate(probes))
    (folder / "export.csv").write_text(f"Code Class,Name,Accession,normal,tumor\n{rows}")
    for source in ("rcc", "export.csv"):
        linear = load_cohort(source).linear[[f"hsa-miR-{i}" for i in range(12)]]
        np.testing.assert_allclose(linear.loc["tumor"], np.arange(100, 112) / 1266 * 1e6)


def test_a_qpcr_instrument_export(folder):
    wells = [("normal", "miR-21", "Undetermined"), ("normal", "U6", 20), ("NTC", "U6", 39)]
    wells += [("tumor", "miR-21", 25), ("tumor", "miR-21", 26), ("tumor", "U6", 21)]
    rows = "".join(f"{i}\t{s}\t{t}\tUNKNOWN\t{ct}\n" for i, (s, t, ct) in enumerate(wells))
    head = "* Block Type = 96-Well\n\n[Results]\nWell\tSample Name\tTarget Name\tTask\tCT\n"
    (folder / "run.txt").write_text(head + rows)
    cohort = load_cohort("run.txt", references="U6")
    assert cohort.expression["miR-21"].to_dict() == {"normal": cohort.floor, "tumor": -4.5}


def test_xena(folder):
    (folder / "xena").write_text(
        "sample\tTCGA-AA-0001-11\tTCGA-AA-0001-01\nMIMAT0000076\t12.5\t15.1\nMIMAT0000062\tNA\t0.2"
    )
    cohort = load_cohort("xena")
    assert list(cohort.expression) == ["hsa-miR-21-5p", "hsa-let-7a-5p"]
    assert (cohort.scale, cohort.expression.count().tolist()) == ("log", [2, 2])


@pytest.mark.parametrize(
    ("name", "shape", "scale"),
    [
        ("GSE24548_series_matrix.txt.gz", (7, 292), "log"),
        ("GSE53211_series_matrix.txt.gz", (18, 315), "log"),
        ("test_p100.gct", (96, 96), "log"),
        ("firehose_KIRC.tar.gz", (267, 1046), "counts"),
        ("gdc", (4, 1881), "counts"),
        ("mirdeep2_quantifier.csv", (24, 30), "counts"),
        ("mirge3_counts.csv", (4, 1920), "counts"),
        ("mirna.tsv", (11, 2256), "counts"),
        ("Mori.csv", (4, 599), "counts"),
        ("human-Ct.csv", (12, 572), "ct"),
    ],
)
def test_real_files(shared, name, shape, scale):
    given = "ct" if scale == "ct" else None
    cohort = load_cohort(shared / "formats" / name, scale=given, require_labels=False)
    assert (cohort.expression.shape, cohort.scale) == (shape, scale)


def test_another_projects_gdc_sheet(shared):
    with pytest.raises(InputError, match="does not match"):
        load_cohort(shared / "formats" / "gdc")


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("lung", (45, 39, 45, 1870)),
        ("lung-all", (45, 447, 453, 1870)),
        ("simulated", (32, 57, 89, 217)),
        ("melanoma", (22, 35, 57, 848)),
        ("blood-lung", (94, 73, 167, 848)),
        ("breast", (11, 122, 133, 1912)),
        ("colon-adenoma", (11, 33, 44, 939)),
        ("lung-array", (44, 36, 54, 799)),
        ("liver-array", (21, 68, 89, 1134)),
        ("cervix", (29, 29, 29, 714)),
        ("tcga-kirc", (71, 254, 257, 1046)),
        ("six-tissues", (32, 57, 88, 1046)),
    ],
)
def test_named_cohorts(request, name, sizes):
    if COHORTS[name].files:
        request.getfixturevalue("mirror")
    cohort = load_cohort(name)
    classes = (~cohort.is_cancer).sum(), cohort.is_cancer.sum()
    assert (*classes, cohort.patients.nunique(), cohort.expression.shape[1]) == sizes


def test_the_embedded_cohort_is_its_source(shared):
    source = pd.read_csv(shared / "data/embed/LUAD__miRNAExp__RPM.txt", sep="\t", index_col=0).T
    linear = load_cohort("lung-all").linear
    np.testing.assert_array_equal(linear, source.loc[linear.index])


def test_r_factors_agree_with_rdata(folder):
    frame = pd.DataFrame(
        {"a": [*"xyx"], "b": ["10", "2", "3"]}, pd.Index([*"pqr"], object), dtype=object
    )
    rdata.write_rda("t.rda", {"t": frame.astype("category")}, compression=None, format_version=2)
    (folder / "t.rda").write_bytes(lzma.compress((folder / "t.rda").read_bytes()))
    assert read_factors(folder / "t.rda").to_dict() == frame.to_dict()


def test_simulated_markers_are_the_only_signal():
    cohort = simulate(200, 200, 50, 3, seed=4, n_pairs=20, missing=0.05)
    means = cohort.expression.groupby(cohort.is_cancer).mean()
    assert sorted(means.columns[means.diff().iloc[1].abs() > 0.5]) == planted_markers(cohort)
    assert (len(planted_markers(cohort)), cohort.patients.nunique()) == (3, 380)
    assert all("simulated" in load_cohort(name).name for name in ("simulated", "noise"))


def test_cohorts_command(command):
    status, out, _ = command("cohorts")
    assert (status, [line.split()[0] for line in out.splitlines()[1:]]) == (0, list(COHORTS))


@pytest.fixture
def server(folder, monkeypatch):
    """Serves `folder` on loopback, to an empty cache."""
    monkeypatch.setenv("MIRLIB_CACHE", str(folder / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MIRLIB_DATA", raising=False)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        http.url = f"http://127.0.0.1:{http.server_port}"
        entry = {"url": f"{http.url}/a.txt", "sha256": hashlib.sha256(b"whole").hexdigest()}
        monkeypatch.setattr(downloads, "registry", lambda: {"a.txt": entry})
        monkeypatch.setattr(geo, "SERIES_URL", http.url)
        yield http
        http.shutdown()


def test_only_a_whole_download_is_kept(server, folder):
    (folder / "a.txt").write_text("who")
    with pytest.raises(InputError, match="damaged"):
        downloads.fetch("a.txt")
    assert not list(folder.glob("cache/downloads/*"))
    (folder / "a.txt").write_text("whole")
    path = downloads.fetch("a.txt")
    (folder / "a.txt").unlink()
    assert downloads.fetch("a.txt") == path
    assert path.read_text() == "whole"


def test_offline_the_error_names_the_way_out(server, folder, monkeypatch):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=f"a.txt from {server.url}/a.txt.*MIRLIB_DATA"):
        downloads.fetch("a.txt")
    monkeypatch.setenv("MIRLIB_DATA", str(folder))
    (folder / "a.txt").write_text("other")
    with pytest.raises(InputError, match="wrong checksum"):
        downloads.fetch("a.txt")
    (folder / "a.txt").write_text("whole")
    assert downloads.fetch("a.txt") == folder / "a.txt"


def test_a_geo_accession(server, folder):
    served = folder / "GSE12nnn/GSE12345/soft/GSE12345_family.soft.gz"
    served.parent.mkdir(parents=True)
    packed = gzip.compress(FAMILY.encode())
    for broken in (packed[:-20], b"<html>Try later</html>"):
        served.write_bytes(broken)
        with pytest.raises(InputError, match="damaged"):
            load_cohort("GSE12345")
        assert not list(folder.glob("cache/downloads/*"))
    served.write_bytes(packed)
    assert_the_three(load_cohort("GSE12345", scale="log"))
    served.unlink()
    assert_the_three(load_cohort("gse12345", scale="log"))
