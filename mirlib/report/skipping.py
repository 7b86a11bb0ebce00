"""Skip the cells of a notebook that a cohort cannot support.

`skip_if` ends its cell, which then makes none of its names. A later cell that comes to need one of
them ends there too. Nothing goes by position, so cells can be run again in any order.
"""

import ast
import dis
from types import TracebackType
from typing import Any

from IPython import get_ipython

from mirlib.errors import InputError
from mirlib.report.results import say

_GUARDED = "with __import__('sys').modules[{module!r}].Guard(globals(), {names!r}): pass"
_unmade: set[str] = set()


class Unsupported(InputError):
    """The cohort cannot support a step. Outside a notebook's cell, that is an error."""


def skip_if(condition: Any, reason: str | None = None) -> None:
    """Skip the rest of this cell, and what builds on it. A sentence is its own `reason`."""
    if condition:
        raise Unsupported(reason or condition)


def allow_skipping() -> None:
    """From the next cell on."""
    _unmade.clear()
    shell = get_ipython()
    if shell and not any(isinstance(step, _Guarding) for step in shell.ast_transformers):
        shell.ast_transformers.append(_Guarding())


class Guard:
    """Stands around a cell that makes `names`, and may be skipped."""

    def __init__(self, namespace: dict[str, Any], names: list[str]) -> None:
        self.namespace, self.names = namespace, names

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: BaseException | None, _: TracebackType | None) -> bool:
        if isinstance(error, Unsupported):
            say("**Skipped.** {reason}", reason=str(error))
        elif isinstance(error, NameError) and error.name in _unmade:
            say("*Skipped, for the reason given above.*")
        else:
            return False
        _unmade.update(self.names)
        for name in self.names:  # or a value from an earlier cohort would be used
            self.namespace.pop(name, None)
        return True


class _Guarding(ast.NodeTransformer):
    def visit_Module(self, cell: ast.Module) -> ast.Module:
        words = {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(cell)}
        if not words & {skip_if.__name__, *_unmade}:
            return cell
        code = compile(ast.fix_missing_locations(cell), "<cell>", "exec")
        names = [step.argval for step in dis.get_instructions(code) if step.opname == "STORE_NAME"]
        if isinstance(last := cell.body[-1], ast.Expr):  # IPython shows only a top-level value
            showing = ast.parse("__import__('sys').displayhook", mode="eval").body
            last.value = ast.Call(showing, [last.value], [])
        guarded: Any = ast.parse(_GUARDED.format(module=__name__, names=names))
        guarded.body[0].body = cell.body
        return guarded
