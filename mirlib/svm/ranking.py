"""Arg-min and arg-max in a form that the compiler vectorises.

Floats sort as their bits do, once those of negative ones are flipped.
With a position in the last bits, one integer `min` or `max` finds the best value and its place.
"""

import numpy as np

from mirlib.compiled import inner

POSITION = 2**20 - 1  # `key & POSITION` gives the position back
FIRST, LAST = -(2**63) + 1, 2**63 - 1


@inner
def keyed(value: float, position: int) -> np.int64:
    """A key that sorts by `value`, to nine digits, and then by `position`."""
    bits = np.float64(value).view(np.int64)
    return ((bits ^ LAST if bits < 0 else bits) & ~POSITION) | position
