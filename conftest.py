"""What the tests and the notebooks under nbval share: an empty cache, and the downloads."""

import os
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent
DOWNLOADS = Path(os.environ.get("MIRLIB_DATA") or ROOT.parent / "shared/data/mirror").resolve()
FILES = [
    *("GSE61741_series_matrix.txt.gz", "GSE58606.csv"),
    *("GSE41655_expression.csv", "GSE41655_samples.csv"),
    *(f"{project}.miRNASeq.rda" for project in ("BRCA", "KIRC", "LUAD", "PRAD", "UCEC", "STAD")),
    "LIHC.miRNASeq.rda",
    *("c2.cp.kegg.v7.5.1.symbols.gmt", "miRCancerJune2020.txt", "miRBaseConverter_sysdata.rda"),
]

# Results start from an empty cache; machine code is kept between test runs.
if "PYTEST_XDIST_WORKER" not in os.environ:  # workers share their controller's
    _cache = tempfile.TemporaryDirectory(prefix="mirlib-tests-")
    os.environ["MIRLIB_CACHE"] = _cache.name
os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / ".numba_cache"))


def pytest_collection_modifyitems(items):
    if missing := _missing_downloads():
        reason = f"the notebook needs {', '.join(missing)} in ../shared or MIRLIB_DATA"
        for item in filter(_needs_downloads, items):
            item.add_marker(pytest.mark.skip(reason=reason))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Only notebooks 12 and 14 see the downloads: the others must run without them."""
    with pytest.MonkeyPatch.context() as patch:
        if _needs_downloads(item):
            patch.setenv("MIRLIB_DATA", str(DOWNLOADS))
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, the tests on real files must run."""
    report = yield
    if os.environ.get("CI") and report.skipped and "../shared" in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"CI may not skip this. {report.longrepr[-1]}"
    return report


def _needs_downloads(item):
    return item.path.match("notebooks/1[24]_*.ipynb")


def _missing_downloads():
    return [name for name in FILES if not (DOWNLOADS / name).is_file()]
