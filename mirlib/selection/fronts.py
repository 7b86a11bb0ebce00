"""Tables about the runs of a search: their fronts, their progress, and the true front."""

from itertools import combinations
from typing import Any

import moocore
import numpy as np
import pandas as pd

from mirlib.selection.search import Run, Search

OBJECTIVES = ["cancer_loss", "normal_loss", "size"]
BATCH = 2000  # panels evaluated at once


def front_table(selector: Any) -> pd.DataFrame:
    """Every run's last front: a row a panel, with its objectives and whether the run chose it."""
    tables = {
        number: _described(selector, run.panels, run.objectives).assign(
            chosen=np.arange(len(run.panels)) == run.best
        )
        for number, run in enumerate(selector.runs_, start=1)
    }
    table = pd.concat(tables, names=["run"]).reset_index("run")
    return table.sort_values(["run", "size", *OBJECTIVES[:2]], ignore_index=True)


def convergence(selector: Any) -> pd.DataFrame:
    """For each run and generation: the lowest mean of the two losses, and the mean panel size."""
    rows = [
        (number, generation, objectives[:, :2].mean(axis=1).min(), objectives[:, 2].mean())
        for number, run in enumerate(selector.runs_, start=1)
        for generation, objectives in enumerate(run.history)
    ]
    return pd.DataFrame(rows, columns=["run", "generation", "best_loss", "mean_size"])


def true_front(selector: Any, run: int = 0, most: int = 3) -> pd.DataFrame:
    """The front of ALL panels of up to `most` candidates, judged as that run judged its own.

    `found` marks the panels that are on the run's last front too. For the robust protocol only:
    the paper's also searches C.
    """
    search, searched = selector.search_, selector.runs_[run]
    panels = all_panels(search, most)
    batches = np.array_split(panels, len(panels) // BATCH + 1)
    objectives = np.vstack([search.evaluate(searched.fitness, batch) for batch in batches])
    best = moocore.is_nondominated(objectives, keep_weakly=True)
    found = (panels[best, None] == searched.panels).all(axis=2).any(axis=1)
    table = _described(selector, panels[best], objectives[best]).assign(found=found)
    return table.sort_values(["size", *OBJECTIVES[:2]], ignore_index=True)


def all_panels(search: Search, most: int) -> np.ndarray:
    """Panels x candidates: the forced miRNAs with every choice of others, up to `most` in all."""
    forced, n = search.n_forced, len(search.candidates)
    sizes = range(max(forced, 1), max(forced, min(most, search.largest)) + 1)
    choices = [added for size in sizes for added in combinations(range(forced, n), size - forced)]
    panels = np.tile(np.arange(n) < forced, (len(choices), 1))
    for panel, added in zip(panels, choices, strict=True):
        panel[list(added)] = True
    return panels


def share_of_hypervolume(run: Run, truth: pd.DataFrame) -> float:
    """The volume that the run's front dominates, as a share of what the true front does.

    The volumes reach out to a tenth beyond the true front's worst losses, and one more miRNA.
    """
    best = truth[OBJECTIVES].to_numpy(dtype=float)
    corner = best.max(axis=0) * [1.1, 1.1, 1] + [1e-9, 1e-9, 1]
    return moocore.hypervolume(run.objectives, ref=corner) / moocore.hypervolume(best, ref=corner)


def _described(selector: Any, panels: np.ndarray, objectives: np.ndarray) -> pd.DataFrame:
    names = selector.frequency_.index[selector.candidates_]
    table = pd.DataFrame(objectives, columns=OBJECTIVES).astype({"size": int})
    return table.assign(panel=[", ".join(names[panel]) for panel in panels])
