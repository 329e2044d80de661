"""Moving all points in step, under any rule."""

from dataclasses import replace

import numpy as np

from ..numerics import squared_lengths, totals
from ..progress import MOST_WORK, Work
from ..run import StepState, Window
from ..types import Floats, Ints
from .rules import Rule
from .sinks import CRYSTAL, FREE, Sink, absorb, find_crystals


class Stepper:
    """A state under a rule. Free places come first, and are the only ones that move or merge."""

    def __init__(
        self, start: StepState, rule: Rule, work: Work, sinks: tuple[Sink, ...] = (), crystallise: bool = False
    ) -> None:
        self.rule, self._work, self._sinks, self._crystallise = rule, work, sinks, crystallise
        self.step = 0
        self.is_settled = False
        self._unsettled_share = 1.0
        """Of the total weight."""
        self.largest_move = np.inf
        """Along any one coordinate, in the last step."""
        self.status = absorb(start.places, np.full(len(start.places), FREE), sinks)
        self.state = self._marked(start, start.parent, None)
        self.windows = np.zeros(len(start.places))
        """What `Rule.pull` last found around each place."""
        self._is_resting = np.zeros(len(start.places), dtype=bool)
        self._has_absorbed = self._has_stopped = False
        self._sources: StepState | None = None
        self._source_places = np.arange(0)
        """With fixed data and sinks, the place that each source's own path has reached."""
        # Merging and attracting at once lets the rule say what the steps will cost.
        self._merged_start = None if rule.is_exact else self._merge(start.places, start.masses)
        self._attract(self._merged_start or self.state)

    @property
    def is_worth_going_on(self) -> bool:
        """Past the usual limit of steps: whether stopping would split a cluster that is still on its way."""
        return not self.rule.is_exact and self._unsettled_share >= 0.01 and self._work.spent <= MOST_WORK

    def advance(self) -> StepState:
        """The next step. Once nothing moves, it is the same object every time."""
        rule, state, first = self.rule, self.state, None
        if not ((self.status == FREE) & ~self._is_resting).any():
            self.step, self.is_settled, self.largest_move = self.step + 1, True, 0.0
            self._work.spend(0)
            if not self._has_stopped:
                self.state = replace(state, parent=np.arange(len(state.places)), window=rule.window)
                self._has_stopped = True
            return self.state
        if self.step == 0 and self._merged_start is not None:
            state, first = self._merged_start, self._merged_start.parent
        targets = self._move(state)
        self.step += 1
        status = absorb(targets, self.status, self._sinks)
        self._has_absorbed = bool(self._sinks) and bool((status != self.status).any())
        self.status = status
        # Late steps are short and many, so an approximate run merges only after some of them.
        is_due = rule.is_exact or bool(self._sinks) or self._crystallise or self.step < 30 or self.step % 8 == 0
        merged = (
            self._merge(targets, state.masses) if is_due else StepState(targets, state.masses, np.arange(len(targets)))
        )
        if self._has_absorbed:
            self.is_settled = False
            self._is_resting[:] = False
        parent = merged.parent if first is None else merged.parent.take(first)
        self.state = self._marked(merged, parent, rule.window)
        return self.state

    def _move(self, state: StepState) -> Floats:
        rule, places = self.rule, state.places
        sources, masses = self._attract(state)
        moving = np.flatnonzero((self.status == FREE) & ~self._is_resting)
        here = places if len(moving) == len(places) else places[moving]
        targets, windows = rule.pull(here, self.step)
        self.windows[moving] = windows
        if self._crystallise:
            is_crystal = find_crystals(here, windows, sources, masses, rule, self._work)
            targets[is_crystal] = here[is_crystal]
            self.status[moving[is_crystal]] = CRYSTAL
        shifts = targets - here
        moves = np.sqrt(squared_lengths(shifts))
        self.largest_move = float(np.abs(shifts).max())
        unsettled = moving[~rule.has_settled(moves, windows)]
        self.is_settled = not len(unsettled)
        self._unsettled_share = float(state.masses[unsettled].sum() / state.masses.sum())
        if not rule.window.blurring:
            self._is_resting[moving] = rule.is_at_rest(moves, windows, self.step)
        elif self.is_settled:
            # Under blurring the sources move too, so nothing rests until everything has as good as stopped.
            self._is_resting[:] = rule.is_at_rest(10 * moves, windows, self.step).all()
        if here is places:
            return targets
        moved = places.copy(order="K")
        moved[moving] = targets
        return moved

    def _marked(self, state: StepState, parent: Ints, window: Window | None) -> StepState:
        frozen = self.status != FREE if self._sinks or self._crystallise else None
        return StepState(state.places, state.masses, parent, window, frozen, self.status >= 0 if self._sinks else None)

    def _attract(self, state: StepState) -> tuple[Floats, Floats]:
        """Tell the rule what attracts, if that has changed. What a sink holds does not."""
        is_new = self._sources is None or (self.rule.window.blurring and self.step > 0)
        if is_new:
            self._sources = state
            self._source_places = np.arange(len(state.places) if self._sinks else 0)
        assert self._sources is not None
        if is_new or self._has_absorbed:
            sources, masses = self._sources.places, self._sources.masses
            if self._sinks:
                attracts = self.status[self._source_places] < 0
                sources, masses = sources[attracts], masses[attracts]
            self.rule.attract_to(sources, masses)
            self._attracting = sources, masses
        return self._attracting

    def _merge(self, places: Floats, masses: Floats) -> StepState:
        is_free = self.status == FREE
        if is_free.all():
            merged = self.rule.merge(places, masses, self.step)
            self.status = self.status[: len(merged.places)]
        else:
            merged = self._merge_free(places, masses, np.flatnonzero(is_free), np.flatnonzero(~is_free))
        count, parent = len(merged.places), merged.parent
        windows, is_resting = np.empty(count), np.zeros(count, dtype=bool)
        windows[parent] = self.windows
        if self._is_resting.any():
            is_resting = totals(parent[~self._is_resting], None, count) == 0
        self.windows, self._is_resting = windows, is_resting
        self._source_places = parent[self._source_places]
        return merged

    def _merge_free(self, places: Floats, masses: Floats, free: Ints, held: Ints) -> StepState:
        self._work.spend(20 * places.size)
        moving = StepState(places[free], masses[free], free)
        if len(free):
            moving = self.rule.merge(moving.places, moving.masses, self.step)
        count = len(moving.places)
        parent = np.empty(len(places), dtype=np.intp)
        parent[free], parent[held] = moving.parent, count + np.arange(len(held))
        self.status = np.concatenate([np.full(count, FREE), self.status[held]])
        places, masses = np.concatenate([moving.places, places[held]]), np.concatenate([moving.masses, masses[held]])
        return StepState(places, masses, parent)
