"""What k-means and the normal mixture give."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_points, as_weights, as_whole
from ..numerics import compact, members, slices
from ..progress import Progress
from ..run import Run, StepState, Stop, Window, assemble
from ..types import Floats, Ints
from ..variance import Mixture

Judge = Callable[[Floats, Mixture], tuple[Floats, Floats]]
_MOST_LABELS = 3_000_000
"""Past this many rows times steps, the run holds the groups of only some steps."""
_FEWEST_FRAMES = 6


@dataclass(frozen=True, repr=False)
class Fit:
    """The centres that k-means or a normal mixture found, and their way there.

    Attributes
    ----------
    run : Run
        Its rows do not move. Its `groups` are each step's clusters, and its `modes` are the last centres.
    mixtures : tuple of Mixture
        The `counts`, `centers` and `covariances` at each step, in the order of the clusters. Any that ends with no row
        comes last. For k-means the counts are equal, and the covariances are equal and round.
    losses : ndarray
        What each step lowers: the rows' mean squared distance from their centres, or their mean negative log density.

    Examples
    --------
    >>> fit = core.k_means([0, 1, 2, 10, 11, 12], 2, start=[[0], [1]])
    >>> fit.centres[:, :, 0].round(1).tolist()
    [[0.0, 1.0], [0.0, 7.2], [1.0, 11.0]]
    """

    run: Run
    mixtures: tuple[Mixture, ...]
    losses: Floats
    _judge: Judge

    def __repr__(self) -> str:
        return f"Fit({self.run!r})"

    @property
    def labels(self) -> Ints:
        return self.run.labels

    @property
    def modes(self) -> Floats:
        return self.run.modes

    @property
    def centres(self) -> Floats:
        """Of shape (steps + 1, k, d)."""
        return np.array([mixture.centers for mixture in self.mixtures])

    def predict(self, points: ArrayLike) -> Ints:
        """The cluster of each new row: that of the nearest centre, or the likeliest."""
        return self.run.predict(points)

    def assign(self, points: ArrayLike, step: int) -> Ints:
        """The centre to which a step gives each point."""
        return _assign(self._judge, self._mixture(step), as_points(points))

    def shares(self, points: ArrayLike, step: int) -> Floats:
        """Each centre's share of each point at a step, of shape (points, k)."""
        return self._judge(as_points(points), self._mixture(step))[0].T

    def loss(self, points: ArrayLike, step: int) -> Floats:
        """Each point's squared distance from its nearest centre at a step, or minus the mixture's log density."""
        return self._judge(as_points(points), self._mixture(step))[1]

    def _mixture(self, step: int) -> Mixture:
        return self.mixtures[as_whole("The step", step, 0, self.run.n_steps)]


def assemble_fit(
    points: Floats,
    weights: Floats | None,
    mixtures: list[Mixture],
    losses: Floats,
    judge: Judge,
    stop: Stop,
    approximation: str | None,
    progress: Progress,
) -> Fit:
    last, rows = len(mixtures) - 1, np.arange(len(points))
    codes = _assign(judge, mixtures[-1], points)
    start = StepState(points, as_weights(weights, len(points)), rows)
    modes = mixtures[-1].centers[np.unique(codes)]
    run = assemble(points, weights, [start], labels=compact(codes), modes=modes, stop=stop, approximation=approximation)
    used = codes[members(run.labels)]
    order = np.r_[used, np.setdiff1d(np.arange(len(mixtures[0].centers)), used)]
    ordered = tuple(_only(mixture, order) for mixture in mixtures)

    most = max(_FEWEST_FRAMES, _MOST_LABELS // len(points))
    steps = range(last) if last < most else np.unique(np.geomspace(1, last, most).astype(int) - 1).tolist()
    frames = []
    for step in steps:
        progress(step / last)
        frames.append(replace(run.frames[0], step=step, groups=_assign(judge, ordered[step], points)))
    run = replace(
        run,
        answer_step=last,
        frames=(*frames, replace(run.frames[0], step=last, groups=run.labels)),
        windows=(Window(statistic="assign"),),
        rule=partial(_assign, judge, _only(mixtures[-1], used)),
    )
    return Fit(run, ordered, losses, judge)


def _only(mixture: Mixture, clusters: Ints) -> Mixture:
    return Mixture(mixture.counts[clusters], mixture.centers[clusters], mixture.covariances[clusters])


def _assign(judge: Judge, mixture: Mixture, points: Floats) -> Ints:
    parts = (np.asfortranarray(points[part]) for part in slices(len(points), 4))
    return np.concatenate([judge(part, mixture)[0].argmax(axis=0) for part in parts])
