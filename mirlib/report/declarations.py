"""What a notebook's code declares: its parameters, and the outcomes that it fits."""

import ast
import difflib
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from mirlib.errors import InputError
from mirlib.parameters import Parameters

KINDS = ("two classes", "several classes", "survival")  # each `Outcome.kind`
CLOSE = 0.8  # of two names' letters: `lables` is that close to `labels`


def assignments(source: str) -> dict[str, Any]:
    """Parsed as Python, since papermill's own inspection misses a line with a second `=`."""
    found = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                try:
                    found[name] = ast.literal_eval(value or "None")
                except ValueError:
                    found[name] = ...
    return found


def refuse_misspelt(names: Iterable[str], remedy: str = "") -> None:
    """Raise if one of these unused names is nearly a shipped parameter's."""
    for name in sorted(set(names) - Parameters.model_fields.keys() - {"Out"}):  # IPython's
        for close in difflib.get_close_matches(name.lower(), Parameters.model_fields, 1, CLOSE):
            message = f"There is no parameter {name!r}. Did you mean {close}?"
            raise InputError(message + remedy.format(name=name))


def declared_kinds(sources: Iterable[str]) -> tuple[str, ...]:
    """The `fits` of the cells' `lesson.start` or `lesson.prepare`. Without one, every kind."""
    for source in sources:
        with suppress(SyntaxError):  # a cell of IPython's own syntax
            for node in ast.walk(ast.parse(source)):
                match node:
                    case ast.Call(ast.Attribute(ast.Name("lesson"), "start" | "prepare")):
                        named = [word.value for word in node.keywords if word.arg == "fits"]
                        for fits in [*named, *node.args[1:2]]:
                            return _kinds(ast.literal_eval(fits))
    return KINDS


def misfit(fits: str | Collection[str], kind: str) -> str | None:
    """Why a notebook that `fits` these kinds of outcome cannot take this `kind`, or None."""
    kinds = _kinds(fits)
    return None if kind in kinds else f"It is for {' or '.join(kinds)}, and this study has {kind}."


def _kinds(fits: str | Collection[str]) -> tuple[str, ...]:
    kinds = (fits,) if isinstance(fits, str) else tuple(fits)
    for kind in set(kinds).difference(KINDS):
        raise InputError(f"A notebook fits {', '.join(map(repr, KINDS))}, and not {kind!r}.")
    return kinds or KINDS
