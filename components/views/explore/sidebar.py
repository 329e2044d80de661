"""The controls for the data and the method."""

from typing import Any

from dash import html

from meanshift_lab import core, data
from meanshift_lab.components.model import (
    EXTRAS,
    METHODS,
    POINTS,
    TABLE,
    UPLOAD,
    Request,
    as_text,
    cached_on,
    clustering,
    column_choices,
    column_position,
    dataset,
    known_labels,
    method_settings,
    methods_with,
    suggested_bandwidth,
    table,
    total_weight,
)
from meanshift_lab.components.ui import (
    FACTS,
    Feed,
    action,
    attributes,
    checkbox,
    hint,
    labelled,
    main_control,
    options,
    segments,
    select,
    sets,
    slider,
    typed,
    when,
)
from meanshift_lab.components.views.explore import steering
from meanshift_lab.components.words import count, sentences

SAMPLE_TITLES = {name: sample.title for name, sample in data.SAMPLES.items()}
SCALINGS = {
    "none": "None",
    "standard": "Standard",
    "robust": "Robust",
    "rows": "Each row (correlation)",
    "sphere": "Sphered (full covariance)",
    "globe": "On the globe (km)",
}
USUAL_METHODS = ["auto", "kernel", "neighbours"]
FIRST_SPATIAL_BANDWIDTH = 12
BANDWIDTH_REACH = 12
"""The slider spans this factor either side of the bandwidth that the data suggest."""


def facts(request: Request) -> dict[str, str]:
    """The values in effect for the settings that were left to the sample or the data."""
    settings, source, known = request.settings, dataset(request), known_labels(request)
    prepared, sample = source.prepared, data.SAMPLES.get(settings.sample)
    used = vars(method_settings(request))
    suggested = suggested_bandwidth(request) if "bandwidth" in used else 1.0
    values = {
        "size": settings.size or (sample.size if sample else None),
        "columns": tuple(column_position(source.frame, name) for name in prepared.columns),
        "dimensions": len(prepared.axes) if len(prepared.axes) < 3 else "many",
        "scaling": prepared.scaling,
        "labels": known.column if known else "none",
        "has_gaps": bool(prepared.left_out or prepared.filled.any()),
        "has_outliers": bool(clustering(request).outliers.any()),
        "has_labels": known is not None,
        "generated": bool(sample and sample.size),
        "bounded": core.KERNELS[settings.kernel].bounded,
        "bandwidth": settings.bandwidth or suggested,
        "bandwidth_low": suggested / BANDWIDTH_REACH,
        "bandwidth_high": suggested * BANDWIDTH_REACH,
        "k": used.get("k", settings.k),
        "k_high": max(2, int(total_weight(prepared)) - 1),
        "centres": used.get("centres", settings.centres),
        "is_picture": source.picture is not None,
        "file_stem": data.safe_file_name(table(request).name, ""),
    }
    return settings.texts(("method", "kernel", "statistic", "blurring", "colour_bandwidth")) | {
        name: as_text(value) for name, value in values.items()
    }


def render(request: Request) -> dict[str, Any]:
    loaded, prepared = table(request), dataset(request).prepared
    sample, file_name = data.SAMPLES.get(request.settings.sample), request.lab.upload_name(request.upload_id)
    numeric, every = column_choices(request, numbers_only=True), column_choices(request)
    principal = {"pc1": "Principal axis 1", "pc2": "Principal axis 2"} if len(prepared.axes) > 1 else {}
    axes = options({"auto": "Automatic"} | principal | numeric)
    set_aside = (request.settings.weights, request.settings.labels)
    about = [sample.description, sample.credit] if sample else []
    n_numeric = sum(column.kind == "number" for column in loaded.columns)
    used = (
        f"{len(prepared.columns):,} of {n_numeric:,} numeric columns"
        if len(prepared.columns) < n_numeric
        else count(n_numeric, "column")
    )
    size = loaded.report.summary if dataset(request).picture else f"{count(len(prepared.points), 'row')} in {used}."
    remarks = None if sample else html.A("See how the file was read.", href="#panels", **sets(panel="table"))
    sources = options(({UPLOAD: file_name} if file_name else {}) | SAMPLE_TITLES)
    return {
        "sample-select.children": sources,
        "source-select.children": sources,
        "data-note.children": [sentences(*about, size, *prepared.notes, ""), " ", remarks],
        "column-list.children": [
            checkbox("columns", name, str(position)) for position, name in numeric.items() if position not in set_aside
        ],
        "weights-select.children": options({"": "None"} | numeric),
        "labels-select.children": options({"none": "None"} | every),
        "colour-select.children": options({"cluster": "Cluster"} | every),
        "sheet-select.children": options(dict(enumerate(loaded.report.sheets))),
        "x-select.children": axes,
        "y-select.children": axes,
        FACTS: _sheet_facts(loaded.report)
        | {"has_apostrophes": as_text(_needs_apostrophes(request)), "is_text": as_text(bool(loaded.report.encoding))},
    }


@cached_on(*TABLE)
def _needs_apostrophes(request: Request) -> bool:
    return data.needs_apostrophes(table(request))


def _sheet_facts(report: data.Report) -> dict[str, str]:
    if len(report.sheets) < 2:
        return {}
    return {"has_sheets": "1", "sheet": str(report.sheets.index(report.sheet or ""))}


_SELECTS = ("sample", "source", "weights", "labels", "colour", "sheet", "x", "y")
FEED = Feed(
    "data",
    POINTS,
    ("data-note.children", "column-list.children", *(f"{name}-select.children" for name in _SELECTS)),
    render,
)


def layout() -> html.Aside:
    return html.Aside(
        [_data_controls(), _method_controls()], className="sidebar", **attributes(aria_label="Data and method")
    )


def shortcuts() -> html.Div:
    """The source and the method again, under the picture, for a phone, where the sidebar is a long way down."""
    methods = [
        html.Option(method.label, value=name, **(when(is_picture="1") if method.needs_picture else {}))
        for name, method in METHODS.items()
    ]
    choices = [
        labelled("Data", html.Select(options(SAMPLE_TITLES), name="sample", id="source-select")),
        labelled("Method", html.Select(methods, name="method")),
    ]
    return html.Div(choices, id="shortcuts", className="needs-server", **when(lesson=""))


def _data_controls() -> html.Div:
    preparing = [
        html.Summary("Columns and scaling"),
        html.Div(
            id="column-list", className="column-list", role="group", **attributes(aria_label="Columns to cluster")
        ),
        select("scaling", "Scaling", SCALINGS),
        checkbox("log", "Take logarithms first"),
        select("labels", "Known labels"),
        select("weights", "Row weights"),
    ]
    return FEED.layout(
        html.H2("Data"),
        select("sample", "Source", SAMPLE_TITLES),
        select("sheet", "Sheet", **when(has_sheets="1")),
        typed(
            "size",
            "Rows",
            action("New draw", "new-draw", title="Another random sample of the same kind"),
            **when(generated="1"),
        ),
        action([html.B("Choose a file"), ", drop or paste"], "pick-file", className="drop"),
        hint(None, id="data-note", **when(hide_answer="0")),
        checkbox("fill", "Fill gaps with the median", **when(has_gaps="1")),
        html.Details(preparing, id="preparing"),
        class_name="group",
    )


def _method_controls() -> html.Div:
    def used(field: str, **more: str) -> dict[str, Any]:
        return when(method=methods_with(field), **more)

    def suggest(field: str) -> html.Button:
        return html.Button("Suggest", title="Choose it from the data", **sets(**{field: "auto"}))

    kernels = [
        hint(
            f"The kernel weights neighbours by distance, and h is {kernel.meaning}, in the clustered units.",
            **when(kernel=name),
        )
        for name, kernel in core.KERNELS.items()
    ]
    more = [
        html.Summary("More"),
        typed("radius", "Cut-off radius", placeholder="none", **used("radius", bounded="0")),
        hint("Neighbours beyond it get no weight.", **used("radius", bounded="0")),
        typed("steps", "Exact steps", placeholder="until done", **used("steps")),
        hint("Set the steps to run on past convergence.", **used("steps")),
        typed("sinks", "Sinks", placeholder="x y radius", keypad="text", **used("sinks", dimensions="2")),
        html.Button("Place a sink", id="sinks", **sets(tool="sink"), **used("sinks", picture="plane", tool="move")),
        hint("A sink is a ball that absorbs the points that enter it.", **used("sinks", dimensions="2")),
        checkbox("crystallise", "Crystallise collapsed clusters", **used("crystallise", blurring="1")),
        hint("That freezes each one, so that it cannot merge with another.", **used("crystallise", blurring="1")),
    ]
    return html.Div(
        [
            html.H2("Method"),
            *_method_buttons(),
            *(hint(method.description, **when(method=name)) for name, method in METHODS.items()),
            steering.layout(),
            select("index", "Judge by", {"silhouette": "Silhouette", "ch": "CH"}, **used("index")),
            html.Button("Back to the best rung", **sets(rung=None), **used("rung", rung="*")),
            select(
                "kernel",
                "Kernel",
                {name: kernel.label for name, kernel in core.KERNELS.items()},
                **used("kernel"),
            ),
            main_control(slider("bandwidth", "Bandwidth h", 0.1, 10, suggest("bandwidth"), **used("bandwidth"))),
            html.Div(kernels, **used("kernel")),
            main_control(slider("k", "Neighbours K", 1, 100, suggest("k"), whole=True, **used("k"))),
            select("statistic", "Move to their", {"mean": "Mean", "median": "Median"}, **used("statistic")),
            *_rival_controls(suggest("centres")),
            *_segment_controls(),
            checkbox("blurring", "The data move too (blurring)", **used("blurring")),
            html.Details(more, id="more", **when(method=methods_with("radius", *EXTRAS))),
        ],
        className="group",
    )


def _method_buttons() -> list[Any]:
    """The usual methods, one that only a picture can use, and the rest folded away."""

    def row(label: str, names: list[str], **more: Any) -> html.Div:
        return segments("method", label, {name: METHODS[name].label for name in names}, **more)

    for_pictures = [name for name, method in METHODS.items() if method.needs_picture]
    others = [name for name in METHODS if name not in (*USUAL_METHODS, *for_pictures)]
    return [
        row("Method", USUAL_METHODS),
        row("Method for pictures", for_pictures, **when(is_picture="1")),
        html.Details([html.Summary("Other methods"), row("Other methods", others)], id="other-methods"),
    ]


def _rival_controls(suggest: html.Button) -> list[html.Div]:
    starts = [
        action("Random start", "new-start", title="Start from other rows, drawn at random"),
        html.Button("Usual start", **sets(start=None), **when(start="*")),
    ]
    return [
        main_control(
            slider(
                "centres", "Centres k", 1, 12, suggest, log=False, whole=True, **when(method=methods_with("centres"))
            )
        ),
        html.Div(starts, className="row", **when(method=methods_with("start"))),
    ]


def _segment_controls() -> list[html.Div]:
    on = html.Button(
        "Use position too", **sets(spatial_bandwidth=str(FIRST_SPATIAL_BANDWIDTH)), **when(spatial_bandwidth="")
    )
    off = html.Button("Off", title="Segment on colour alone", **sets(spatial_bandwidth=None))
    controls = [
        main_control(slider("colour_bandwidth", "Colour bandwidth", 4, 40)),
        on,
        slider("spatial_bandwidth", "Spatial bandwidth", 4, 64, off, whole=True, **when(spatial_bandwidth="*")),
        hint("The window's radius in L*a*b*, where black to white is 100, and in pixels."),
    ]
    return [
        html.Div(controls, className="stack", id="segment-controls", **when(method=methods_with("colour_bandwidth")))
    ]
