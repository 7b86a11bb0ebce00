"""What the commands share: the cohort options, made from `CohortOptions`, and SOURCE."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from mirlib.parameters import CohortOptions, checked

SOURCE_HELP = "A file, a folder, a GEO accession or a cohort's name."
Source = Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCE_HELP, show_default=False)]


def with_cohort_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer `--sheet`, `--labels` and the rest. Those given reach `command` in `options`."""

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        typed = {name: arguments.pop(name) for name in CohortOptions.model_fields}
        given = {name: value for name, value in typed.items() if value is not None}
        command(**arguments, options=checked(given).model_dump(include=set(given)))

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
    parameters = [*own, *map(_option, CohortOptions.model_fields)]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper


def _option(name: str) -> inspect.Parameter:
    """An option that takes text, which `checked` then converts."""
    field = CohortOptions.model_fields[name]
    repeatable = "list[" in str(field.annotation)
    option = typer.Option(
        f"--{name.replace('_', '-')}",
        metavar="VALUE",
        help=f"{field.description}{' (repeatable)' if repeatable else ''}",
        rich_help_panel="Cohort options",
    )
    kind = list[str] | None if repeatable else str | None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def join_pairs(arguments: list[str]) -> list[str]:
    """`-p NAME VALUE` as `-p NAME=VALUE`, since a repeatable option takes one value in Typer."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-2:-1] in (["-p"], ["--parameter"]) and "=" not in joined[-1]:
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
