import errno
import shutil
import signal
from pathlib import Path

import psutil
import pytest
from tiny import contents, has_ended, start, wait_until, write_notebook

from mirlib import InputError, __version__
from mirlib.report import run
from mirlib.report.folder import claim

# Two workers note their process ids and then wait.
ENDLESS = """
import os, time
from mirlib.parallel import parallel_map

def wait(number):
    Path(f"worker-{os.getpid()}").touch()
    time.sleep(600)

save("summary.json", "half")
parallel_map(wait, range(2), n_jobs=2)
"""
ARGUMENTS = ["run", "--notebooks", "copies", "--out", "out"]


def publish(path, **files):
    with claim(path, "run.json") as folder:
        for name, text in {"index.html": str(files), **files}.items():
            (folder.draft / name).parent.mkdir(parents=True, exist_ok=True)
            (folder.draft / name).write_text(text)
        folder.publish({"mirlib": __version__})


@pytest.fixture
def earlier(tmp_path, monkeypatch):
    """The files of an earlier result in out/."""
    monkeypatch.chdir(tmp_path)
    publish(tmp_path / "out", **{"tables/01_a.csv": "1", "summary.json": "{}"})
    return contents(tmp_path / "out")


@pytest.mark.parametrize(
    ("victim", "how", "status", "imports"),
    [
        ("mirlib", signal.SIGINT, 130, "import mirlib.lesson"),  # a lesson forks its workers
        ("mirlib", signal.SIGTERM, 130, ""),
        ("mirlib", signal.SIGKILL, -signal.SIGKILL, "import mirlib.lesson"),
        ("kernel", signal.SIGKILL, 1, ""),
    ],
)
def test_a_stopped_run_leaves_the_earlier_one_and_no_process(
    earlier, tmp_path, victim, how, status, imports
):
    write_notebook(tmp_path / "copies" / "01_endless.ipynb", imports, ENDLESS)
    # A shell's background jobs inherit an ignored SIGINT.
    process = start(*ARGUMENTS, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        wait_until(lambda: len(list(tmp_path.glob("worker-*"))) == 2 or process.poll() is not None)
        family = psutil.Process(process.pid).children(recursive=True)
        worker = psutil.Process(int(next(tmp_path.glob("worker-*")).name.partition("-")[2]))
        (process if victim == "mirlib" else worker.parent()).send_signal(how)
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()

    assert process.returncode == status and "Traceback" not in errors
    wait_until(lambda: all(map(has_ended, family)), seconds=30)
    if status == -signal.SIGKILL:  # it had no chance to tidy up; the next run does
        assert earlier.items() <= contents(tmp_path / "out").items()
        with claim(tmp_path / "out", "run.json"):
            pass
    assert contents(tmp_path / "out") == earlier


def test_a_failed_notebook_ends_the_run_and_is_kept_elsewhere(command, earlier, tmp_path):
    write_notebook(tmp_path / "copies" / "01_slow.ipynb", "import time; time.sleep(600)")
    write_notebook(tmp_path / "copies" / "02_broken.ipynb", "save('summary.json', 1)", "1 / 0")
    status, _, errors = command(*ARGUMENTS)
    assert status == 1 and "02_broken: ZeroDivisionError" in errors
    assert "ZeroDivisionError" in Path(errors.rpartition(" is in ")[2].strip()).read_text()
    assert contents(tmp_path / "out") == earlier


def test_a_full_disk_leaves_the_earlier_run(command, earlier, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_notebook(tmp_path / "copies" / "01_fine.ipynb", "save('summary.json', 1)")
    monkeypatch.setattr(run, "write_report", full)
    status, _, errors = command(*ARGUMENTS)
    assert status == 1 and errors.endswith("No space left on device\n")
    assert contents(tmp_path / "out") == earlier


def test_two_runs_work_side_by_side(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    meet = """
import time
Path(f"here-{seed}").touch()
while not Path(f"here-{1 - seed}").exists():
    time.sleep(0.05)
save("seed.txt", seed)
"""
    write_notebook(tmp_path / "copies" / "01_meet.ipynb", meet)
    runs = [start(*ARGUMENTS[:-1], f"out{seed}", "-p", "seed", seed) for seed in (0, 1)]
    try:
        assert [process.wait(timeout=180) for process in runs] == [0, 0]
    finally:
        for process in runs:
            process.kill()
    assert [(tmp_path / f"out{seed}" / "seed.txt").read_text() for seed in (0, 1)] == ["0", "1"]


def test_a_folder_has_one_writer_at_a_time(earlier, tmp_path):
    with claim(tmp_path / "out", "run.json") as folder:
        folder.draft.mkdir()
        with pytest.raises(InputError, match="Another run is writing"):
            publish(tmp_path / "out")
        assert folder.draft.exists()


@pytest.mark.parametrize("name", ["notes.txt", "tables/mine.csv", "tables/01_a.csv", "run.json"])
def test_a_users_file_or_edit_is_never_overwritten(earlier, tmp_path, name):
    (tmp_path / "out" / name).write_text('{"mine": 1}')
    before = contents(tmp_path / "out")
    with pytest.raises(InputError, match="is left as it is"):
        publish(tmp_path / "out")
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("name", [".DS_Store", "desktop.ini", "._run.json", "tables/Desktop.ini"])
def test_a_file_browsers_litter_is_no_obstacle(earlier, tmp_path, name):
    (tmp_path / "out" / name).write_text("")
    publish(tmp_path / "out")
    assert contents(tmp_path / "out").keys() == {name, "index.html", "run.json"}


def test_a_kill_at_any_step_of_the_exchange_is_completed_later(earlier, tmp_path, monkeypatch):
    states = []

    def photograph(step):
        def wrapped(path, *arguments, **options):
            if "out" in path.parts:
                states.append(shutil.copytree(tmp_path / "out", tmp_path / f"at-{len(states)}"))
            return step(path, *arguments, **options)

        return wrapped

    with monkeypatch.context() as patch:
        for name in ("unlink", "replace"):
            patch.setattr(Path, name, photograph(getattr(Path, name)))
        publish(tmp_path / "out", **{"tables/01_a.csv": "2", "tables/02_b.csv": "3"})
    later = contents(tmp_path / "out")
    assert len(states) > 6 and later != earlier
    for state in states:
        visible = {name: text for name, text in contents(state).items() if name[0] != "."}
        if "index.html" in visible:
            assert any({**visible, "run.json": 0} == {**v, "run.json": 0} for v in (earlier, later))
        with claim(state, "run.json"):
            pass
        assert contents(state) == later
