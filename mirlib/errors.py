"""The exceptions that users are meant to see."""


class InputError(ValueError):
    """A file, option or cohort that cannot be used. The message names the cause and the remedy."""


class RunError(Exception):
    """A notebook, or a run of a batch, failed."""
