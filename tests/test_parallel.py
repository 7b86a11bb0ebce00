import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from tiny import contents, read_json, wait_until, write_notebook

import mirlib
from mirlib import InputError, parallel
from mirlib.parallel import parallel_map, workers
from mirlib.report import kernels, notebooks, terminal

LABELLED = """
import time
from mirlib import progress
from mirlib.parallel import parallel_map
progress.QUIET_SECONDS = 0.01
done = parallel_map(time.sleep, [0.4] * 4, n_jobs=1, label="Folds")
"""


def test_results_keep_their_order_and_only_the_outer_call_spreads():
    def work(X, row):
        inner = parallel_map(lambda _: os.getpid(), range(2), n_jobs=2)
        return X[row].sum(), X.flags.writeable, set(inner) == {os.getpid()}, os.getpid()

    X = np.random.default_rng(0).random((6, 50_000))
    sums, writeable, in_place, pids = zip(*parallel_map(partial(work, X), range(6), 2), strict=True)
    assert list(sums) == [row.sum() for row in X]
    assert all(writeable) and all(in_place) and os.getpid() not in pids


def test_workers_start_only_for_long_work(monkeypatch):
    monkeypatch.setattr(parallel._state, "seconds_alone", 0.0)
    with workers(2):
        assert parallel_map(lambda _: os.getpid(), range(3)) == [os.getpid()] * 3
        monkeypatch.setattr(parallel, "POOL_SECONDS", 0.0)
        assert os.getpid() not in parallel_map(lambda _: os.getpid(), range(3))
    with workers(1):
        assert parallel_map(lambda _: os.getpid(), range(3)) == [os.getpid()] * 3


def test_progress_reaches_the_run_but_not_the_outputs(tmp_path):
    write_notebook(tmp_path / "01_slow.ipynb", LABELLED)
    lines = []
    executed = dict(
        kernels.execute(notebooks.find(tmp_path), {}, 1, lambda _, now: lines.extend(now), tmp_path)
    )
    assert any("Folds: 2/4" in line and line.endswith(" left") for line in lines)
    assert not any(cell.get("outputs") for cell in executed["01_slow"].cells)


def test_a_log_names_each_long_step_once(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: now[0]))
    with terminal.watching(1) as watch:
        for now[0], line in enumerate(["a, quick", *["a, Compiling"] * 6, "a, quick again"]):
            watch([], [line])
    assert capsys.readouterr().err.strip() == "00:05  a, Compiling"


def test_progress_shows_in_jupyterlab_only_and_is_wiped():
    manager, client = start_new_kernel()

    def shown(interactive):
        messages = []
        client.execute_interactive(LABELLED, allow_stdin=interactive, output_hook=messages.append)
        assert not any(message["msg_type"] in ("stream", "error") for message in messages)
        return [m["content"]["data"] for m in messages if "display_data" in m["msg_type"]]

    try:
        in_lab, in_batch = shown(True), shown(False)
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
    assert in_lab[1]["text/plain"].startswith("Folds: 2/4") and in_lab[-1] == {}
    assert in_batch == []


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address of a real `dask scheduler` with two workers, all on loopback."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")

    def dask(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        words = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", "at.json"]
        return subprocess.Popen(words, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [dask("scheduler", "--port", "0")]
    processes += [dask("worker", "--nthreads", "2", "--no-nanny") for _ in range(2)]
    try:
        wait_until((folder / "at.json").exists)
        with distributed.Client(scheduler_file=folder / "at.json", set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
        yield read_json(folder / "at.json")["address"], {worker.pid for worker in processes[1:]}
    finally:
        for process in processes:
            process.kill()
            process.wait()


def panel_of(seed):
    cohort = mirlib.load_cohort("simulated")
    selector = mirlib.MOGASelector(n_runs=4, generations=5, random_state=seed)
    return selector.fit(cohort.expression, cohort.is_cancer, cohort.patients)


def test_a_search_on_the_cluster_equals_the_local_one(cluster):
    local = panel_of(0)
    with workers(scheduler=cluster[0]):
        remote = panel_of(0)
    assert remote.markers_ == local.markers_ and remote.frequency_.equals(local.frequency_)


def test_the_command_hands_the_cluster_to_its_notebooks(cluster, command, tmp_path):
    code = """
import os
from mirlib import lesson
from mirlib.parallel import parallel_map
results = lesson.prepare(globals())
"""
    pids = "save('pids.json', parallel_map(lambda _: os.getpid(), range(8)))"
    write_notebook(tmp_path / "copies" / "01_where.ipynb", code, pids, scheduler=None)
    folders = ["--notebooks", tmp_path / "copies", "--out", tmp_path / "out"]
    assert command("run", *folders, "--scheduler", cluster[0])[0] == 0
    assert set(read_json(tmp_path / "out" / "pids.json")) <= cluster[1]
    executed = nbformat.read(tmp_path / "out" / "notebooks" / "01_where.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in executed.cells)


def test_workers_with_other_code_are_refused(cluster, monkeypatch):
    ours = os.getpid()
    monkeypatch.setattr(parallel, "source_digest", lambda: os.getpid() == ours)
    with pytest.raises(InputError, match="needs the same mirlib"), workers(scheduler=cluster[0]):
        pass


def test_results_stand_when_a_worker_is_stopped_midway(cluster, tmp_path):
    """Last, since it leaves the cluster with one worker."""
    X, victim = np.random.default_rng(0).random((24, 10_000)), min(cluster[1])

    def work(X, row):
        time.sleep(0.1)
        if os.getpid() == victim and row > 5:
            Path(tmp_path, "stopped").touch()
            os.kill(victim, signal.SIGKILL)
        return parallel_map(np.sum, np.split(X[row], 2))

    with workers(scheduler=cluster[0]):
        remote = parallel_map(partial(work, X), range(24))
    assert "stopped" in contents(tmp_path)
    assert remote == [[half.sum() for half in np.split(row, 2)] for row in X]


def test_an_absent_scheduler_is_refused_before_any_notebook(command, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CLUSTER_SECONDS", 0.5)
    write_notebook(tmp_path / "01_never.ipynb", "1 / 0")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        folders = ["--notebooks", tmp_path, "--out", tmp_path / "out"]
        status, _, errors = command("run", *folders, "--scheduler", address)
    assert status == 2 and f"Cannot use the Dask scheduler at {address}" in errors
