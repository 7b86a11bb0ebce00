"""The exceptions that users are meant to see."""


class InputError(ValueError):
    """A file, option or cohort that cannot be used. The message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [f"InputError: {self}"]


class RunError(Exception):
    """A notebook, or a run of a batch, failed."""
