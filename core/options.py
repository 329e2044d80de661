"""The options of `mean_shift`, checked once."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from .bandwidth import choose_bandwidth
from .inputs import Floats
from .kernels import kernel_named
from .supervision import Sink
from .swarm import Window

MOST_ROWS = 2_000_000
MOST_COLUMNS = 200
MOST_STEPS = 5_000
_LARGEST = 1e100


def check_size(points: Floats) -> None:
    n_rows, n_columns = points.shape
    if n_rows > MOST_ROWS:
        raise ValueError(f"There are {n_rows:,} rows, and the limit is {MOST_ROWS:,}. Cluster a sample of them.")
    if n_columns > MOST_COLUMNS:
        raise ValueError(f"There are {n_columns:,} columns, and the limit is {MOST_COLUMNS}. Choose fewer columns.")
    largest = max(points.max(), -points.min())
    if largest > _LARGEST or 0 < largest < 1 / _LARGEST:
        raise ValueError(f"Values of size {largest:.3g} are too extreme to measure distances. Rescale the columns.")


def as_window(
    points: Floats,
    masses: Floats,
    *,
    bandwidth: float | None,
    kernel: str,
    radius: float | None,
    k: int | None,
    statistic: str,
    blurring: bool,
) -> Window:
    shape = kernel_named(kernel)
    if statistic not in ("mean", "median"):
        raise ValueError(f"The statistic must be 'mean' or 'median', not {statistic!r}.")
    if k is not None:
        if bandwidth is not None or radius is not None:
            raise ValueError("K neighbours take no bandwidth or radius. Give either K or a bandwidth.")
        # With blurring, a point is not its own neighbour.
        most = int(masses.sum() * (1 + 1e-12)) - bool(blurring)
        if most < 1:
            raise ValueError("There are too few rows to have neighbours. Use a bandwidth instead of K.")
        return Window(k=_whole("K", k, 1, most), statistic=statistic, blurring=bool(blurring))
    if statistic == "median":
        raise ValueError("The median needs K neighbours. Give K, or use the mean with a kernel.")
    if radius is not None:
        if shape.bounded:
            raise ValueError(f"The {kernel} kernel ends at its bandwidth. Leave out the radius, or use the Gaussian.")
        radius = _length("The radius", radius)
    bandwidth = _length("The bandwidth", choose_bandwidth(points, kernel, masses) if bandwidth is None else bandwidth)
    if max(points.max(), -points.min()) > _LARGEST * min(bandwidth, radius or bandwidth):
        raise ValueError("The window is vanishingly small beside the data. Use a larger bandwidth or radius.")
    return Window(kernel, bandwidth, radius, blurring=bool(blurring))


def as_steps(steps: int | None) -> int | None:
    return None if steps is None else _whole("The number of steps", steps, 0, MOST_STEPS)


def as_sinks(sinks: Sequence[tuple[ArrayLike, float]], n_columns: int) -> tuple[Sink, ...]:
    advice = f"Give each sink as (centre, radius), with a centre of {n_columns} finite numbers."
    try:
        pairs = [(np.asarray(center, dtype=np.float64).reshape(n_columns), radius) for center, radius in sinks]
    except (TypeError, ValueError):
        raise ValueError(advice) from None
    if not all((np.abs(center) <= _LARGEST).all() for center, _ in pairs):
        raise ValueError(advice)
    return tuple(Sink(center, _length("A sink's radius", radius)) for center, radius in pairs)


def _length(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive, finite number, not {value!r}.")
    if not 1e-120 <= float(value) <= 1e120:
        raise ValueError(f"{name}, {value!r}, is too extreme to compute with. Use one nearer the size of the data.")
    return float(value)


def _whole(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Real) or not least <= float(value) <= most or float(value) % 1:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(float(value))
