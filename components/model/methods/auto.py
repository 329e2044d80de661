"""Auto, which has no parameter."""

from meanshift_lab import core
from meanshift_lab.components.model.methods.record import Call, Method


def _step_note(run: core.Run, step: int) -> str:
    has_merged = run.frame(step - 1).places.shape != run.frame(step).places.shape
    return "joining" if has_merged and run.window(step - 1).statistic == "join" else ""


AUTO = Method(
    "Auto",
    "Points climb to denser neighbours, and basins with no real valley between them are joined.",
    settings=(),
    call=lambda _: Call("auto", {}),
    reason=lambda result, _: result.reason,
    step_note=_step_note,
)
