"""Earlier formats of panel.json, each brought to the next."""

from contextlib import suppress
from typing import Any

import numpy as np

from mirlib.splits import NORMAL_AND_CANCER


def from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 held an SVM for normal against cancer. What is damaged is left to validation."""
    new = old | {"format": 2, "classes": NORMAL_AND_CANCER, "calls": NORMAL_AND_CANCER}
    with suppress(KeyError, TypeError, ValueError):
        levels = [old["training"][name] for name in NORMAL_AND_CANCER]
        change = np.mean(levels[1], axis=0) - np.mean(levels[0], axis=0)
        new["training"] = old["training"] | {"levels": levels, "differences": change.tolist()}
        new["model"] = old["svm"] | {"kind": "svm"}
    return new
