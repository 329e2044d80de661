"""One run on the rows that it is given: move them until they stop, then name the clusters."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ..kde import KERNELS
from ..numerics import centroids
from ..progress import Meter, Progress, ignore_progress
from ..run import History, Run, Stop, Swarm, Window, assemble, gather, with_groups
from ..types import Floats, Ints
from .merge_modes import MET, find_leaders, has_collapsed
from .rules import KernelRule, NeighbourRule, Rule
from .sinks import Sink
from .stepper import Motion

STEP_LIMIT = 500
LONG_STEP_LIMIT = 2_500
"""Many rows mean narrow windows and short steps. Stopping with the bulk of them on the way would split clusters."""
FAST = "For speed, points that nearly coincide move as one, and kernel sums may be read off a fine grid."


def shrink(swarm: Swarm, *, k: int, tolerance: float, limit: int, progress: Progress = ignore_progress) -> list[Swarm]:
    """The blurring K-median steps after `swarm`, until no coordinate moves more than `tolerance`, or `limit` steps."""
    meter = Meter(progress)
    motion = Motion(swarm, NeighbourRule(Window(k=k, statistic="median", blurring=True), swarm.places, meter), meter)
    swarms: list[Swarm] = []
    while len(swarms) < limit and motion.largest_move > tolerance:
        swarms.append(motion.advance())
    return swarms


@dataclass(frozen=True)
class Task:
    window: Window
    steps: int | None
    sinks: tuple[Sink, ...]
    crystallise: bool


def climb(points: Floats, masses: Floats, task: Task, meter: Meter, gathered: Swarm | None = None) -> Run:
    """Exact when given the `gathered` points, and always for K neighbours. Otherwise, the fast path."""
    window = task.window
    if gathered is None and window.k is not None:
        gathered = gather(points, masses)
    exact = gathered is not None
    start = gathered or Swarm(points, masses, np.arange(len(points)))
    rule: Rule = (
        KernelRule(window, start.places, start.masses, exact, meter)
        if window.k is None
        else NeighbourRule(window, start.places, meter)
    )
    motion = Motion(start, rule, meter, task.sinks, task.crystallise and window.blurring)
    history = History([motion.swarm])
    stop, collapse_step, settled_step = _move(motion, history, rule, task.steps, meter)

    codes, modes = _clusters(motion, rule, meter)
    labels = codes[history.frames[-1].place_of()]
    converged = settled_step is not None or collapse_step is not None
    joined_from = settled_step or (motion.step if stop == "collapsed" else np.inf)
    if _creeps(window):
        joined_from = motion.step if converged else np.inf
    # Approximate places have merged already, and medians meet exactly.
    side = MET * rule.scale if exact and not (window.blurring and window.statistic == "median") else 0.0
    history.frames = with_groups(history.frames, labels, side, rule.origin, joined_from)
    run = assemble(
        points, masses, history, labels=labels, modes=modes, stop=stop, approximation=None if exact else FAST
    )
    if task.crystallise and stop != "collapsed":
        collapse_step = None  # Crystals do not go on to merge.
    return replace(run, converged=converged, collapse_step=collapse_step, windows=(window,))


def _creeps(window: Window) -> bool:
    """Whether collapsed clusters go on attracting each other."""
    return window.blurring and window.kernel is not None and not KERNELS[window.kernel].bounded


def _move(
    motion: Motion, history: History, rule: Rule, steps: int | None, meter: Meter
) -> tuple[Stop, int | None, int | None]:
    """Why the run stopped, where its first phase ended, and the step from which it has been settled."""
    collapse_step = settled_step = None
    recent: deque[Floats] = deque(maxlen=6)
    for _ in range(LONG_STEP_LIMIT if steps is None else steps):
        swarm = motion.advance()
        history.add(swarm)
        settled_step = (settled_step or motion.step) if motion.is_settled else None
        if collapse_step is None and _creeps(rule.window):
            places = swarm.places if swarm.absorbed is None else swarm.places[~swarm.absorbed]
            if not len(places) or has_collapsed(places, rule.scale, meter):
                collapse_step = motion.step
        if steps is not None:
            continue
        if collapse_step or settled_step:
            return "collapsed" if collapse_step else "converged", collapse_step, settled_step
        if motion.step >= STEP_LIMIT and (rule.is_exact or motion.unsettled_share < 0.01 or meter.is_running_out):
            break
        if rule.window.k is not None:
            # Neighbours can trade places for ever, and then no further step would end differently.
            if any(np.array_equal(swarm.places, earlier) for earlier in recent):
                break
            recent.append(swarm.places)
    return "limit" if steps is None else "requested", collapse_step, settled_step


def _clusters(motion: Motion, rule: Rule, meter: Meter) -> tuple[Ints, Floats]:
    """The cluster of each place, and the mode of each cluster."""
    places, masses, states = motion.swarm.places, motion.swarm.masses, motion.states
    leaders = np.arange(len(places))
    loose = np.flatnonzero(states < 0)
    if len(loose) and motion.step:
        radii, support = rule.joining(masses[loose], motion.windows[loose])
        leaders[loose] = loose[find_leaders(places[loose], radii, support, rule.origin, meter)]
    for sink in np.unique(states[states >= 0]):
        leaders[states == sink] = np.argmax(states == sink)
    is_leader = leaders == np.arange(len(places))
    codes = (is_leader.cumsum() - 1)[leaders]
    modes, sinks = places[is_leader], states[is_leader]
    # On fixed data the best supported end point is the mode. Elsewhere the points themselves are the cluster.
    is_mean = (sinks >= 0) | (rule.window.blurring & (np.bincount(codes) > 1))
    if is_mean.any():
        modes[is_mean] = centroids(places, masses, codes)[is_mean]
    return codes, modes
