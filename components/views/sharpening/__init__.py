"""The Over-sharpening view: a density estimate under one slider, beside its error at every step."""

from typing import Any

from dash import html

from meanshift_lab import data
from meanshift_lab.components.model import (
    DENSITIES,
    OWN_COLUMN,
    TABLE,
    UPLOAD,
    Request,
    Settings,
    as_text,
    cached_on,
    column_choices,
    column_name,
    table,
)
from meanshift_lab.components.ui import (
    FACTS,
    Feed,
    action,
    attributes,
    charts,
    hint,
    main_control,
    options,
    segments,
    select,
    sets,
    slider,
    timeline,
    when,
)
from meanshift_lab.components.views.sharpening import plots
from meanshift_lab.components.words import count, number, sentences
from meanshift_lab.core.demos import (
    FOLDS,
    TRUE_DENSITIES,
    HeldOutSharpening,
    KnownSharpening,
    column_bandwidth,
    sharpen_column,
    sharpen_known,
)

SAMPLES = 20
BANDWIDTH = 0.45
"""For the true densities, which all have about the same width."""
BANDWIDTH_REACH = 4
"""The slider spans this factor either side of the suggested bandwidth."""
COLUMN = (*TABLE, "weights", "column")
FIELDS = (*COLUMN, "density", "n", "h")


def density_name(settings: Settings) -> str:
    """A new file clears the choice, and so is shown at once."""
    return settings.density or (OWN_COLUMN if settings.sample == UPLOAD else "two_bumps")


@cached_on("sample", "density", "n", "h")
def known(request: Request) -> KnownSharpening:
    """The sharpening of samples from the true density that the settings name."""
    settings = request.settings
    return sharpen_known(
        density_name(settings),
        size=settings.n,
        bandwidth=settings.h or BANDWIDTH,
        samples=SAMPLES,
        progress=request.progress,
    )


def _columns(request: Request) -> dict[int, str]:
    numeric = column_choices(request, numbers_only=True)
    return {position: name for position, name in numeric.items() if position != request.settings.weights}


def _position(request: Request) -> int:
    """The chosen column, or else the first that Explore would cluster."""
    if request.settings.column is not None:
        return request.settings.column
    described, sample = table(request).columns, data.SAMPLES.get(request.settings.sample)
    if not (columns := _columns(request)):
        raise ValueError("The only column of numbers holds the row weights. Clear them in Explore.")
    clustered = sample.columns if sample else [column.name for column in described if column.is_measurement]
    return min(columns, key=lambda position: columns[position] not in clustered)


@cached_on(*COLUMN)
def own_column(request: Request) -> data.Prepared:
    frame, weights = table(request).frame, request.settings.weights
    name = column_name(frame, _position(request))
    weights_name = None if weights is None else column_name(frame, weights)
    return data.prepare(frame, [name], scaling="none", weights=weights_name)


@cached_on(*COLUMN)
def suggested_bandwidth(request: Request) -> float:
    """Rounded, so that the number in the box is the number that is used."""
    column = own_column(request)
    return float(f"{column_bandwidth(column.points, column.weights):.3g}")


@cached_on(*COLUMN, "h")
def held_out(request: Request) -> HeldOutSharpening:
    """The sharpening of one column of the current table."""
    column, bandwidth = own_column(request), request.settings.h or suggested_bandwidth(request)
    return sharpen_column(column.points, bandwidth=bandwidth, weights=column.weights, progress=request.progress)


def render(request: Request) -> dict[str, Any]:
    name = density_name(request.settings)
    values = _render_column(request) if name == OWN_COLUMN else _render_known(request)
    return values | {FACTS: values[FACTS] | {"density": name}}


def _render_known(request: Request) -> dict[str, Any]:
    result, is_hidden = known(request), request.settings.hide_answer
    return {
        "estimate.figure": plots.estimate_figure(result, "Value", request.key("timeline", FIELDS), is_hidden=is_hidden),
        "sharpening-score.figure": plots.error_figure(result, is_hidden=is_hidden),
        FACTS: _bandwidth_facts(result.bandwidth, BANDWIDTH),
    }


def _render_column(request: Request) -> dict[str, Any]:
    loaded, columns = table(request), _columns(request)
    values = {"column-select.children": options(columns), "column-note.children": f"From {loaded.name}."}
    facts = {"column": str(_position(request))} if columns else {}
    try:
        suggested = suggested_bandwidth(request)
    except ValueError as error:
        # A refusal would take back the change of view or file, and with it the controls that offer a way out.
        return values | {"sharpening-obstacle.children": str(error), FACTS: facts | {"unusable": "1"}}
    column, result, is_hidden = own_column(request), held_out(request), request.settings.hide_answer
    notes = [
        f"{count(len(column.points), 'row')} of {loaded.name}, the table that is open in Explore.",
        *column.notes,
        "Rows count by their weights." if column.weights is not None else "",
        f"A sample of {result.estimated_from:,} rows stands for them." if result.estimated_from else "",
        f"The axis leaves out the farthest {number(100 * result.beyond, 2)}% of the rows." if result.beyond else "",
    ]
    return values | {
        "column-note.children": sentences(*notes),
        "estimate.figure": plots.estimate_figure(
            result, column.columns[0], request.key("timeline", FIELDS), is_hidden=is_hidden
        ),
        "sharpening-score.figure": plots.likelihood_figure(result, is_hidden=is_hidden),
        FACTS: facts | _bandwidth_facts(result.bandwidth, suggested),
    }


def _bandwidth_facts(used: float, suggested: float) -> dict[str, str]:
    values = {"h": used, "h_low": suggested / BANDWIDTH_REACH, "h_high": suggested * BANDWIDTH_REACH}
    return {name: as_text(value) for name, value in values.items()}


_TEXTS = ("column-select", "column-note", "sharpening-obstacle")
FEED = Feed(
    "sharpening",
    (*FIELDS, "hide_answer"),
    ("estimate.figure", "sharpening-score.figure", *(f"{name}.children" for name in _TEXTS)),
    render,
    leads=True,
)
FEEDS = (FEED,)
_KNOWN, _OWN, _USABLE = when(density=TRUE_DENSITIES), when(density=OWN_COLUMN), when(unusable="")


def layout() -> html.Div:
    return html.Div([_sidebar(), FEED.layout(_stage(), _scores(), class_name="show")], className="view demonstration")


def _sidebar() -> html.Aside:
    sample = [
        html.H2("Data"),
        slider("n", "Sample size", 20, 5000, whole=True, **_KNOWN),
        select("column", "Column", **_OWN),
        hint(None, id="column-note", **_OWN),
        action([html.B("Choose a file"), ", drop or paste"], "pick-file", className="drop"),
    ]
    suggest = html.Button("Suggest", title="Go back to the suggested bandwidth", **sets(h=None))
    method = [
        html.H2("Method"),
        main_control(slider("h", "Bandwidth h", 0.1, 2, suggest)),
        hint("The estimate puts a normal curve of standard deviation h on every point."),
        hint("A step of sharpening moves the points by Gaussian blurring with bandwidth h/√2 (Choi and Hall, 1999)."),
    ]
    groups = [html.Div(sample, className="group"), html.Div(method, className="group", **_USABLE)]
    return html.Aside(groups, className="sidebar", **attributes(aria_label="Data and method"))


def _stage() -> html.Section:
    legend = [
        html.Span(charts.swatch(plots.TRUTH, "True density", "line"), **_KNOWN),
        charts.swatch(plots.BEFORE, "Estimate before sharpening", "dashed"),
        charts.swatch(plots.NOW, "Estimate at this step", "line"),
        charts.swatch(plots.NOW, "The moving sample"),
    ]
    picture = [
        html.H2(id="sharpening-headline", className="headline"),
        hint(
            "Each step moves the sample uphill. A little undoes the estimate's blur; too much distorts the peaks.",
            **when(hide_answer="0", lesson=""),
        ),
        hint(f"The picture is one of the {SAMPLES} samples. The headline and the chart average them all.", **_KNOWN),
        charts.graph("estimate", "The density estimate at this step, above the moving sample"),
        html.Div(legend, className="legend-row"),
        timeline(plots.TIMELINE, "Step", frames_per_second=1),
    ]
    return html.Section(
        [
            segments("density", "Density to estimate", DENSITIES),
            html.P(id="sharpening-obstacle", className="notice", **when(unusable="1")),
            html.Div(picture, className="stage", **_USABLE),
        ],
        className="stage",
        **attributes(aria_label="Stage"),
    )


def _scores() -> html.Section:
    def row(name: str, series: plots.Series) -> html.Tr:
        key = charts.swatch(series.colour, series.name, series.shape)
        return html.Tr([html.Th(key, scope="row"), html.Td(id=f"now-{name}")])

    def values(title: str, how_to_read: str, names: tuple[str, ...], shown: dict[str, Any]) -> list[html.Div]:
        rows = [row(name, plots.SERIES[name]) for name in names]
        numbers = html.Table(html.Tbody(rows), className="values")
        return [html.Div([html.H3(title), hint(how_to_read)], **shown), html.Div(numbers, **shown)]

    error_title, errors = values(
        "Error at each step",
        f"Integrated squared error, averaged over {SAMPLES} samples: lower is better. Bars are standard errors.",
        ("error", "bias", "variance"),
        _KNOWN,
    )
    likelihood_title, likelihoods = values(
        "Held-out likelihood at each step",
        f"The truth is unknown, so each of {FOLDS} parts of the rows is predicted from the others: higher is better. "
        "Bars are standard errors of the change since step 0.",
        ("likelihood",),
        _OWN,
    )
    chart = charts.graph("sharpening-score", "The estimate's score against the step, with the best step marked")
    return html.Section(
        [error_title, likelihood_title, chart, errors, likelihoods],
        className="scores",
        **_USABLE,
        **attributes(aria_label="Scores"),
    )
