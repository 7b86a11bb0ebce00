"""Execute notebooks through papermill, side by side, and leave no process behind."""

import logging
import os
import sys
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner
from papermill.translators import PythonTranslator

from mirlib.errors import InputError, RunError
from mirlib.inputs import FOLDER
from mirlib.parallel import is_alive
from mirlib.paths import cache_folder, write_whole
from mirlib.progress import STATUS_FILE
from mirlib.report.notebooks import Notebook
from mirlib.report.nursery import ONE_THREAD, fork_kernel

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_LAUNCH = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
logging.getLogger("papermill").addHandler(logging.NullHandler())  # failures are reported below

# Takes the names just done, and a line for each notebook at work.
Watcher = Callable[[list[str], list[str]], None]


def execute(
    notebooks: list[Notebook], values: Mapping[str, Any], lanes: int, watch: Watcher, inputs: Path
) -> Generator[tuple[str, nbformat.NotebookNode], None, None]:
    """Each executed notebook and its name, as it ends. Each gets the `values` that it takes.

    `lanes` run at a time. The first failure, or closing this generator, ends them all. `inputs`
    holds what the run has read.
    """
    with TemporaryDirectory(prefix="mirlib-") as scratch, ThreadPoolExecutor(lanes) as pool:
        started: dict[Future[nbformat.NotebookNode], _Execution] = {}
        try:
            for notebook in notebooks:
                execution = _Execution(notebook, values, Path(scratch, notebook.name), inputs)
                started[pool.submit(execution.run)] = execution
            yield from _follow(started, watch)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            while running := [future for future in started if future.running()]:
                for future in running:
                    started[future].kill()
                wait(running, timeout=0.1)


def _follow(
    started: "dict[Future[nbformat.NotebookNode], _Execution]", watch: Watcher
) -> Iterator[tuple[str, nbformat.NotebookNode]]:
    pending = set(started)
    while pending:
        done, pending = wait(pending, timeout=0.25, return_when=FIRST_COMPLETED)
        executed = {started[future].name: future.result() for future in done}
        watch(list(executed), [started[future].status() for future in started if future.running()])
        yield from executed.items()


class _Provisioner(LocalProvisioner):
    """Takes the kernel from the nursery, if there is one."""

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        pid = fork_kernel(cmd[cmd.index("-f") :], options["env"])
        if pid is None:
            return await super().launch_kernel(cmd, **options)
        self.process, self.pid, self.pgid = _Forked(pid), pid, pid  # type: ignore[assignment]
        return self.connection_info


class _Forked(psutil.Process):
    """A process that is not our child, with as much of `Popen` as Jupyter uses."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        return None if is_alive(self) else 0

    def wait(self, timeout: float | None = None) -> int:
        return 0  # Jupyter polls first

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            super().kill()


class _Execution:
    """One notebook in a kernel of this interpreter, in the current folder."""

    def __init__(
        self, notebook: Notebook, values: Mapping[str, Any], status_file: Path, inputs: Path
    ) -> None:
        self.inputs = inputs
        self.name, self.content, self.status_file = notebook.name, notebook.content, status_file
        self.values = notebook.taken(values)
        self.cell = 0
        self.process: Any = None

    def run(self) -> nbformat.NotebookNode:
        try:
            return self._tidied(self._papermill())
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(f"{self.name}: {error.evalue}") from None
            raise RunError(f"{self.name}: {error.ename}: {error.evalue}{self._keep()}") from None
        except RuntimeError as error:  # nbclient's word for a kernel that is gone
            raise RunError(f"{self.name}: {error}. It was killed, or ran out of memory.") from None

    def status(self) -> str:
        work = self.status_file.read_text("utf-8", "replace") if self.status_file.exists() else ""
        return f"{self.name}, cell {self.cell + 1}/{len(self.content.cells)}{work and ', '}{work}"

    def kill(self) -> None:
        """End the kernel at once. Its workers follow it."""
        if self.process:
            self.process.kill()

    def _papermill(self) -> nbformat.NotebookNode:
        return papermill.execute_notebook(
            self.content,
            None,
            self.values,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            start_timeout=180,
            kernel_manager_class=self._kernel_class(),
            on_notebook_start=lambda notebook: setattr(self, "content", notebook),
            on_cell_start=lambda cell, cell_index: setattr(self, "cell", cell_index),
        )

    def _kernel_class(self) -> type[AsyncKernelManager]:
        execution = self
        env = {
            **ONE_THREAD,
            **os.environ,
            STATUS_FILE: str(self.status_file),
            FOLDER: str(self.inputs),
        }

        class Kernel(AsyncKernelManager):
            kernel_spec = KernelSpec(argv=_LAUNCH)  # no installed "python3" replaces this Python

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                self.provisioner = _Provisioner(kernel_spec=self.kernel_spec, parent=self)
                await super().start_kernel(**options, env=env, stdout=DEVNULL, stderr=DEVNULL)
                execution.process = getattr(self.provisioner, "process", None)

        return Kernel

    def _tidied(self, executed: nbformat.NotebookNode) -> nbformat.NotebookNode:
        """Without timings or the working folder, so that equal runs give equal files."""
        executed.metadata = nbformat.from_dict(METADATA)
        for cell in executed.cells:
            tags = cell.metadata.tags
            cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
            if "injected-parameters" in tags:
                values = {name: value for name, value in self.values.items() if name != "out"}
                cell.id, cell.source = "injected", PythonTranslator.codify(values).rstrip()
        return executed

    def _keep(self) -> str:
        """Save the failed notebook outside the run's folder, and say where."""
        path = cache_folder() / "failed" / f"{self.name}-{os.getpid()}-{id(self):x}.ipynb"
        try:
            write_whole(path, nbformat.writes(self.content).encode())
        except OSError:  # a full disk must not hide the first error
            return ""
        return f"\nThe notebook, with its traceback, is in {path}"
