"""What the page needs to know of a clustering method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from meanshift_lab import core, data
from meanshift_lab.core.progress import Progress
from meanshift_lab.core.selection import Level, Stability, StableRange, Trial, stability
from meanshift_lab.core.types import Bools, Floats, Ints

if TYPE_CHECKING:
    from meanshift_lab.components.model.settings import Settings


@dataclass(frozen=True)
class Call:
    """A call of the library that clusters points and weights. The page makes it and the exported script spells it."""

    function: str
    options: dict[str, Any]
    pixels: Ints | None = field(default=None, compare=False)
    """Where each point lies in the picture, for a method that needs one."""

    def __call__(self, points: Floats, weights: Floats | None, **more: Any) -> Any:
        placed = {} if self.pixels is None else {"pixels": self.pixels}
        return getattr(core, self.function)(points, weights=weights, **(self.options | placed | more))


@dataclass(frozen=True)
class Candidate(Trial):
    """One value of a sweep, as the page offers it."""

    loads: dict[str, str | None]
    """The changes of settings that put this very partition on the stage."""
    is_best: bool
    is_second_pass: bool = False

    @property
    def identity(self) -> str:
        return " ".join(filter(None, self.loads.values()))

    def is_in(self, stable: StableRange) -> bool:
        return not self.is_second_pass and stable.low <= self.value <= stable.high


@dataclass(frozen=True)
class Candidates:
    sweep: Sweep
    tried: tuple[Candidate, ...]
    stable: tuple[StableRange, ...]
    description: str
    """How they were run, in a sentence."""
    approximation: str | None
    index: str = "silhouette"
    """The score that chose the best."""
    tree: tuple[Level, ...] = ()
    """The modes of each candidate, if they merge as the value grows."""

    @property
    def best(self) -> Candidate | None:
        return next((candidate for candidate in self.tried if candidate.is_best), None)


@dataclass(frozen=True)
class Sweep:
    """How the panel "Choose h or K" varies a method."""

    label: str
    axis_title: str
    symbol: str
    varies: str
    """The setting that loading a candidate changes."""
    settings: tuple[str, ...]
    """Those that the candidates depend on."""
    run: Callable[[Sweep, data.Prepared, Settings, Progress], Candidates]
    value_of: Callable[[Any], float | None]
    """Where a result of the method lies on the axis."""
    is_ladder: bool = False
    """Whether each candidate starts from the one before."""
    counts_clusters: bool = False
    """Whether the value is the number of clusters, so that no answer can last."""


def rerun(call: Call, result: Any, prepared: data.Prepared, progress: Progress) -> Stability:
    """The default `Method.stability`: the same call on each part of the data."""

    def cluster(part: Floats, weights: Floats | None) -> Ints:
        return call(part, weights, progress=lambda _: progress(0.0)).labels

    return stability(prepared.points, result.labels, cluster, weights=prepared.weights, progress=progress)


@dataclass(frozen=True)
class Method:
    """The library's result must be a `Run`, or have `run` and `labels`."""

    label: str
    description: str
    """One sentence for the sidebar."""
    settings: tuple[str, ...]
    """The sidebar shows the controls of these, and the functions below may read no others."""
    call: Callable[[Settings], Call]
    """A bandwidth or K that was left open has been filled in by now."""
    title: Callable[[Settings], str] | None = None
    """Names one run, if the label is not enough."""
    reason: Callable[[Any, Settings], str] = lambda result, settings: ""
    """Why the method chose this result."""
    verdict: Callable[[Any], str] | None = None
    """For the headline, in place of how the run stopped."""
    outliers: Callable[[Any], Bools] | None = None
    colours: Callable[[Any], list[int]] | None = None
    """Each cluster's place in the palette, if that is not its number."""
    steering: tuple[str, ...] = ()
    """Settings that `steer` can apply to the result for their defaults, which is quicker than a new call."""
    steer: Callable[[Any, Settings], Any] = lambda result, settings: result
    step_note: Callable[[core.Run, int], str] = lambda run, step: ""
    """What the timeline says beside the number of a step from 1."""
    sweep: Sweep | None = None
    stability: Callable[[Call, Any, data.Prepared, Progress], Stability] = rerun
    is_mean_shift: bool = True
    """The sidebar sets the others apart."""
    needs_picture: bool = False
    log_density: Callable[[Any, Floats, int], Floats] | None = None
    """Of the method's own model, at some points and a step. The landscape shows it in place of the data's."""
