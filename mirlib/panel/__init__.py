"""Save a fitted panel as plain JSON, and apply it to new samples."""

from mirlib.namespaces import lazy

__getattr__, __all__ = lazy(
    __name__,
    {
        ".calls": "called",
        ".external": "apply_panel validate",
    },
)
