"""Data sharpening (Choi and Hall 1999): one mean shift step improves a density estimate, and more overshoot."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import EXACT_ROWS, as_length, as_points, as_weights, as_whole
from ..engine import mean_shift
from ..kde import choose_bandwidth, density_on_grid
from ..numerics import lower_quantiles, normal_density, sample_rows, seeded
from ..progress import Progress, ignore_progress
from ..types import Bools, Floats
from .known_densities import EXTENT, TRUE_DENSITIES

FOLDS = 5
_CURVE_NODES = 401
_TIE = 1e-4
"""Scores that differ by less than this share are equal. Once the sample has collapsed, only rounding moves them."""


@dataclass(frozen=True)
class Sharpening:
    """One sample as it is sharpened, for steps 0 to `len(positions) - 1`.

    x: the axis of the curves.
    estimates (steps x len(x)): the density estimate at each step; row 0 is the one before sharpening.
    positions (steps x rows): the moving sample.
    bandwidth: of the estimate. The steps use bandwidth / √2.
    is_worse (steps x steps): whether one step scores worse than another, by more than either's standard error.
    best_step: the first that no step beats in that way.
    """

    x: Floats
    estimates: Floats
    positions: Floats
    bandwidth: float
    is_worse: Bools

    @property
    def best_step(self) -> int:
        return int(self.is_worse.any(axis=1).argmin())

    @property
    def over_sharpened(self) -> Bools:
        """For each step, whether it comes after the best and is worse."""
        return self.is_worse[:, self.best_step] & (np.arange(len(self.is_worse)) > self.best_step)


@dataclass(frozen=True)
class KnownSharpening(Sharpening):
    """The first of several samples from a known density, and for each step their mean integrated squared error.

    truth: the true density at `x`.
    error = bias + variance, where `bias` is the integrated squared bias. `error_margin` is its standard error.
    """

    truth: Floats
    error: Floats
    bias: Floats
    variance: Floats
    error_margin: Floats


@dataclass(frozen=True)
class HeldOutSharpening(Sharpening):
    """A column of data, and for each step the mean log density, in nats, of rows held out from the sharpening.

    likelihood: higher is better. `likelihood_margin` is the standard error of its change since step 0.
    estimated_from: the number of rows in the sample that stood for a larger column, or None.
    beyond: the share of the rows that lie past the ends of `x`. They count in the estimates and the likelihood.
    """

    likelihood: Floats
    likelihood_margin: Floats
    estimated_from: int | None
    beyond: float


def sharpen_known(
    density: str = "two_bumps",
    *,
    size: int = 400,
    bandwidth: float = 0.45,
    steps: int = 8,
    samples: int = 20,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> KnownSharpening:
    """Sharpen `samples` samples of `size` from one of `TRUE_DENSITIES`, and measure the error at each step."""
    if density not in TRUE_DENSITIES:
        raise ValueError(f"There is no true density named {density!r}. Choose from {', '.join(TRUE_DENSITIES)}.")
    size = as_whole("The sample size", size, 2, 20_000)
    samples = as_whole("The number of samples", samples, 2, 200)
    steps = as_whole("The number of steps", steps, 1, 100)
    if not 0.01 <= bandwidth <= 10:
        raise ValueError(
            f"The true densities are a few units wide: choose a bandwidth from 0.01 to 10, not {bandwidth}."
        )
    truth, rng = TRUE_DENSITIES[density], seeded(seed)
    # The curves are smooth on the scale of the bandwidth, so a coarse midpoint rule integrates them closely.
    per_unit, reach = max(12, math.ceil(2 / bandwidth)), EXTENT + math.ceil(2 * bandwidth)
    cells = (np.arange(-reach * per_unit, reach * per_unit) + 0.5) / per_unit
    paths, curves = [], []
    for done in range(samples):
        progress(done / samples)
        paths.append(_sharpen(truth.sample(size, rng), None, bandwidth, steps))
        curves.append(_estimates(paths[-1], None, bandwidth, cells))
    errors = ((np.array(curves) - truth.pdf(cells)) ** 2).sum(axis=2) / per_unit
    error = errors.mean(axis=0)
    # The mean of a few curves still varies, so its own distance from the truth would overstate the bias.
    variance = np.minimum(np.var(curves, axis=0, ddof=1).sum(axis=1) / per_unit, error)
    x = np.linspace(-EXTENT, EXTENT, _CURVE_NODES)
    margin = errors.std(axis=0, ddof=1) / math.sqrt(samples)
    return KnownSharpening(
        x=x,
        estimates=_estimates(paths[0], None, bandwidth, x),
        positions=paths[0],
        bandwidth=bandwidth,
        is_worse=_is_worse(error, np.maximum(margin, _TIE * error)),
        truth=truth.pdf(x),
        error=error,
        bias=error - variance,
        variance=variance,
        error_margin=margin,
    )


def sharpen_column(
    values: ArrayLike,
    *,
    bandwidth: float | None = None,
    steps: int = 8,
    weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> HeldOutSharpening:
    """Sharpen one column, and score each step by five-fold cross-validation. The bandwidth defaults to the data's.

    A row is held out with all of its weight.
    """
    steps = as_whole("The number of steps", steps, 1, 100)
    column, masses, is_sample = _column_sample(values, weights)
    if bandwidth is None:
        bandwidth = column_bandwidth(values, weights)
    bandwidth = as_length("The bandwidth", bandwidth)

    logs = _held_out_logs(column, masses, bandwidth, steps, progress)
    shares = masses / masses.sum()
    likelihood, change = logs @ shares, logs - logs[0]
    positions = _sharpen(column, masses, bandwidth, steps)
    x = _axis(column, masses, bandwidth)
    margin = np.sqrt((change - (change @ shares)[:, None]) ** 2 @ shares**2)
    return HeldOutSharpening(
        x=x,
        estimates=_estimates(positions, masses, bandwidth, x),
        positions=positions,
        bandwidth=bandwidth,
        is_worse=_is_worse(-likelihood, np.maximum(margin, _TIE)),
        likelihood=likelihood,
        likelihood_margin=margin,
        estimated_from=len(column) if is_sample else None,
        beyond=float(shares[(column < x[0]) | (column > x[-1])].sum()),
    )


def column_bandwidth(values: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The bandwidth that `sharpen_column` chooses by default."""
    column, masses, _ = _column_sample(values, weights)
    return choose_bandwidth(column[:, None], "gaussian", masses)


def blurred_paths(sample: Floats, bandwidth: float, steps: int, weights: Floats | None = None) -> Floats:
    """One column under Gaussian blurring: a row of positions for each step from 0."""
    run = mean_shift(sample, bandwidth=bandwidth, blurring=True, steps=steps, weights=weights)
    return np.array([run.positions(step)[:, 0] for step in range(steps + 1)])


def _column_sample(values: ArrayLike, weights: ArrayLike | None) -> tuple[Floats, Floats, bool]:
    """The values to work on, their weights, and whether they are only a sample of the column."""
    points = as_points(values)
    if points.shape[1] != 1:
        raise ValueError(f"Sharpening takes one column, not {points.shape[1]}.")
    masses = as_weights(weights, len(points))
    present = np.flatnonzero(masses)
    rows = present[sample_rows(len(present), EXACT_ROWS)]
    # Sorted rows give the same folds whatever order they came in.
    rows = rows[np.lexsort((masses[rows], points[rows, 0]))]
    if len(rows) < 2 * FOLDS or points[rows[0], 0] == points[rows[-1], 0]:
        raise ValueError(f"Sharpening needs at least {2 * FOLDS} rows that are not all equal. Choose another column.")
    return points[rows, 0], masses[rows], len(rows) < len(present)


def _is_worse(loss: Floats, margin: Floats) -> Bools:
    return loss[:, None] - loss > np.maximum(margin[:, None], margin)


def _axis(column: Floats, weights: Floats, bandwidth: float) -> Floats:
    """Spans the bulk of the rows, which a long tail would squeeze into a spike, finely enough for the bandwidth."""
    low, lower, upper, high = lower_quantiles(column, weights, [0.005, 0.05, 0.95, 0.995])
    reach = (upper - lower) / 2 or math.inf
    low, high = max(low, lower - reach) - 3 * bandwidth, min(high, upper + reach) + 3 * bandwidth
    return np.linspace(low, high, int(np.clip(4 * (high - low) / bandwidth, _CURVE_NODES, 5 * _CURVE_NODES)))


def _sharpen(sample: Floats, weights: Floats | None, bandwidth: float, steps: int) -> Floats:
    return blurred_paths(sample, bandwidth / math.sqrt(2), steps, weights)


def _estimates(positions: Floats, weights: Floats | None, bandwidth: float, x: Floats) -> Floats:
    return np.array([density_on_grid(sample, bandwidth, [x], weights) for sample in positions])


def _held_out_logs(column: Floats, weights: Floats, bandwidth: float, steps: int, progress: Progress) -> Floats:
    """The log density of each row (columns) at each step (rows), from the folds that do not hold it."""
    folds = seeded().permutation(len(column)) % FOLDS
    densities = np.empty((steps + 1, len(column)))
    for fold in range(FOLDS):
        held, shares = folds == fold, weights[folds != fold] / weights[folds != fold].sum()
        for step, sample in enumerate(_sharpen(column[~held], weights[~held], bandwidth, steps)):
            progress((fold + step / (steps + 1)) / (FOLDS + 1))
            densities[step, held] = normal_density(column[held, None] - sample, bandwidth**2) @ shares
    # One row's worth of a broad Cauchy density keeps a lone outlier from deciding the score.
    middle = np.median(column)
    width = max(bandwidth, float(np.median(np.abs(column - middle))))
    broad = 1 / (np.pi * width * (1 + ((column - middle) / width) ** 2))
    return np.log(densities + (broad - densities) / len(column))
