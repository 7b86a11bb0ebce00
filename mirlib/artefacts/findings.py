"""The results of the artefact checks, and their wording."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirlib.wording import joined

UNRELATED, HOLDS, ACCOUNTS, TIED = "unrelated", "panel holds", "accounts for it", "cannot be told"
NO_RESULT = "follows the outcome"  # and there is no result to account for


class Check(NamedTuple):
    signal: str
    words: str  # for it in a sentence
    result: str
    link_p: float  # of the signal with the outcome
    correlation: float = np.nan  # of scores and outcome, among alike samples
    z: float = np.nan
    detail: str = ""
    is_batch: bool = False


@dataclass(frozen=True)
class Artefacts:
    checks: tuple[Check, ...] = ()
    untested: tuple[str, ...] = ()  # a sentence each

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.result in (ACCOUNTS, TIED)]

    @property
    def explained_by(self) -> list[str]:
        """The signals that account for the result, or that cannot be told from the outcome."""
        return [check.signal for check in self.failed]

    @property
    def objection(self) -> str:
        """What stands against the result, for the verdict; empty if nothing does."""
        openings = {
            ACCOUNTS: "The result is accounted for by {}.",
            TIED: "Nobody could tell the outcome from {} in these samples.",
        }
        sentences = [
            opening.format(joined(words))
            for result, opening in openings.items()
            if (words := [check.words for check in self.checks if check.result == result])
        ]
        return " ".join(sentences)

    @property
    def advice(self) -> str:
        """Why the checks failed, and what would settle the matter."""
        remedy = "A real difference may lie beneath: to show it, handle all samples alike"
        batches = [c.signal for c in self.failed if c.is_batch and c.result == ACCOUNTS]
        option = f", or adjust with --batch if {batches[0]} mixes the classes" if batches else ""
        return " ".join([*_details(self.failed), f"{remedy}{option}."])

    @property
    def cleared(self) -> str:
        """What a finding has withstood."""
        held, unrelated = ([c for c in self.checks if c.result == r] for r in (HOLDS, UNRELATED))
        sentences = []
        if held:
            words = joined(check.words for check in held)
            sentences += [f"The outcome goes with {words}, but the panel holds.", *_details(held)]
        if unrelated:
            words = joined(check.words for check in unrelated)
            sentences.append(f"The outcome shows no link with {words}.")
        return " ".join(sentences)

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.checks, columns=list(Check._fields))
        return table.drop(columns=["words", "is_batch"]).set_index("signal")


def _details(checks: list[Check]) -> list[str]:
    return list(dict.fromkeys(check.detail for check in checks if check.detail))
