"""The batches that a panel was adjusted for, and what a sample from another one needs."""

from typing import Any, Self

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.adjustment import shifted
from mirlib.panel.parts import Part
from mirlib.wording import listed

NEW_BATCH = (
    "A sample from a new batch gets a call only if every training batch's offsets give the same "
    "one. For the rest, train again with labelled samples of that batch or, with two classes, "
    "take a few of them and the run's assay.json to `mirlib bridge`."
)


class Batches(Part):
    column: str
    offsets: dict[str, list[float]]  # what each batch adds to each marker
    floor: float  # no level is moved below it
    new_batch_needs: str = NEW_BATCH

    @classmethod
    def of(cls, selector: Any, cohort: Cohort) -> Self | None:
        learned = getattr(selector, "batch_offsets_", None)
        if learned is None or cohort.batch is None:
            return None
        offsets = learned.offsets[selector.markers_].rename(index=str).T.to_dict("list")
        return cls(column=str(cohort.batch.name), offsets=offsets, floor=learned.floor)

    def known(self, batch: pd.Series) -> pd.Series:
        """Each sample's batch as training spelled it; NaN for a new one."""
        return (
            batch.astype(str).str.casefold().map({name.casefold(): name for name in self.offsets})
        )

    def removed(self, markers: pd.DataFrame, batch: pd.Series) -> pd.DataFrame:
        """`markers` (samples x markers) less the offsets of those batches that training had."""
        offsets = pd.DataFrame(self.offsets).T.reindex(self.known(batch), fill_value=0.0)
        return shifted(markers, offsets.to_numpy(), self.floor)

    def description(self) -> str:
        return f"It is adjusted for {self.column} ({listed(self.offsets)}). {self.new_batch_needs}"
