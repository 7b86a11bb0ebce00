"""The one way in which notebooks share results: slow calls are kept on disk."""

import pickle
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, ParamSpec, TypeVar

import joblib
import pandas as pd
from filelock import FileLock

from mirlib.cohort import Cohort
from mirlib.paths import cache_folder, source_digest

P = ParamSpec("P")
T = TypeVar("T")
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "deap", "moocore")


def cached(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`function(*args, **kwargs)`, computed once. The function is mirlib's, and does no I/O.

    The key holds the arguments, mirlib's source and the libraries' versions, so no entry is stale.
    """
    call = [function.__module__, function.__qualname__, _content(args), _content(kwargs)]
    key = joblib.hash([call, source_digest(), [version(name) for name in LIBRARIES]])
    entry = cache_folder() / "results" / f"{function.__name__}-{key}.pickle"
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock")):  # a second run waits, and does not search again
        if not entry.exists():
            partial = entry.with_suffix(".partial")
            partial.write_bytes(pickle.dumps(function(*args, **kwargs)))
            partial.replace(entry)
        return pickle.loads(entry.read_bytes())


def _content(value: Any) -> Any:
    """`value` without pandas' inner layout, which differs between equal tables."""
    match value:
        case Cohort():
            return _content(vars(value))
        case pd.DataFrame() | pd.Series():
            table = pd.DataFrame(value)
            cells = table.to_numpy()
            plain = repr(cells.tolist()) if cells.dtype == object else cells.copy(order="C")
            return [repr(list(table.index)), repr(list(table.columns)), plain]
        case dict():
            return {key: _content(item) for key, item in value.items()}
        case list() | tuple():
            return [_content(item) for item in value]
    return value
