"""Paths over fixed data, where a step depends only on where it starts: a point that nears a finished path follows it.

Points climb in waves of growing size, so that most of them find a finished path within a step or two. The steps that
were computed make a forest, which `replay` then plays for all points at once.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics import adjusted_rand_of_codes, compact, nearest_of, seeded, squared_lengths
from ..progress import MOST_WORK, Work
from ..run import StepState
from ..types import Floats, Ints
from .landmarks import Landmarks
from .merge_modes import find_leaders
from .rules import EARLY_STEPS, LONG_STEP_LIMIT, SETTLED, STUDIED_ROWS, Rule

FIRST_WAVE = 128
_GROWTH = 6
_STRIDE = 0.1
"""How far a straight path is continued without a new sum, in window widths."""
_STRAIGHT = 0.98
"""The cosine between two steps that count as straight."""
_MOST_SKIPPED = 30
_TRIED = 1_500
"""The most places on which following is tried, and the most outliers that are moved in spite of it."""
_AGREED = 0.99
"""Where following agrees this well with moving, it is not worth seconds of work to move the rest."""


@dataclass(frozen=True)
class Forest:
    """Step i goes from `starts[i]` to `targets[i]`, and is followed by step `onward[i]`. A last step follows itself."""

    starts: Floats
    targets: Floats
    windows: Floats
    """What `Rule.pull` found around each start."""
    onward: Ints

    @property
    def moves(self) -> Floats:
        return np.sqrt(squared_lengths(self.targets - self.starts))

    def last_steps(self) -> Ints:
        last = self.onward
        while not np.array_equal(further := last[last], last):
            last = further
        return last


@dataclass(frozen=True)
class Following:
    """When there were too many places to move, how many were, and how well following the nearest did in a trial."""

    n_moved: int
    n_tried: int
    agreement: float


class JoinedPaths:
    def __init__(self, start: StepState, rule: Rule, work: Work) -> None:
        self._start, self._rule, self._work = start, rule, work
        self._parts: list[Forest] = []
        self._n_steps = 0
        self.first = np.full(len(start.places), -1)
        """The first step of each place."""
        self.following: Following | None = None
        self._climb_in_waves()
        self.forest = self._forest()

    def _climb_in_waves(self) -> None:
        # Heavy places go early, since an error costs most there. The order of the places leaves no trace of the rows'.
        masses = self._start.masses
        order = np.argsort(-masses / masses.max() / seeded().exponential(size=len(masses)))
        done, size, landmarks, work = 0, FIRST_WAVE, None, self._work
        self._rule.attract_to(self._start.places, masses)
        while True:
            wave, before = order[done : done + size], work.spent
            self._climb(wave, landmarks)
            done += len(wave)
            if done == len(order):
                return
            work_a_place = (work.spent - before + 1) / len(wave)
            forest, rest = self._forest(), len(order) - done
            clusters = self._clusters(forest)
            if landmarks is None and self._rule.is_smooth:
                # The first wave has found the modes and the ridges. Later points only have to reach those.
                self._rule.attract_to(self._start.places, masses, roughly=True)
            if (widths := self._rule.widths(forest.windows)).any():
                moves = forest.moves
                stride = float(np.median(moves[self.first[order[:FIRST_WAVE]]]))
                landmarks = Landmarks(forest.starts, moves, widths, clusters, stride, self._rule.origin, work)
            size = rest if rest < 2 * _GROWTH * size else _GROWTH * size
            if rest * work_a_place <= MOST_WORK / 2:
                continue
            size = min(size, max(FIRST_WAVE, int((MOST_WORK - work.spent) / work_a_place)))
            if done > len(wave):
                trial, reach = self._try_following(order[: done - len(wave)], wave, clusters)
                if trial.agreement >= _AGREED or work.spent + size * work_a_place > MOST_WORK or size < len(wave):
                    self.following = trial
                    return self._follow(order[:done], order[done:], reach, landmarks)

    def _try_following(self, guides: Ints, wave: Ints, clusters: Ints) -> tuple[Following, float]:
        """How well a wave would have done by following the earlier ones, and the farthest that it would have gone."""
        places, tried = self._start.places, wave[:_TRIED]
        found, squared = nearest_of(places[tried], places[guides])
        own, followed = clusters[self.first[tried]], clusters[self.first[guides[found]]]
        agreement = adjusted_rand_of_codes(own, followed, np.ones(len(tried)))
        return Following(len(guides) + len(wave), len(tried), agreement), squared.max()

    def _follow(self, guides: Ints, rest: Ints, reach: float, landmarks: Landmarks | None) -> None:
        places = self._start.places
        found, squared = nearest_of(places[rest], places[guides], lambda _: self._work.spend(0))
        self.first[rest] = self.first[guides[found]]
        # The trial says nothing of outliers, which may be clusters of their own.
        farthest = np.argsort(-squared)[: min(_TRIED, len(guides))]
        self._climb(rest[farthest[squared[farthest] > reach]], landmarks)

    def _climb(self, wave: Ints, landmarks: Landmarks | None) -> None:
        """Move some places until each has joined a finished path or come to rest."""
        rule, here = self._rule, self._start.places[wave]
        exact_steps = EARLY_STEPS if len(self.first) <= STUDIED_ROWS else 0
        # Each point's next step is written to `links[slots]`.
        links, slots, earlier = self.first, wave, np.zeros(here.shape)
        for age in range(LONG_STEP_LIMIT):
            if landmarks is not None and age >= exact_steps:
                joined = landmarks.joined_by(here)
                is_free = joined < 0
                links[slots[~is_free]] = joined[~is_free]
                here, slots, earlier = here[is_free], slots[is_free], earlier[is_free]
            if not len(here):
                return
            links[slots] = self._n_steps + np.arange(len(here))
            targets, windows = rule.pull(here, EARLY_STEPS + age)
            shifts = targets - here
            moves = np.sqrt(squared_lengths(shifts))
            is_moving = ~rule.is_at_rest(moves, windows, EARLY_STEPS)
            part, ends = Forest(here, targets, windows, np.arange(1, len(here) + 1)), np.arange(len(here))
            if rule.is_smooth and age >= max(exact_steps, 1):
                counts, ratios, arrives = _straight_ahead(shifts, earlier, is_moving, rule.widths(windows))
                if counts.any():
                    part, ends = _continued(part, counts, ratios), (counts + 1).cumsum() - 1
                    links[slots] = self._n_steps + ends - counts
                    shifts[counts > 0] = 0
                    is_moving &= ~arrives
            links = part.onward
            links[ends] = ends
            links += self._n_steps
            self._parts.append(part)
            self._n_steps += len(links)
            slots = ends[is_moving]
            here, earlier = part.targets[slots], shifts[is_moving]

    def _forest(self) -> Forest:
        self._parts = [Forest(*map(np.concatenate, zip(*(vars(part).values() for part in self._parts), strict=True)))]
        return self._parts[0]

    def _clusters(self, forest: Forest) -> Ints:
        """The cluster that each step leads to, as far as the paths so far tell."""
        last = forest.last_steps()
        ends = np.flatnonzero(last == np.arange(len(last)))
        radii, support = self._rule.joining(np.ones(len(ends)), forest.windows[ends])
        leaders = find_leaders(forest.targets[ends], radii, support, self._rule.origin, self._work)
        return compact(leaders)[ends.searchsorted(last)]


def _straight_ahead(
    shifts: Floats, earlier: Floats, is_moving: np.ndarray, widths: Floats
) -> tuple[Ints, Floats, np.ndarray]:
    """Where two short steps are in line, the next ones shrink by the same ratio (as in Aitken's extrapolation).

    How many steps that foretells, the ratio, and whether the path is then as good as at its mode.
    """
    shifts, earlier = shifts / widths[:, None], earlier / widths[:, None]
    moves, before = np.sqrt(squared_lengths(shifts)) + 1e-100, np.sqrt(squared_lengths(earlier)) + 1e-100
    along = np.einsum("ij,ij->i", shifts, earlier) / before
    ratios = (along / before).clip(0.01, 1 - 1e-9)
    to_rest = np.ceil(np.log(SETTLED / 10 / moves) / np.log(ratios)).clip(0)
    counts = np.minimum(np.minimum(_STRIDE // moves, to_rest), _MOST_SKIPPED)
    arrives = (counts == to_rest) & (moves * ratios < 10 * SETTLED * (1 - ratios))
    # Short of the mode, a slower drift takes over once the steps have shrunk about tenfold.
    counts = np.where(arrives, counts, np.minimum(counts, -2.3 // np.log(ratios)))
    counts *= is_moving & (along > _STRAIGHT * moves) & (counts > 1)
    arrives &= counts > 0
    return counts.astype(np.intp), ratios, arrives


def _continued(steps: Forest, counts: Ints, ratios: Floats) -> Forest:
    """Each step, followed by `counts` more along the same line."""
    origin = np.repeat(np.arange(len(counts)), counts + 1)
    later = np.arange(len(origin)) - ((counts + 1).cumsum() - counts - 1)[origin]
    ratios = ratios[origin]
    shrunk = ratios**later
    shifts = (steps.targets - steps.starts)[origin]
    targets = steps.targets[origin] + shifts * (ratios * (1 - shrunk) / (1 - ratios))[:, None]
    return Forest(targets - shifts * shrunk[:, None], targets, steps.windows[origin], np.arange(1, len(origin) + 1))
