from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real files that may not be redistributed."""
    if not SHARED.is_dir():
        pytest.skip("needs the real files in ../shared, which cannot be redistributed")
    return SHARED


@pytest.fixture
def mirror(shared, monkeypatch):
    """Lets named cohorts and annotation load without a download."""
    monkeypatch.setenv("MIRLIB_DATA", str(shared / "data" / "mirror"))
    return shared / "data" / "mirror"


@pytest.fixture
def command(capsys):
    """Calls `mirlib ARGUMENTS` in this process, and returns its status, output and errors."""
    from mirlib.cli import main

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return call
