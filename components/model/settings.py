"""The one settings object behind the controls, the link, the cache keys and the exported script.

A link is the settings as text. It leaves out what is default, first for its sample and then here, and it names
columns by position, so that it tells nothing of an uploaded file.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any
from urllib.parse import parse_qsl

from meanshift_lab import data
from meanshift_lab.components.model import parsers
from meanshift_lab.components.model.parsers import (
    as_text,
    finite,
    flag,
    list_of,
    one_of,
    optional,
    positive,
    record,
    whole,
    word_or,
)
from meanshift_lab.core import KERNELS
from meanshift_lab.core.demos import TRUE_DENSITIES
from meanshift_lab.data import SAMPLES, SCALINGS
from meanshift_lab.data.drawing import TOOLS

UPLOAD = "upload"
LINK_VERSION = "1"
METHODS = {"auto": "Auto", "kernel": "Kernel", "neighbours": "K nearest", "clues": "CLUES"}
VIEWS = {"explore": "Explore", "sharpening": "Over-sharpening", "theory": "Theory"}
PANELS = {
    "trail": "Variance trail",
    "choose": "Choose h or K",
    "clusters": "Clusters",
    "stability": "Stability",
    "table": "Table",
}
OWN_COLUMN = "column"
DENSITIES = {name: density.label for name, density in TRUE_DENSITIES.items()} | {OWN_COLUMN: "Your data"}
EXPERIMENTS = {
    "antidiffusion": "Anti-diffusion",
    "variance": "Variance law",
    "instability": "Instability",
    "supervision": "Supervision",
}

# A setting belongs to one stage of the flow, and a change there clears what no longer fits further down.
READING = ("sample", "sheet", "separator", "decimal", "header")
UNITS = (*READING, "columns", "scaling", "log")
TABLE = (*READING, "size", "seed")
POINTS = (*TABLE, "columns", "scaling", "log", "weights", "strokes")
METHOD = (
    "method",
    "kernel",
    "bandwidth",
    "k",
    "statistic",
    "blurring",
    "index",
    "rung",
    "radius",
    "steps",
    "sinks",
    "crystallise",
)
RUN = (*POINTS, *METHOD)
AXES = ("x", "y")


class SettingError(ValueError):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.field = name


def setting(default: Any, label: str, parser: parsers.Parser, cleared_by: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"label": label, "parser": parser, "cleared_by": cleared_by})


def _stroke(text: str) -> tuple[Any, ...]:
    vertices = max(1, min(text.count("_") // 2, 200))
    return record(one_of(TOOLS), positive, *[finite] * (2 * vertices))(text)


def _pinned(text: str) -> "Settings":
    query = {name: value for name, value in parse_qsl(text, keep_blank_values=True) if name != "pinned"}
    return Settings.parse(query).only(RUN)


_column = whole(0, 100_000)
_axis = word_or(("auto", "pc1", "pc2"), _column)
_SAMPLE = ("sample",)


@dataclass(frozen=True)
class Settings:
    """None mostly means "chosen from the data"."""

    v: str = setting(LINK_VERSION, "link's version", one_of([LINK_VERSION]))
    view: str = setting("explore", "view", one_of(VIEWS))

    sample: str = setting("two_normals", "sample", one_of([*SAMPLES, UPLOAD]))
    size: int | None = setting(None, "number of rows", whole(10), _SAMPLE)
    seed: int | None = setting(None, "seed", whole(0, 2**32 - 1), _SAMPLE)
    sheet: int | None = setting(None, "sheet", optional(whole(0, 10_000)), _SAMPLE)
    separator: str | None = setting(None, "separator", optional(str), _SAMPLE)
    decimal: str | None = setting(None, "decimal mark", optional(str), _SAMPLE)
    header: bool | None = setting(None, "header", optional(flag), ("sample", "sheet"))

    columns: tuple[int, ...] | None = setting(
        None, "list of columns", list_of(_column, data.MAX_CLUSTERED_COLUMNS), READING
    )
    scaling: str = setting("auto", "scaling", one_of(SCALINGS), READING)
    log: bool = setting(False, "log transform", flag, READING)
    weights: int | None = setting(None, "column of weights", optional(_column), READING)
    labels: int | str = setting("auto", "column of known labels", word_or(("auto", "none"), _column), READING)
    strokes: tuple[tuple[Any, ...], ...] = setting((), "drawing", list_of(_stroke, 100), UNITS)

    method: str = setting("auto", "method", one_of(METHODS), _SAMPLE)
    kernel: str = setting("gaussian", "kernel", one_of(KERNELS), _SAMPLE)
    bandwidth: float | None = setting(None, "bandwidth", optional(positive, "auto"), UNITS)
    k: int | None = setting(None, "number of neighbours", optional(whole(1, 10**15), "auto"), (*READING, "size"))
    statistic: str = setting("mean", "centre", one_of(["mean", "median"]), _SAMPLE)
    blurring: bool = setting(False, "choice of moving data", flag, _SAMPLE)
    index: str = setting("silhouette", "score", one_of(["silhouette", "ch"]), _SAMPLE)
    rung: int | None = setting(None, "rung", optional(whole(0, 10_000)), (*POINTS, "method", "index"))
    radius: float | None = setting(None, "cut-off radius", optional(positive), UNITS)
    steps: int | None = setting(None, "number of steps", optional(whole(1, 500)), _SAMPLE)
    sinks: tuple[tuple[float, ...], ...] = setting((), "sinks", list_of(record(finite, finite, positive), 20), UNITS)
    crystallise: bool = setting(False, "crystallisation", flag, _SAMPLE)

    x: int | str = setting("auto", "horizontal axis", _axis, UNITS)
    y: int | str = setting("auto", "vertical axis", _axis, UNITS)
    colour: int | str = setting("cluster", "colour", word_or(["cluster"], _column), READING)
    trails: bool = setting(True, "choice of trails", flag)
    contours: bool = setting(False, "choice of contours", flag)
    ellipses: bool = setting(False, "choice of ellipses", flag)
    tool: str = setting("move", "tool", one_of(["move", "sink", *TOOLS]), (*UNITS, "view"))
    pinned: "Settings | None" = setting(None, "pinned run", optional(_pinned))
    step: int | None = setting(None, "step", whole(0, 100_000), (*RUN, "view", "experiment"))
    point: int | None = setting(None, "followed point", optional(whole()), POINTS)

    panel: str = setting("trail", "panel", one_of(PANELS))
    cluster: int | None = setting(None, "cluster", optional(whole()), (*RUN, "point"))
    pair: tuple[int, ...] | None = setting(None, "pair of clusters", record(whole(), whole()), RUN)
    outcome: int | None = setting(None, "outcome", _column, READING)
    sweep: str = setting("auto", "range to try", one_of(["auto", "kernel", "neighbours", "clues"]), _SAMPLE)

    density: str | None = setting(None, "density to estimate", one_of(DENSITIES), _SAMPLE)
    n: int = setting(400, "sample size", whole(10, 5000))
    column: int | None = setting(None, "column to sharpen", _column, (*READING, "weights"))
    h: float | None = setting(None, "bandwidth", optional(positive, "auto"), (*READING, "density", "column"))

    experiment: str = setting("antidiffusion", "experiment", one_of(EXPERIMENTS))
    a: float | None = setting(None, "bandwidth a", positive, ("experiment",))
    frequency: int = setting(12, "ripple's frequency", whole(6, 32))
    rate: float = setting(-0.03, "rate", finite)
    place: float = setting(0.0, "position", finite)

    lesson: str = setting("", "lesson", str, _SAMPLE)
    stop: int = setting(1, "lesson's stop", whole(1, 9), ("sample", "lesson"))
    present: bool = setting(False, "presenting", flag)
    export: str = setting("", "export", str)

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> "Settings":
        """Unknown names are ignored: other sites add their own to links."""
        values = {}
        for spec in fields(cls):
            if spec.name in query:
                try:
                    values[spec.name] = spec.metadata["parser"](str(query[spec.name]))
                except SettingError as error:
                    raise SettingError(spec.name, f"In the {spec.metadata['label']}: {error}") from None
                except ValueError as error:
                    raise SettingError(spec.name, f"The {spec.metadata['label']} {error}.") from None
        return cls(**_preset(values) | values)

    def only(self, names: tuple[str, ...]) -> "Settings":
        return Settings(**{name: getattr(self, name) for name in names})

    def texts(self, names: tuple[str, ...]) -> dict[str, str]:
        """What the controls show, for the settings that have a value."""
        return {name: as_text(value) for name in names if (value := getattr(self, name)) is not None}

    def query(self, names: tuple[str, ...]) -> dict[str, str]:
        """Text that `parse` turns back into these settings."""
        implied = Settings.parse({"sample": self.sample}).texts(names)
        texts = self.texts(names)
        query = {name: text for name, text in texts.items() if name == "sample" or text != implied.get(name)}
        # The sample's own bandwidth and K depend on other settings, so they are always spelled out.
        return query | {name: texts.get(name, "auto") for name in ("bandwidth", "k") if name in names}


def _preset(values: Mapping[str, Any]) -> dict[str, Any]:
    """The sample's own method, less the parts that do not fit what the user has changed."""
    sample = SAMPLES.get(values.get("sample", Settings.sample))
    if sample is None:
        return {}
    preset: dict[str, Any] = {"scaling": sample.scaling, **sample.method}
    own_units = {"columns": None, "log": False, "scaling": sample.scaling, "kernel": preset.get("kernel", "gaussian")}
    if any(values.get(name, value) != value for name, value in own_units.items()):
        preset.pop("bandwidth", None)
    if "k" in preset and sample.size and "size" in values:
        preset["k"] = max(1, round(preset["k"] * values["size"] / sample.size))
    return preset


def schema() -> dict[str, Any]:
    """What the browser needs to know of each setting."""
    return {
        spec.name: {"default": as_text(spec.default), "clearedBy": spec.metadata["cleared_by"]}
        for spec in fields(Settings)
    }
