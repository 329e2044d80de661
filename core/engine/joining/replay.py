"""Joined paths, played for all points at once: the same steps that a `Stepper` gives."""

import numpy as np

from ...numerics import cell_codes, totals
from ...progress import Work
from ...run import StepState
from ...types import Ints
from ..merge_modes import MET
from ..rules import Rule
from ..sinks import FREE
from .forest import Forest


class Replay:
    def __init__(self, start: StepState, first: Ints, forest: Forest, rule: Rule, work: Work) -> None:
        self._forest, self._next, self.rule, self._work = forest, first, rule, work
        self._has_settled = rule.has_settled(forest.moves, forest.windows)
        # Points that come to the same spot at the same step have met, whichever path they are on.
        side = MET * (rule.widths(forest.windows).min() or rule.scale or 1.0) / np.sqrt(forest.targets.shape[1])
        self._spots = cell_codes(forest.targets, side, origin=rule.origin)
        self._place_at = np.empty_like(self._spots)
        self._has_stopped = False
        self.state, self.step, self.is_settled = start, 0, False
        self.windows = np.zeros(len(first))

    @property
    def status(self) -> Ints:
        return np.full(len(self.state.places), FREE)

    @property
    def is_worth_going_on(self) -> bool:
        """The steps are already computed, so all of them are played."""
        return not self._has_stopped

    def advance(self) -> StepState:
        """The next step. Once nothing moves, it is the same object every time."""
        self.step += 1
        self._work.spend(50 * len(self._next))
        if self._has_stopped:
            return self.state
        forest, steps, masses = self._forest, self._next, self.state.masses
        spots, parent = self._spots.take(steps), np.arange(len(steps))
        self._place_at[spots] = parent
        leaders = self._place_at.take(spots)
        if not (is_leader := leaders == parent).all():
            steps, parent = steps[is_leader], (is_leader.cumsum() - 1).take(leaders)
            masses = totals(parent, masses)
        onward = forest.onward.take(steps)
        self.state = StepState(forest.targets, masses, parent, self.rule.window, entries=steps)
        self._has_stopped = np.array_equal(onward, self._next) and np.array_equal(onward, steps)
        self._next, self.windows = onward, forest.windows.take(steps)
        self.is_settled = bool(self._has_settled.take(steps).all())
        return self.state
