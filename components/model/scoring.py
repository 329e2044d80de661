"""The steps that the timeline holds, and the scores at each."""

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model.points import MOST_SHOWN, Known, known_labels, labels_in
from meanshift_lab.components.model.request import Request, cached_on
from meanshift_lab.components.model.run import clustering
from meanshift_lab.components.model.settings import RUN, TABLE
from meanshift_lab.core.scores import StepScores
from meanshift_lab.core.types import Ints

MOST_FRAMES = 60
MOST_SHOWN_POSITIONS = 3_000_000
SCORED = (*RUN, "pinned", "scores")


def pinned_request(request: Request) -> Request | None:
    return None if request.settings.pinned is None else request.under(request.settings.pinned)


@cached_on(*RUN, "pinned")
def timeline_steps(request: Request) -> Ints:
    """The steps that the timeline holds: every early one, thinning out later, and each that is marked."""
    runs = [clustering(each).run for each in (request, pinned_request(request)) if each]
    last = max(run.n_steps for run in runs)
    most = min(MOST_FRAMES, MOST_SHOWN_POSITIONS // min(MOST_SHOWN, max(len(run.points) for run in runs)))
    if last <= most:
        return np.arange(last + 1)
    marked = [step for run in runs for step in (run.n_steps, run.answer_step, run.collapse_step) if step]
    early = most // 2
    return np.unique(
        np.concatenate([np.arange(early), np.geomspace(early, last, most - early).round(), marked])
    ).astype(np.intp)


def _names(request: Request, choices: tuple[str, ...]) -> list[str]:
    """The library's names for the chosen scores. The count of groups is cheap, and explains the gaps in the others."""
    with_moved = "moved" in choices and clustering(request).method.is_mean_shift
    dashed = [f"{name}_moved" for name in ("ch", "silhouette") if name in choices and with_moved]
    return ["groups", *(name for name in choices if name != "moved"), *dashed]


def _score(request: Request, steps: Ints, known: Known | None, choices: tuple[str, ...]) -> StepScores:
    run = clustering(request).run
    codes = known.codes if known else None
    return core.score_steps(
        run, steps=steps[steps <= run.n_steps], known=codes, names=_names(request, choices), progress=request.progress
    )


@cached_on(*SCORED)
def scores(request: Request) -> StepScores:
    return _score(request, timeline_steps(request), known_labels(request), request.settings.scores)


@cached_on(*SCORED)
def pinned_scores(request: Request) -> StepScores | None:
    pinned = request.settings.pinned
    if pinned is None:
        return None
    other = request.under(pinned)
    has_same_table = pinned.only(TABLE) == request.settings.only(TABLE)
    known = labels_in(other, request.settings.labels) if has_same_table else known_labels(other)
    return _score(other, timeline_steps(request), known, request.settings.scores)
