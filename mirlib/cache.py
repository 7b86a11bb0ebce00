"""The one way in which notebooks share results: slow calls are kept on disk."""

import inspect
import pickle
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

import pandas as pd
from filelock import FileLock
from joblib.hashing import NumpyHasher

from mirlib.paths import DATA, cache_folder, checksum, source_digest, write_whole
from mirlib.progress import doing

P = ParamSpec("P")
T = TypeVar("T")
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "deap", "moocore", "statsmodels")
# The packages whose code the key accounts for.
_COVERED = {"mirlib", "sklearn", *LIBRARIES, *sys.stdlib_module_names}
_SEAL = sha256().digest_size
_SOURCE = source_digest()  # as imported: the files may be edited while a kernel lives


def cached(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`function(*args, **kwargs)`, computed once. The function reads no file of the user's.

    The key holds the arguments, mirlib's source and data, and the libraries' versions, so no entry
    is stale. A call that involves other code, such as a notebook's own class, is not kept.
    """
    call = inspect.signature(function).bind(*args, **kwargs)
    call.apply_defaults()
    try:
        key = _Hasher("sha256").hash([function, dict(call.arguments), installation()])
    except pickle.PicklingError:
        return function(*args, **kwargs)
    entry = cache_folder() / "results" / f"{key[:32]}.pickle"
    entry.parent.mkdir(parents=True, exist_ok=True)
    if not (result := _stored(entry, key)):
        with doing(_label(function)), FileLock(entry.with_suffix(".lock")):
            if not (result := _stored(entry, key)):  # another process may have been at it
                result = pickle.dumps(function(*args, **kwargs))
                if source_digest.__wrapped__() == _SOURCE:  # else a worker may have run edited code
                    write_whole(entry, _seal(key, result) + result)
    return pickle.loads(result)


def _stored(entry: Path, key: str) -> bytes | None:
    content = entry.read_bytes() if entry.exists() else b""
    return content[_SEAL:] if content[:_SEAL] == _seal(key, content[_SEAL:]) else None


def _seal(key: str, content: bytes) -> bytes:
    """What an entry starts with, unless it is damaged or is another call's."""
    return sha256(key.encode() + content).digest()


def _label(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", "computing").replace("_", " ").strip().capitalize()


@cache
def installation() -> dict[str, str]:
    """All that a result depends on besides its inputs: versions, and our own files' checksums."""
    data = [checksum(path) for path in sorted(DATA.rglob("*.*")) if path.suffix != ".pyc"]
    return {
        "python": sys.version.split()[0],
        **{name: version(name) for name in LIBRARIES},
        "mirlib_source": _SOURCE,
        "mirlib_data": _Hasher("sha256").hash(data)[:16],
    }


class _Hasher(NumpyHasher):
    def save(self, value: Any) -> None:
        is_code = isinstance(value, type | FunctionType)
        if isinstance(value, Path) or (is_code and not _is_covered(value)):
            raise pickle.PicklingError(f"{value} can change without changing the key")
        super().save(_content(value) if isinstance(value, pd.DataFrame | pd.Series) else value)


def _is_covered(code: Any) -> bool:
    return str(code.__module__).partition(".")[0] in _COVERED and "<" not in code.__qualname__


def _content(value: pd.DataFrame | pd.Series) -> list[Any]:
    """A table without pandas' inner layout, which differs between equal tables."""
    table = pd.DataFrame(value)
    cells = table.to_numpy()
    labels = [(list(axis.names), list(axis)) for axis in table.axes]
    plain = repr(cells.tolist()) if cells.dtype == object else cells.copy(order="C")
    return [value.ndim, repr(labels), [dtype.kind for dtype in table.dtypes], plain]
