"""The current method, run again on resampled data."""

from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset, method_call, total_weight
from meanshift_lab.components.views.explore.panels.choose.compute import ladder
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.selection import Stability, mean_shift_stability, stability
from meanshift_lab.core.types import Floats, Ints


@cached_on(*RUN)
def reruns(request: Request) -> Stability:
    prepared, call, labels = dataset(request).prepared, method_call(request), clustering(request).run.labels
    points, weights, progress = prepared.points, prepared.weights, request.progress
    if call.function == "mean_shift":
        return mean_shift_stability(points, labels, weights=weights, progress=progress, **call.options)

    def stay_stoppable(_: float) -> None:
        progress(0.0)

    def by_own_choice(part: Floats, masses: Floats | None) -> Ints:
        return call(part, masses, progress=stay_stoppable).labels

    if "rung" not in call.options:
        return stability(points, labels, by_own_choice, weights=weights, progress=progress)
    chosen = ladder(request.during(0, 0)).tried[call.options["rung"]]

    def at_the_like_rung(part: Floats, masses: Floats | None) -> Ints:
        """A part has a ladder of its own. The like rung is the one whose K is the nearest share of the rows."""
        k = chosen.value * as_weights(masses, len(part)).sum() / total_weight(prepared)
        rungs = call(part, masses, rung=None, progress=stay_stoppable).rungs
        eligible = [position for position, rung in enumerate(rungs) if chosen.is_second_pass or rung.pass_number == 1]
        like = min(reversed(eligible), key=lambda position: abs(rungs[position].k - k))
        return call(part, masses, rung=like, progress=stay_stoppable).labels

    return stability(points, labels, at_the_like_rung, weights=weights, progress=progress)
