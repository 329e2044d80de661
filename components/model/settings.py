"""The one settings object behind the controls, the link, the cache keys and the exported script.

A link is the settings as text. It leaves out what is default, first for its sample and then here, and it names
columns by position, so that it tells nothing of an uploaded file.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import Flag, auto
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from meanshift_lab import data
from meanshift_lab.components.model import parsers
from meanshift_lab.components.model.methods import METHODS, SWEEPS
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
from meanshift_lab.components.words import clipped
from meanshift_lab.core import KERNELS
from meanshift_lab.core.demos import TRUE_DENSITIES
from meanshift_lab.data import SAMPLES, SCALINGS
from meanshift_lab.data.drawing import TOOLS

UPLOAD = "upload"
LINK_VERSION = "1"
FIRST_SAMPLE = "two_normals"
VIEWS = {"explore": "Explore", "sharpening": "Over-sharpening", "theory": "Theory"}
PANELS = {
    "trail": "Variance trail",
    "choose": "Choose h or K",
    "clusters": "Clusters",
    "new_rows": "New rows",
    "stability": "Stability",
    "table": "Table",
}
LANDSCAPES = {"off": "None", "field": "Field", "surface": "Surface"}
SCORE_CHOICES = ("entropy", "ch", "silhouette", "groups", "ari", "moved")
"""The charts beside the stage. "moved" adds the moved points' dashed lines to CH and Silhouette."""
OWN_COLUMN = "column"
DENSITIES = {name: density.label for name, density in TRUE_DENSITIES.items()} | {OWN_COLUMN: "Your data"}
EXPERIMENTS = {
    "antidiffusion": "Anti-diffusion",
    "variance": "Variance law",
    "instability": "Instability",
    "supervision": "Supervision",
}


class Stage(Flag):
    """The step of the flow that a setting belongs to. A result depends on its own stage and on those before it."""

    READING = auto()
    GENERATING = auto()
    SCALING = auto()
    EDITING = auto()
    METHOD = auto()
    DISPLAY = auto()

    TABLE = READING | GENERATING
    UNITS = READING | SCALING
    POINTS = TABLE | SCALING | EDITING
    RUN = POINTS | METHOD


class SettingError(ValueError):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.field = name


def setting(stage: Stage, default: Any, label: str, parser: parsers.Parser, *cleared_by: Stage | str) -> Any:
    """A field of `Settings`. A change to any of `cleared_by`, which are stages or settings, restores its default."""
    about = {"stage": stage, "default": default, "label": label, "parser": parser, "cleared_by": cleared_by}
    # A plain default would stay on the class, and answer for a setting that `only` has left out.
    return field(default_factory=lambda: default, metadata=about)


def _stroke(text: str) -> tuple[Any, ...]:
    vertices = max(1, min(text.count("_") // 2, 200))
    return record(one_of(TOOLS), positive, *[finite] * (2 * vertices))(text)


def _scores(text: str) -> tuple[str, ...]:
    return SCORE_CHOICES if text == "all" else list_of(one_of(SCORE_CHOICES), len(SCORE_CHOICES))(text)


def _pinned(text: str) -> "Settings":
    return Settings.parse({name: value for name, value in parse_qsl(text, keep_blank_values=True) if name in RUN})


_column = whole(0, 100_000)
_TREE = (Stage.TABLE, Stage.SCALING, "weights", "fill", "strokes")
"""What gives Auto another tree, in which the numbers of nodes mean something else."""
_axis = word_or(("auto", "pc1", "pc2"), _column)


@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    """None mostly means "chosen from the data"."""

    v: str = setting(Stage.DISPLAY, LINK_VERSION, "link's version", one_of([LINK_VERSION]))
    view: str = setting(Stage.DISPLAY, "explore", "view", one_of(VIEWS))

    sample: str = setting(Stage.READING, FIRST_SAMPLE, "sample", one_of([*SAMPLES, UPLOAD]))
    size: int | None = setting(Stage.GENERATING, None, "number of rows", whole(10, data.MAX_ROWS), "sample")
    seed: int | None = setting(Stage.GENERATING, None, "seed", whole(0, 2**32 - 1), "sample")
    sheet: int | None = setting(Stage.READING, None, "sheet", optional(whole(0, 10_000)), "sample")
    encoding: str | None = setting(Stage.READING, None, "encoding", optional(one_of(data.ENCODINGS)), "sample")
    separator: str | None = setting(Stage.READING, None, "separator", optional(str), "sample")
    decimal: str | None = setting(Stage.READING, None, "decimal mark", optional(str), "sample")
    header: bool | None = setting(Stage.READING, None, "header", optional(flag), "sample", "sheet")

    columns: tuple[int, ...] | None = setting(
        Stage.SCALING, None, "list of columns", list_of(_column, data.MAX_COLUMNS), Stage.READING
    )
    scaling: str = setting(Stage.SCALING, "auto", "scaling", one_of(SCALINGS), Stage.READING)
    log: bool = setting(Stage.SCALING, False, "log transform", flag, Stage.READING)
    fill: bool = setting(Stage.EDITING, False, "choice of filling gaps", flag, Stage.READING)
    weights: int | None = setting(Stage.EDITING, None, "column of weights", optional(_column), Stage.READING)
    labels: int | str = setting(
        Stage.EDITING, "auto", "column of known labels", word_or(("auto", "none"), _column), Stage.READING
    )
    strokes: tuple[tuple[Any, ...], ...] = setting(Stage.EDITING, (), "drawing", list_of(_stroke, 100), Stage.UNITS)

    method: str = setting(Stage.METHOD, "auto", "method", one_of(METHODS), "sample")
    kernel: str = setting(Stage.METHOD, "gaussian", "kernel", one_of(KERNELS), "sample")
    bandwidth: float | None = setting(Stage.METHOD, None, "bandwidth", optional(positive, "auto"), Stage.UNITS)
    k: int | None = setting(Stage.METHOD, None, "number of neighbours", optional(whole(1), "auto"), Stage.READING)
    statistic: str = setting(Stage.METHOD, "mean", "centre", one_of(["mean", "median"]), "sample")
    blurring: bool = setting(Stage.METHOD, False, "choice of moving data", flag, "sample")
    index: str = setting(Stage.METHOD, "silhouette", "score", one_of(["silhouette", "ch"]), "sample")
    rung: int | None = setting(Stage.METHOD, None, "rung", optional(whole(0, 10_000)), Stage.POINTS, "method", "index")
    clusters: int | None = setting(Stage.METHOD, None, "number of clusters", optional(whole(1)), *_TREE)
    splits: tuple[int, ...] = setting(Stage.METHOD, (), "list of splits", list_of(whole(), 100), *_TREE, "clusters")
    joins: tuple[tuple[int, int], ...] = setting(
        Stage.METHOD, (), "list of joins", list_of(record(whole(), whole()), 100), *_TREE, "clusters"
    )
    radius: float | None = setting(Stage.METHOD, None, "cut-off radius", optional(positive), Stage.UNITS)
    steps: int | None = setting(Stage.METHOD, None, "number of steps", optional(whole(1, 500)), "sample")
    sinks: tuple[tuple[float, ...], ...] = setting(
        Stage.METHOD, (), "sinks", list_of(record(finite, finite, positive), 20), Stage.UNITS
    )
    crystallise: bool = setting(Stage.METHOD, False, "crystallisation", flag, "sample")
    centres: int | None = setting(
        Stage.METHOD, None, "number of centres", optional(whole(1, 50), "auto"), Stage.READING
    )
    start: int | None = setting(Stage.METHOD, None, "random start", optional(whole(0, 2**32 - 1)), "sample")
    colour_bandwidth: float = setting(Stage.METHOD, 12.0, "colour bandwidth", positive, "sample")
    spatial_bandwidth: float | None = setting(Stage.METHOD, None, "spatial bandwidth", optional(positive), "sample")
    afresh: bool = setting(Stage.METHOD, False, "choice of setting a project's labels aside", flag, "sample")

    x: int | str = setting(Stage.DISPLAY, "auto", "horizontal axis", _axis, Stage.UNITS)
    y: int | str = setting(Stage.DISPLAY, "auto", "vertical axis", _axis, Stage.UNITS)
    colour: int | str = setting(Stage.DISPLAY, "cluster", "colour", word_or(["cluster"], _column), Stage.READING)
    trails: bool = setting(Stage.DISPLAY, True, "choice of trails", flag)
    contours: bool = setting(Stage.DISPLAY, False, "choice of contours", flag)
    landscape: str | None = setting(Stage.DISPLAY, None, "landscape", one_of(LANDSCAPES))
    basins: bool = setting(Stage.DISPLAY, False, "choice of basins", flag)
    arrows: bool = setting(Stage.DISPLAY, False, "choice of arrows", flag)
    turn: float = setting(Stage.DISPLAY, -20.0, "surface's turn", finite)
    tilt: float = setting(Stage.DISPLAY, 40.0, "surface's tilt", finite)
    ellipses: bool = setting(Stage.DISPLAY, False, "choice of ellipses", flag)
    tool: str = setting(Stage.DISPLAY, "move", "tool", one_of(["move", "sink", *TOOLS]), Stage.UNITS, "view")
    scores: tuple[str, ...] = setting(Stage.DISPLAY, SCORE_CHOICES[:3], "list of scores", _scores, "lesson", "sample")
    pinned: "Settings | None" = setting(Stage.DISPLAY, None, "pinned run", optional(_pinned))
    step: int | None = setting(Stage.DISPLAY, None, "step", whole(0, 100_000), Stage.RUN, "view", "experiment")
    point: int | None = setting(Stage.DISPLAY, None, "followed point", optional(whole()), Stage.POINTS, "probe")
    probe: tuple[float, ...] | None = setting(
        Stage.DISPLAY, None, "probe", optional(record(finite, finite)), Stage.UNITS, "point"
    )

    panel: str = setting(Stage.DISPLAY, "trail", "panel", one_of(PANELS))
    cluster: int | None = setting(Stage.DISPLAY, None, "cluster", optional(whole()), Stage.RUN, "point")
    branch: int = setting(Stage.DISPLAY, 0, "cluster to split or join", whole(), Stage.RUN)
    pair: tuple[int, ...] | None = setting(Stage.DISPLAY, None, "pair of clusters", record(whole(), whole()), Stage.RUN)
    outcome: int | None = setting(Stage.DISPLAY, None, "outcome", _column, Stage.READING)
    listed: int = setting(Stage.DISPLAY, 0, "cluster to list", whole(), Stage.RUN)
    confidence: bool = setting(Stage.DISPLAY, False, "choice of exporting confidence", flag)
    names: str = setting(Stage.DISPLAY, "", "clusters' names", str, "sample")
    other: str = setting(Stage.DISPLAY, "", "file of new rows", str, "sample")
    other_sheet: int | None = setting(Stage.DISPLAY, None, "sheet of new rows", whole(0, 10_000), "sample", "other")
    sweep: str = setting(Stage.DISPLAY, "auto", "range to try", one_of(["auto", *SWEEPS]), "sample")

    density: str | None = setting(Stage.DISPLAY, None, "density to estimate", one_of(DENSITIES), "sample")
    n: int = setting(Stage.DISPLAY, 400, "sample size", whole(10, 5000))
    column: int | None = setting(Stage.DISPLAY, None, "column to sharpen", _column, Stage.READING, "weights")
    h: float | None = setting(
        Stage.DISPLAY, None, "bandwidth", optional(positive, "auto"), Stage.READING, "density", "column"
    )

    experiment: str = setting(Stage.DISPLAY, "antidiffusion", "experiment", one_of(EXPERIMENTS))
    a: float | None = setting(Stage.DISPLAY, None, "bandwidth a", positive, "experiment")
    frequency: int = setting(Stage.DISPLAY, 12, "ripple's frequency", whole(6, 32))
    rate: float = setting(Stage.DISPLAY, -0.03, "rate", finite)
    place: float = setting(Stage.DISPLAY, 0.0, "position", finite)

    lesson: str = setting(Stage.DISPLAY, "", "lesson", str, "sample")
    stop: int = setting(Stage.DISPLAY, 1, "lesson's stop", whole(1), "sample", "lesson")
    hide_answer: bool = setting(Stage.DISPLAY, False, "choice of hiding the answer", flag, Stage.RUN, "lesson", "view")
    play: str = setting(Stage.DISPLAY, "", "thing to play", one_of(["", "run", "window"]), Stage.RUN, "lesson", "view")
    present: bool = setting(Stage.DISPLAY, False, "presenting", flag)
    export: str = setting(Stage.DISPLAY, "", "export", str)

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

    def only(self, names: Iterable[str]) -> "Settings":
        """Just these settings. Reading any other raises, so a cached result cannot depend on what its key lacks."""
        return _holding({name: getattr(self, name) for name in names})

    def changed(self, **values: Any) -> "Settings":
        return _holding(vars(self) | values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(frozenset(vars(self).items()))

    def __repr__(self) -> str:
        return f"Settings({sorted(vars(self).items())})"

    if not TYPE_CHECKING:  # mypy should still catch a misspelt setting

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(f"The setting {name!r} was not declared. Add it to the fields of this feed or stage.")

    def texts(self, names: tuple[str, ...]) -> dict[str, str]:
        """What the controls show, for the settings that have a value."""
        return {name: as_text(value) for name in names if (value := getattr(self, name)) is not None}

    def unlike(self, other: "Settings", names: tuple[str, ...]) -> list[str]:
        """These settings in words, where they differ from the other's."""
        specs = [spec for spec in fields(self) if spec.name in names]
        return [
            f"{spec.metadata['label']} {_in_words(value)}"
            for spec in specs
            if (value := getattr(self, spec.name)) != getattr(other, spec.name)
        ]

    def query(self, names: tuple[str, ...]) -> dict[str, str]:
        """Text that `parse` turns back into these settings."""
        implied = Settings.parse({"sample": self.sample}).texts(names)
        texts = self.texts(names)
        query = {name: text for name, text in texts.items() if name == "sample" or text != implied.get(name)}
        # The sample's own bandwidth and K depend on other settings, so they are always spelled out.
        return query | {name: texts.get(name, "auto") for name in ("bandwidth", "k") if name in names}


def names_in(stages: Stage) -> tuple[str, ...]:
    return tuple(spec.name for spec in fields(Settings) if spec.metadata["stage"] in stages)


READING, TABLE, UNITS, POINTS, RUN = map(names_in, (Stage.READING, Stage.TABLE, Stage.UNITS, Stage.POINTS, Stage.RUN))
AXES = ("x", "y")
COLUMN_SETTINGS = ("columns", "weights", "labels", *AXES, "colour", "outcome", "column")
"""Those that give columns by position."""
PRIVATE = ("names", "other", "other_sheet")
"""No link holds these: names tell of a file's contents, and `other` is an upload's secret id. The tab keeps them."""


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return clipped(as_text(value), 16) or "as default"


def _holding(values: Mapping[str, Any]) -> Settings:
    settings = object.__new__(Settings)
    vars(settings).update(values)
    return settings


def _preset(values: Mapping[str, Any]) -> dict[str, Any]:
    """The sample's own method, less the parts that do not fit what the user has changed."""
    sample = SAMPLES.get(values.get("sample", FIRST_SAMPLE))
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

    def entry(default: Any, cleared_by: tuple[Stage | str, ...], **_: Any) -> dict[str, Any]:
        names = [name for cause in cleared_by for name in (names_in(cause) if isinstance(cause, Stage) else [cause])]
        return {"default": as_text(default), "clearedBy": names}

    return {spec.name: entry(**spec.metadata) | {"isPrivate": spec.name in PRIVATE} for spec in fields(Settings)}
