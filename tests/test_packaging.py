import subprocess
import sys
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import mirlib

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_conda_environment_agrees_with_pyproject():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {line.replace("-base>", ">") for line in [*conda, *pip["pip"]]}
    assert listed == {
        *PROJECT["dependencies"],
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
        versions = [str(p.specifier)[2:] for p in pins if p.name == canonicalize_name(wanted.name)]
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
