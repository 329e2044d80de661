"""A flat window that grows and converges again, and the stretch of radii over which it fits one cluster."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from ..numerics import squared_distances, untruncate
from ..progress import Progress
from ..types import Bools, Floats
from .local_sample import Moments, Surroundings

FEWEST_POINTS = 10
FEWEST_DISTINCT = 4
FULL_DEPTH = 1.1  # a window of (√d + 1.1) sigma holds about 95% of a normal cluster, whatever d is
_WATCH_DEPTH = 0.3
_MOST_WINDOWS = 800
_MOST_SHIFTS = 30


@dataclass(frozen=True)
class Ball:
    """A converged window. `kept` and `information` are those of the normal cluster that would fill it in this way."""

    radius: float
    held: Moments
    dimensions: float
    kept: float
    information: float
    holds_all: bool

    @property
    def depth(self) -> float:
        """How far it reaches into the cluster's tails: radius / sigma - √d. Minus infinity while no cluster fits."""
        if self.held.count < FEWEST_POINTS or self.held.distinct < FEWEST_DISTINCT or not self.kept > 0:
            return -math.inf
        return math.sqrt(self.dimensions) * (self.radius * math.sqrt(self.kept / self.held.spread) - 1)

    @property
    def peakedness(self) -> float:
        """By how many standard errors its points lie nearer to the centre than uniform points would."""
        d = self.dimensions
        uniform, deviation = d / (d + 2), 2 / (d + 2) * math.sqrt(d / (d + 4))
        return (uniform - self.held.spread / self.radius**2) / deviation * math.sqrt(self.held.evidence)

    @property
    def tolerance(self) -> float:
        """The largest displacement that is put down to chance: three standard errors of the centre."""
        return math.sqrt(self.held.spread) * max(3 / math.sqrt(self.held.evidence), 0.03)


@dataclass(frozen=True)
class Plateau:
    """The windows of a trail, and the positions in it at which something happens."""

    balls: tuple[Ball, ...]
    read: int | None = None
    divergence: int | None = None
    reconvergence: int | None = None
    cut_short: bool = False

    @property
    def displacement(self) -> Floats:
        centers = np.array([ball.held.center for ball in self.balls])
        return np.linalg.norm(np.diff(centers, axis=0, prepend=centers[:1]), axis=1)


def find_plateau(data: Surroundings, start: Floats, progress: Progress) -> Plateau:
    """Grow a window from `start` until soon after it has diverged and converged again, or until it holds everything."""
    growing = islice(_grow(data, start), _MOST_WINDOWS)
    balls: list[Ball] = []
    while True:
        batch = list(islice(growing, 8))
        balls += batch
        progress(math.log(max(ball.held.distinct for ball in balls)) / math.log(len(data.points)))
        found = _interpret(Plateau(tuple(balls)), complete=not batch, rounded=data.is_rounded)
        if found.reconvergence is not None and found.reconvergence + 4 <= len(balls):
            return replace(found, balls=found.balls[: found.reconvergence + 4])
        if not batch:
            return found


def _grow(data: Surroundings, start: Floats) -> Iterator[Ball]:
    center, radius = _first_window(data, start)
    anchor, covered, near, beyond = center, 0.0, data, math.inf
    while True:
        for _ in range(_MOST_SHIFTS):
            # Only the points around the window are searched, so small windows cost little.
            if math.dist(center, anchor) + radius > covered:
                anchor, covered = center, 1.5 * radius
                around = squared_distances(data.points, anchor)
                beyond = math.sqrt(around[around > covered**2].min(initial=math.inf))
                near = data.only(around <= covered**2)
                offsets = np.asfortranarray(near.points - anchor)
                norms, covered = around[around <= covered**2], max(covered, beyond * (1 - 1e-9))
            away = center - anchor
            inside = norms - offsets @ (2 * away) <= radius**2 - away @ away
            weights = near.weights * inside
            previous, center = center, anchor + weights @ offsets / weights.sum()
            if math.dist(previous, center) <= 1e-4 * radius:
                break
        ball = _measure(near, inside, radius, len(data.points))
        yield ball
        if ball.holds_all and (ball.depth >= FULL_DEPTH + 0.3 or radius**2 > 9 * ball.held.spread):
            return
        # In many dimensions a cluster is a thin shell, which steps of 5% would cross at once.
        growth = min(0.05, 0.15 / math.sqrt(ball.dimensions))
        crossing_a_void = ball.held.distinct == len(near.points) and beyond > 3 * radius and not ball.holds_all
        radius *= 1.25 if crossing_a_void else 1.05 if ball.depth > 3 else 1 + growth


def _first_window(data: Surroundings, start: Floats) -> tuple[Floats, float]:
    """The smallest ball with enough points. It is centred again, since in many dimensions every point is far out."""
    center = start
    for _ in range(3):
        squares = squared_distances(data.points, center)
        order = np.argsort(squares)
        enough = max(FEWEST_DISTINCT, int(np.searchsorted(np.cumsum(data.weights[order]), FEWEST_POINTS)) + 1)
        nearest = order[:enough]
        center = np.average(data.points[nearest], axis=0, weights=data.weights[nearest])
    return center, 1.001 * math.sqrt(squared_distances(data.points[nearest], center).max())


def _measure(near: Surroundings, inside: Bools, radius: float, n_distinct: int) -> Ball:
    held = near.moments(inside)
    dimensions = held.dimensions
    return Ball(radius, held, dimensions, *untruncate(dimensions, held.spread / radius**2), held.distinct == n_distinct)


def _interpret(trail: Plateau, *, complete: bool, rounded: bool) -> Plateau:
    """Mark the first stretch of windows that fits a cluster too well for chance, and the divergence that follows."""
    balls = trail.balls
    radii, depth = np.array([(ball.radius, ball.depth) for ball in balls]).T
    displacement = trail.displacement
    departures = _departures(balls, radii, displacement)
    breaks = np.union1d(np.flatnonzero(depth < _WATCH_DEPTH), [*departures, len(balls)]).astype(int)
    for first, end in pairwise([0, *breaks.tolist()]):
        if end == first or depth[first:end].max() < _WATCH_DEPTH + 0.2:
            continue
        still_open = end == len(balls)
        read = next((i for i in range(first, end) if _lasts(balls[i], radii[i:end], depth[i:end], rounded)), None)
        if read is None and still_open and not complete:
            break
        if read is None and still_open:
            read = next((i for i in range(first, end) if depth[i:].min() >= FULL_DEPTH), None)
        cut_short = read is None
        if read is None:
            read = first + int(depth[first:end].argmax())
            if not _stands_out(balls[read:], radii[read:]):
                continue
        divergence = next((i for i in departures if i > read), None)
        if divergence is None or (not complete and radii[-1] < 1.5 * radii[divergence]):
            return Plateau(balls, read, divergence, None, cut_short)
        peak = divergence + int(displacement[divergence:][radii[divergence:] <= 1.5 * radii[divergence]].argmax())
        calm = (i for i in range(peak + 1, len(balls)) if displacement[i] <= balls[divergence - 1].tolerance)
        return Plateau(balls, read, divergence, next(calm, None), cut_short)
    return trail


def _lasts(ball: Ball, radii: Floats, depth: Floats, rounded: bool) -> bool:
    """Whether the windows from this one on stay full. A few points can bunch by chance, so they must last longer."""
    if ball.depth < FULL_DEPTH:
        return False
    # Rounded values are evenly spaced, so that a gap among them is no accident however few they are.
    evidence = ball.held.effective if rounded else ball.held.evidence
    stretch = max(1.25, math.exp(20 / (evidence * min(ball.dimensions, 2))))
    until = int(np.searchsorted(radii, ball.radius * stretch))
    return until < len(radii) and bool(depth[: until + 1].min() >= FULL_DEPTH)


def _stands_out(balls: tuple[Ball, ...], radii: Floats) -> bool:
    """Whether the first window is too peaked for chance. A small one can catch on a few points inside a cluster."""
    held, later = balls[0].held, balls[min(int(np.searchsorted(radii, 1.25 * radii[0])), len(balls) - 1)].held
    return balls[0].peakedness >= 5 and (held.evidence >= 150 or later.count < 2 * held.count)


def _departures(balls: tuple[Ball, ...], radii: Floats, displacement: Floats) -> list[int]:
    """The windows at which the centre jumps further than chance allows, and then goes on to leave its place."""
    tolerance = np.array([ball.tolerance for ball in balls])
    centers = np.array([ball.held.center for ball in balls])
    return [
        int(i)
        for i in 1 + np.flatnonzero(displacement[1:] > tolerance[:-1])
        if squared_distances(centers[i:][radii[i:] <= 1.5 * radii[i]], centers[i - 1]).max()
        > 0.3**2 * balls[i - 1].held.spread
    ]
