"""Test a validated panel against every technical signal that its cohort shows."""

from collections.abc import Callable
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from mirlib.artefacts.batches import across_batches, batches_as_patients, too_few_batches
from mirlib.artefacts.columns import sheet_signals
from mirlib.artefacts.conditional import LINKED, REMNANT, Comparison, Given
from mirlib.artefacts.findings import ACCOUNTS, HOLDS, NO_RESULT, TIED, UNRELATED, Artefacts, Check
from mirlib.artefacts.signals import Signal, data_signals, levelled
from mirlib.cache import cached
from mirlib.cohort import Cohort
from mirlib.outcomes.bootstrap import PATIENTS_WORTH
from mirlib.procedure import scored
from mirlib.validation.nested import Nested
from mirlib.validation.permutation import PermutationTest
from mirlib.validation.verdict import passed
from mirlib.wording import in_words, with_interval

ONE_CLASS = 0.8  # of the outcome's variance lies between batches that "each hold one class"
APART = 0.15  # a signal that leaves less of the outcome's variance has parted the classes
FEW_STRETCHES = 1 / 3  # of those that a random order would have


def check_artefacts(
    selector: Any, cohort: Cohort, nested: Nested, test: PermutationTest, seed: int = 0
) -> Artefacts:
    """Check `nested`, which is `selector`'s validation on `cohort`, against each signal.

    Unless it and `test` beat chance there is no result to account for, and only signals that are
    tied to the outcome are named.
    """
    (shown, unseen), (recorded, unusable) = data_signals(cohort), sheet_signals(cohort)
    beats_chance = all(passed(nested, test))
    case = _Case(selector, cohort, nested.balanced, seed, beats_chance)
    signals = [*recorded, *shown]
    checks = [case.check(signal) for signal in signals]
    if beats_chance and not Artefacts(tuple(checks)).failed:
        pairs = list(zip(signals, checks, strict=True))
        # Levelling costs a real marker nothing, so it needs no suspicion.
        checks += case.after_removal(
            [s for s, c in pairs if c.result == HOLDS or s.remove is levelled]
        )
        checks += case.together([s for s, c in pairs if c.result == HOLDS and not c.detail])
    # A column of dates is checked twice, as a time and as batches. Its worst result stands.
    order = [TIED, ACCOUNTS, NO_RESULT, HOLDS, UNRELATED]
    checks.sort(key=lambda check: (order.index(check.result), not check.detail, check.link_p))
    worst = {check.signal: check for check in reversed(checks)}
    if not recorded:
        unusable.append(
            "Batches could not be tested, as no column of the sheet tells of any (such as batch, "
            "plate, run, date or site)."
        )
    return Artefacts(tuple(c for c in checks if worst[c.signal] is c), (*unseen, *unusable))


class _Case:
    def __init__(
        self, selector: Any, cohort: Cohort, nested: Nested, seed: int, beats_chance: bool
    ) -> None:
        self.selector, self.cohort, self.nested = selector, cohort, nested
        self.seed, self.beats_chance, self.compare = seed, beats_chance, Comparison(cohort)
        self.scores = self.compare.mean_scores(nested.scores)
        self.removed: dict[Callable[[Cohort], Cohort], Given] = {}

    def check(self, signal: Signal) -> Check:
        check, noun = self._unrelated(signal), "batches"
        if check.link_p > LINKED:
            return check
        if signal.kind == "time" and (stretches := self._stretches(signal.values)) is not None:
            signal, noun = replace(signal, values=stretches, kind="batch"), "stretches"
        given = self.compare.given(self.scores, [signal])
        check = _judged(check, given)
        # Few samples leave few alike ones to compare, but levelling can still clear the panel.
        may_be_cleared = not given.holds and signal.remove is levelled and given.left > APART
        if may_be_cleared and self.beats_chance and self._without(levelled).untouched:
            return check._replace(result=HOLDS, detail="It does as well on levelled samples.")
        if not given.holds and signal.kind == "batch" and self.compare.unmixed(signal) >= ONE_CLASS:
            return self._whole_batches(check, signal.values, noun)
        return check if self.beats_chance or given.tied else check._replace(result=NO_RESULT)

    def after_removal(self, suspects: list[Signal]) -> list[Check]:
        """Score the held-out samples again, without the artefact.

        A signal only estimates its artefact, and a panel can be the better estimate.
        """
        checks = []
        for remove in dict.fromkeys(signal.remove for signal in suspects if signal.remove):
            signal = min((s for s in suspects if s.remove is remove), key=self.compare.link)
            given = self._without(remove)
            if not given.holds:
                detail = f"The panel fails once {signal.name} is evened out between the samples."
                checks.append(_judged(self._unrelated(signal), given)._replace(detail=detail))
        return checks

    def together(self, signals: list[Signal]) -> list[Check]:
        """Two artefacts may each leave enough for the other to pass as a finding."""
        if len({signal.name for signal in signals}) < 2:
            return []
        given = self.compare.given(self.scores, signals)
        if given.tied or given.correlation >= REMNANT * given.plain:
            return []
        detail = "No signal does so alone, but together they do."
        return [_judged(self._unrelated(s), given)._replace(detail=detail) for s in signals]

    def _without(self, remove: Callable[[Cohort], Cohort]) -> Given:
        """What is left must stand as a finding would, with a patient worth half."""
        if remove not in self.removed:
            clean, tests = remove(self.cohort), (test for _, test in self.nested.splits)
            if hasattr(self.nested.fitted[0], "batch_offsets_"):  # the folds remove these, once
                taken = self.cohort.expression - clean.expression
                means = taken.groupby(self.cohort.batch).transform("mean")
                clean = clean.with_levels(clean.expression + means)
            scores = pd.concat(map(scored, self.nested.fitted, repeat(clean), tests))
            self.removed[remove] = self.compare.given(self.compare.mean_scores(scores), [])
        after, before = self.removed[remove], self.compare.given(self.scores, [])
        return replace(after, plain=before.plain, freedom=PATIENTS_WORTH * after.freedom)

    def _unrelated(self, signal: Signal) -> Check:
        link = self.compare.link(signal)
        return Check(signal.name, signal.words, UNRELATED, link, is_batch=signal.kind == "batch")

    def _stretches(self, times: np.ndarray) -> np.ndarray | None:
        """If the classes were run in turns, each turn is a batch, whatever its dates."""
        strata = self.cohort.outcome.strata.codes
        # A day with several classes is a turn of its own, however the sheet is sorted.
        days = pd.Series(strata).groupby(np.nan_to_num(times, nan=np.inf))
        kind = days.first().where(days.nunique() == 1)
        turns = (kind != kind.shift()).cumsum().to_numpy()[days.ngroup()] - 1
        by_chance = days.ngroups * (1 - ((np.bincount(strata) / len(strata)) ** 2).sum())
        is_pure = self.compare.unmixed(Signal("", turns, "batch")) >= ONE_CLASS
        return turns if is_pure and turns.max() <= FEW_STRETCHES * by_chance else None

    def _whole_batches(self, check: Check, batches: np.ndarray, noun: str) -> Check:
        units = batches_as_patients(self.cohort, batches, self.seed)
        count = f"{batches.max() + 1} {noun} of {check.signal}"
        check = check._replace(correlation=np.nan, z=np.nan, is_batch=False)
        if too_few_batches(units):
            detail = f"The {count} each hold mostly one class, and are too few to compare."
            return check._replace(result=TIED, detail=detail)
        if not self.beats_chance:
            return check._replace(result=NO_RESULT)
        nested, test = cached(across_batches, self.selector, units, self.seed)
        measure = nested.outcome.headline[0]
        detail = (
            f"With the {count} held out and shuffled whole, {in_words(measure)} is "
            f"{with_interval(nested.estimate.loc[measure])} and p = {test.p_value:.2g}."
        )
        result = HOLDS if all(passed(nested, test)) else ACCOUNTS
        return check._replace(result=result, detail=detail)


def _judged(check: Check, given: Given) -> Check:
    result = HOLDS if given.holds else TIED if given.tied or given.too_weak else ACCOUNTS
    return check._replace(result=result, correlation=given.correlation, z=given.z)
