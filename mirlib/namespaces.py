"""A package's public names, each imported on first use: `mirlib --help` waits for no library."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy(package: str, modules: dict[str, str]) -> tuple[Callable[[str], Any], list[str]]:
    """`package`'s `__getattr__` and `__all__`, from each of its modules' names in one string."""
    homes = {name: module for module, names in modules.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name], package), name)

    vars(import_module(package))["__dir__"] = lambda: sorted(homes)  # for tab completion
    return find, sorted(homes)
