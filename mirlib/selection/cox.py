"""Cox's partial likelihood to second order, which judges a panel without fitting a model.

Around zero weights, weights b raise its logarithm by b'U - b'Ib / 2, where U is the score and I the
information. Matrices are samples x miRNAs. docs/methods/survival.md gives the reasons.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mirlib.outcomes.survival import risk_shares

LIMIT = 2.0  # SDs beyond which a level says no more: one odd tumour must not make a marker
RIDGE = 100.0  # a prior SD of 0.1 for the log hazard ratio of one SD of a trusted miRNA


def clipped(Z: np.ndarray) -> np.ndarray:
    return np.clip(Z, -LIMIT, LIMIT)


def slopes(Z: np.ndarray, event: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """U and I, from these events (a mask or positions) and their rows of `risk_shares`."""
    means = shares @ Z
    information = (Z.T * shares.sum(axis=0)) @ Z - means.T @ means
    return Z[event].sum(axis=0) - means.sum(axis=0), information


def z_scores(Z: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Each column's own score test, U / sqrt(I); above zero where more means more risk."""
    shares = risk_shares(time, event)
    expected = shares.sum(axis=0)
    information = expected @ Z**2 - ((shares @ Z) ** 2).sum(axis=0)
    return (event - expected) @ Z / np.sqrt(np.maximum(information, 1e-9))


@dataclass
class RiskScore:
    """The weights that the formula favours. Zero is the training patients' median score."""

    time: np.ndarray
    trust: np.ndarray | float = 1.0
    limit = LIMIT
    name = "a ridge Cox model (one Newton step, levels limited to ±2 SD), cut at its median"

    def fit(self, Z: np.ndarray, event: np.ndarray) -> Self:
        score, information = slopes(clipped(Z), event, risk_shares(self.time, event))
        penalty = np.eye(len(score)) * RIDGE / np.square(self.trust)
        self.weights = np.linalg.solve(information + penalty, score)
        self.bias = -float(np.median((clipped(Z) * self.weights).sum(axis=1)))
        return self

    def decision_function(self, Z: np.ndarray) -> np.ndarray:
        return (clipped(Z) * self.weights).sum(axis=1) + self.bias


@dataclass(frozen=True)
class Likelihood:
    """U and the penalised I, for the earlier and for the later half of the events."""

    scores: np.ndarray
    informations: np.ndarray

    @classmethod
    def of(cls, Z: np.ndarray, time: np.ndarray, event: np.ndarray, trust: np.ndarray) -> Self:
        shares, rows = risk_shares(time, event), np.flatnonzero(event)
        halves = np.array_split(np.argsort(time[event], kind="stable"), 2)
        scores, informations = zip(*(slopes(Z, rows[h], shares[h]) for h in halves), strict=True)
        parts = np.array(scores), informations + np.diag(RIDGE / trust**2) / 2
        # Single precision drops the last bits, which differ between processors and flip ties.
        return cls(*(part.astype(np.float32).astype(float) for part in parts))

    def objectives(self, panels: np.ndarray) -> np.ndarray:
        """Panels x 3: what their best weights lose on the early and late events, and the size."""
        sizes = panels.sum(axis=1)
        own = np.argsort(~panels, axis=1, kind="stable")[:, : sizes.max()]
        used = np.arange(sizes.max()) < sizes[:, None]  # a smaller panel is padded with nothing
        kept = (used[:, :, None] & used[:, None]) | np.eye(sizes.max(), dtype=bool)
        scores = self.scores[:, own] * used
        informations = self.informations[:, own[:, :, None], own[:, None]] * kept
        weights = np.linalg.solve(informations.sum(axis=0), scores.sum(axis=0)[..., None])
        losses = (((informations @ weights)[..., 0] / 2 - scores) * weights[..., 0]).sum(axis=2)
        return np.column_stack([*losses, sizes]).astype(np.float32).astype(float)
