"""The one loop behind every kernel and mode: a step rule goes in, steps come out."""

from dataclasses import replace

import numpy as np

from ..numerics import totals
from ..progress import Meter
from ..run import Swarm, Window
from ..types import Floats, Ints
from .rules import Rule
from .sinks import CRYSTAL, FREE, Sink, absorb, find_crystals


class Motion:
    """A swarm under a rule. Free places come first, and are the only ones that move or merge."""

    def __init__(
        self, start: Swarm, rule: Rule, meter: Meter, sinks: tuple[Sink, ...] = (), crystallise: bool = False
    ) -> None:
        self._rule, self._meter, self._sinks, self._crystallise = rule, meter, sinks, crystallise
        self.step = 0
        self.is_settled = False
        self.unsettled_share = 1.0
        """Of the total weight."""
        self.largest_move = np.inf
        """Along any one coordinate, in the last step."""
        self.states = absorb(start.places, np.full(len(start.places), FREE), sinks)
        self.swarm = self._marked(start, start.parent, None)
        self.windows = np.zeros(len(start.places))
        """What `Rule.pull` last found around each place."""
        self._is_resting = np.zeros(len(start.places), dtype=bool)
        self._has_absorbed = self._has_stopped = False
        self._sources: Swarm | None = None
        self._source_places = np.arange(0)
        """With fixed data and sinks, the place that each source's own path has reached."""

    def advance(self) -> Swarm:
        """The next step. Once nothing moves, it is the same object every time."""
        rule, swarm, first = self._rule, self.swarm, None
        if not ((self.states == FREE) & ~self._is_resting).any():
            self.step, self.is_settled, self.largest_move = self.step + 1, True, 0.0
            self._meter.spend(0)
            if not self._has_stopped:
                self.swarm = replace(swarm, parent=np.arange(len(swarm.places)), window=rule.window)
                self._has_stopped = True
            return self.swarm
        if self.step == 0 and not rule.is_exact:
            swarm = self._merge(swarm.places, swarm.masses)
            first = swarm.parent
        targets = self._move(swarm)
        self.step += 1
        states = absorb(targets, self.states, self._sinks)
        self._has_absorbed = bool(self._sinks) and bool((states != self.states).any())
        self.states = states
        merged = self._merge(targets, swarm.masses)
        if self._has_absorbed:
            self.is_settled = False
            self._is_resting[:] = False
        parent = merged.parent if first is None else merged.parent.take(first)
        self.swarm = self._marked(merged, parent, rule.window)
        return self.swarm

    def _move(self, swarm: Swarm) -> Floats:
        rule, places = self._rule, swarm.places
        sources, masses = self._attract(swarm)
        moving = np.flatnonzero((self.states == FREE) & ~self._is_resting)
        here = places if len(moving) == len(places) else places[moving]
        targets, windows = rule.pull(here, self.step)
        self.windows[moving] = windows
        if self._crystallise:
            is_crystal = find_crystals(here, windows, sources, masses, rule, self._meter)
            targets[is_crystal] = here[is_crystal]
            self.states[moving[is_crystal]] = CRYSTAL
        shifts = targets - here
        moves = np.sqrt(np.einsum("ij,ij->i", shifts, shifts))
        self.largest_move = float(np.abs(shifts).max())
        unsettled = moving[~rule.has_settled(moves, windows)]
        self.is_settled = not len(unsettled)
        self.unsettled_share = float(swarm.masses[unsettled].sum() / swarm.masses.sum())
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

    def _marked(self, swarm: Swarm, parent: Ints, window: Window | None) -> Swarm:
        frozen = self.states != FREE if self._sinks or self._crystallise else None
        return Swarm(swarm.places, swarm.masses, parent, window, frozen, self.states >= 0 if self._sinks else None)

    def _attract(self, swarm: Swarm) -> tuple[Floats, Floats]:
        """Tell the rule what attracts, if that has changed. What a sink holds does not."""
        is_new = self._sources is None or self._rule.window.blurring
        if is_new:
            self._sources = swarm
            self._source_places = np.arange(len(swarm.places) if self._sinks else 0)
        assert self._sources is not None
        sources, masses = self._sources.places, self._sources.masses
        if is_new or self._has_absorbed:
            if self._sinks:
                attracts = self.states[self._source_places] < 0
                sources, masses = sources[attracts], masses[attracts]
            self._rule.attract_to(sources, masses)
        return sources, masses

    def _merge(self, places: Floats, masses: Floats) -> Swarm:
        is_free = self.states == FREE
        if is_free.all():
            merged = self._rule.merge(places, masses, self.step)
            self.states = self.states[: len(merged.places)]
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

    def _merge_free(self, places: Floats, masses: Floats, free: Ints, held: Ints) -> Swarm:
        self._meter.spend(20 * places.size)
        moving = Swarm(places[free], masses[free], free)
        if len(free):
            moving = self._rule.merge(moving.places, moving.masses, self.step)
        count = len(moving.places)
        parent = np.empty(len(places), dtype=np.intp)
        parent[free], parent[held] = moving.parent, count + np.arange(len(held))
        self.states = np.concatenate([np.full(count, FREE), self.states[held]])
        places, masses = np.concatenate([moving.places, places[held]]), np.concatenate([moving.masses, masses[held]])
        return Swarm(places, masses, parent)
