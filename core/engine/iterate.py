"""One run on the rows that it is given: move them until they stop, then name the clusters."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ..kde import KERNELS
from ..numerics import centroids
from ..progress import Progress, Work, ignore_progress
from ..run import History, Run, StepState, Stop, Window, assemble, with_groups
from ..types import Floats, Ints
from .joining import Replay
from .merge_modes import MET, find_leaders, has_collapsed
from .rules import LONG_STEP_LIMIT, STEP_LIMIT, NeighbourRule
from .sinks import Sink
from .stepper import Stepper


def shrink(
    state: StepState, *, k: int, tolerance: float, limit: int, progress: Progress = ignore_progress
) -> list[StepState]:
    """The blurring K-median steps after `state`, until no coordinate moves more than `tolerance`, or `limit` steps."""
    work = Work(progress)
    stepper = Stepper(state, NeighbourRule(Window(k=k, statistic="median", blurring=True), state.places, work), work)
    states: list[StepState] = []
    while len(states) < limit and stepper.largest_move > tolerance:
        states.append(stepper.advance())
    return states


@dataclass(frozen=True)
class Task:
    window: Window
    steps: int | None
    sinks: tuple[Sink, ...]
    crystallise: bool


def run_to_convergence(
    points: Floats,
    masses: Floats,
    task: Task,
    stepper: Stepper | Replay,
    work: Work,
    approximation: str | None = None,
) -> Run:
    window, rule, exact = task.window, stepper.rule, approximation is None
    history = History([stepper.state])
    stop, collapse_step, settled_step = _move(stepper, history, task.steps, work)

    codes, modes = _clusters(stepper, work)
    labels = codes[history.frames[-1].place_of()]
    converged = settled_step is not None or collapse_step is not None
    joined_from = stepper.step if _creeps(window) else settled_step or stepper.step
    # Approximate places have merged already, and medians meet exactly.
    side = MET * rule.scale if exact and not (window.blurring and window.statistic == "median") else 0.0
    history.frames = with_groups(history.frames, labels, side, rule.origin, joined_from)
    run = assemble(points, masses, history, labels=labels, modes=modes, stop=stop, approximation=approximation)
    if task.crystallise and stop != "collapsed":
        collapse_step = None  # Crystallised clusters are frozen, so they never merge later.
    return replace(run, converged=converged, collapse_step=collapse_step, windows=(window,))


def _creeps(window: Window) -> bool:
    """Whether collapsed clusters go on attracting each other."""
    return window.blurring and window.kernel is not None and not KERNELS[window.kernel].bounded


def _move(
    stepper: Stepper | Replay, history: History, steps: int | None, work: Work
) -> tuple[Stop, int | None, int | None]:
    """Why the run stopped, where its first phase ended, and the step from which it has been settled."""
    rule, collapse_step, settled_step = stepper.rule, None, None
    recent: deque[Floats] = deque(maxlen=6)
    for _ in range(LONG_STEP_LIMIT if steps is None else steps):
        state = stepper.advance()
        history.add(state)
        settled_step = (settled_step or stepper.step) if stepper.is_settled else None
        if collapse_step is None and _creeps(rule.window):
            places = state.places if state.absorbed is None else state.places[~state.absorbed]
            if not len(places) or has_collapsed(places, rule.scale, work):
                collapse_step = stepper.step
        if steps is not None:
            continue
        if collapse_step or settled_step:
            return "collapsed" if collapse_step else "converged", collapse_step, settled_step
        if stepper.step >= STEP_LIMIT and not stepper.is_worth_going_on:
            break
        if rule.window.k is not None:
            # Neighbours can trade places for ever, and then no further step would end differently.
            if any(np.array_equal(state.places, earlier) for earlier in recent):
                return "cycle", collapse_step, settled_step
            recent.append(state.places)
    return "limit" if steps is None else "requested", collapse_step, settled_step


def _clusters(stepper: Stepper | Replay, work: Work) -> tuple[Ints, Floats]:
    """The cluster of each place, and the mode of each cluster."""
    rule, places, masses, status = stepper.rule, stepper.state.places, stepper.state.masses, stepper.status
    leaders = np.arange(len(places))
    loose = np.flatnonzero(status < 0)
    if len(loose) and stepper.step:
        radii, support = rule.joining(masses[loose], stepper.windows[loose])
        leaders[loose] = loose[find_leaders(places[loose], radii, support, rule.origin, work)]
    for sink in np.unique(status[status >= 0]):
        leaders[status == sink] = np.argmax(status == sink)
    is_leader = leaders == np.arange(len(places))
    codes = (is_leader.cumsum() - 1)[leaders]
    modes, sinks = places[is_leader], status[is_leader]
    # On fixed data the best supported end point is the mode. Elsewhere the points themselves are the cluster.
    is_mean = (sinks >= 0) | (rule.window.blurring & (np.bincount(codes) > 1))
    if is_mean.any():
        modes[is_mean] = centroids(places, masses, codes)[is_mean]
    return codes, modes
