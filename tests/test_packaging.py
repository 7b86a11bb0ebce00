import io
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import mirlib
from mirlib import cli

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}


def test_the_conda_environment_agrees_with_pyproject():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {line.replace("-base>", ">") for line in [*conda, *pip["pip"]]}
    assert listed == {
        *(line for line in PROJECT["dependencies"] if ";" not in line),  # conda picks by itself
        f"python{PROJECT['requires-python']}",
        "pip",
        "-e .",
    }


def test_the_lock_pins_every_dependency_and_names_no_index():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(not pin.url and str(pin.specifier).startswith("==") for pin in pins)
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for wanted in map(Requirement, [*PROJECT["dependencies"], *extras]):
        own = [p for p in pins if p.name == canonicalize_name(wanted.name)]
        if wanted.marker:
            assert wanted.marker.evaluate(INTEL_MAC), wanted
            own = [p for p in own if not p.marker or p.marker.evaluate(INTEL_MAC)]
        versions = [str(p.specifier)[2:] for p in own]
        assert versions or wanted.name == "mirlib", wanted
        assert all(version in wanted.specifier for version in versions), wanted


def test_there_is_one_version(command):
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert PROJECT["version"] == citation["version"] == mirlib.__version__
    assert command("--version")[:2] == (0, f"mirlib {mirlib.__version__}\n")


def test_help_loads_no_numerical_library():
    words = [sys.executable, "-X", "importtime", "-m", "mirlib", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout and "typer" in imported
    assert not imported & {"numpy", "pandas", "nbformat"}


def test_reading_waits_for_no_library_of_models():
    code = "import sys, mirlib; mirlib.load_cohort('simulated'); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "scipy.stats", "numba", "statsmodels", "matplotlib"} & set(imported)


def test_output_that_goes_to_a_file_is_utf_8_under_any_code_page(tmp_path, monkeypatch):
    file = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file, "cp1252", write_through=True))
    mirlib.load_cohort("simulated").expression.to_csv(tmp_path / "β.csv")
    with pytest.raises(SystemExit) as stop:
        cli.main(["inspect", str(tmp_path / "β.csv"), "--scale", "log"])
    assert stop.value.code == 0 and "β.csv" in file.getvalue().decode()


def test_in_ci_a_skip_for_want_of_the_shared_files_fails(tmp_path, monkeypatch):
    shutil.copy(ROOT / "conftest.py", tmp_path)
    skips = "\n".join(
        f"def test_{n}(): __import__('pytest').skip('needs {what}')"
        for n, what in enumerate(["the real files in ../shared", "a browser"])
    )
    (tmp_path / "test_skips.py").write_text(skips)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    for ci, outcome in (("", "2 skipped"), ("true", "1 failed, 1 skipped")):
        monkeypatch.setenv("CI", ci)
        done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
        assert outcome in done.stdout.decode() and done.returncode == bool(ci)
