"""Turn what the user typed into the checked parameters of one run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions, Parameters, checked, unfit, unknown
from mirlib.report.notebooks import Notebook

_NOTHING = ("", "~", "null", "None")


@dataclass(frozen=True)
class Settings:
    given: dict[str, Any]  # the source and what the user set, in their proper types
    parameters: Parameters  # the shipped parameters as the notebooks will see them

    @property
    def cohort_options(self) -> dict[str, Any]:
        return self.parameters.model_dump(include=set(CohortOptions.model_fields))

    @property
    def deciding(self) -> dict[str, Any]:
        """The parameters that can change a result."""
        everything = self.given | self.parameters.model_dump()
        return {n: v for n, v in everything.items() if n not in ("out", "n_jobs", "scheduler")}


def settle(typed: Mapping[str, Any], notebooks: list[Notebook]) -> Settings:
    """Check `typed` against the shipped parameters and those that `notebooks` add."""
    if "out" in typed:
        raise InputError("The run's folder is set with --out, not as a parameter.")
    declared = {name: value for notebook in notebooks for name, value in notebook.defaults.items()}
    for name in sorted(typed.keys() - declared.keys() - Parameters.model_fields.keys()):
        raise unknown(name, [*Parameters.model_fields, *declared])
    shipped = {n: _decoded(n, value) for n, value in typed.items() if n in Parameters.model_fields}
    added = {n: _like(declared[n], n, value) for n, value in typed.items() if n not in shipped}
    defaults = _shared_defaults(notebooks, shipped)
    # A value typed into one notebook's cell has to reach those whose cells do not name it.
    edited = [n for n, value in defaults.items() if value != Parameters.model_fields[n].default]
    parameters = checked(defaults | shipped)
    given = parameters.model_dump(include={"source", *shipped, *edited})
    return Settings(given | added, parameters)


def _shared_defaults(notebooks: list[Notebook], given: Mapping[str, Any]) -> dict[str, Any]:
    """Edited copies may change a default, but one report cannot mix two values of it."""
    first: dict[str, Notebook] = {}
    for notebook in notebooks:
        # A lesson on another kind of outcome names a cohort of its own, for when it runs alone.
        own = () if "two classes" in notebook.fits else ("source", *CohortOptions.model_fields)
        shipped = notebook.defaults.keys() & Parameters.model_fields.keys()
        for name in shipped - {*given, *own, "out"}:
            other = first.setdefault(name, notebook)
            if other.defaults[name] != notebook.defaults[name] or notebook.defaults[name] is ...:
                raise InputError(
                    f"Parameter {name} needs one plain default in all notebooks, but has "
                    f"{other.defaults[name]!r} in {other.name} and {notebook.defaults[name]!r} in "
                    f"{notebook.name}. Set it for all with -p {name} VALUE."
                )
    return {name: notebook.defaults[name] for name, notebook in first.items()}


def _decoded(name: str, value: Any) -> Any:
    """Text stays text for `checked` to convert, but for `None` and a [list]."""
    if not isinstance(value, str) or name in ("source", "normal", "cancer", "classes"):
        return value  # "None" is a label
    if name not in CohortOptions.model_fields and value.startswith("[") and value.endswith("]"):
        return _from_yaml(name, value, yaml.BaseLoader)
    return None if value in _NOTHING else value


def _like(default: Any, name: str, value: Any) -> Any:
    """A new parameter's `value` in the type of its default, so that "false" is not true."""
    if type(default) in (bool, int, float, str):
        kind: Any = type(default)
    elif isinstance(default, list | tuple):
        kinds = {type(item) for item in default}
        kind = list[kinds.pop() if len(kinds) == 1 else Any]  # type: ignore[misc]
        value = _from_yaml(name, f"[{value.strip('[]')}]") if isinstance(value, str) else value
    else:
        kind = dict if isinstance(default, dict) else Any
        value = _from_yaml(name, value) if isinstance(value, str) else value
    try:
        return json.loads(json.dumps(TypeAdapter(kind).validate_python(value), default=str))
    except ValidationError as error:
        raise unfit(name, error) from None


def _from_yaml(name: str, text: str, loader: Any = yaml.SafeLoader) -> Any:
    try:
        return None if text in _NOTHING else yaml.load(text, loader)
    except yaml.YAMLError:
        raise InputError(f"Parameter {name} cannot be {text!r}. Write a list as [a, b].") from None
