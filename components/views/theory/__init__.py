"""The Theory view: four experiments on mean shift as anti-diffusion, each with its formula."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import dcc, html

from meanshift_lab.components.model import EXPERIMENTS, Request, as_text, cached_on
from meanshift_lab.components.ui import (
    FACTS,
    Feed,
    attributes,
    charts,
    hint,
    main_control,
    segments,
    slider,
    timeline,
    when,
)
from meanshift_lab.components.views.theory import experiments
from meanshift_lab.core.demos import theory


@cached_on("a")
def anti_diffusion(request: Request) -> theory.AntiDiffusion:
    a = request.settings.a
    return theory.anti_diffusion() if a is None else theory.anti_diffusion(a=a)


@cached_on("a")
def variance_law(request: Request) -> theory.VarianceLaw:
    a = request.settings.a
    return theory.variance_law() if a is None else theory.variance_law(a=a)


@cached_on("frequency")
def instability(request: Request) -> theory.Instability:
    return theory.instability(frequency=request.settings.frequency)


@cached_on("rate", "place")
def supervision(request: Request) -> theory.Supervision:
    return theory.supervision(rate=request.settings.rate, position=request.settings.place)


@dataclass(frozen=True)
class Experiment:
    compute: Callable[[Request], Any]
    draw: Callable[[Any, str], experiments.Picture]
    source: str
    """Its place in the paper."""
    formulas: tuple[str, ...]
    sentences: str
    how_to_read: str
    how_to_read_side: str


CATALOGUE = {
    "antidiffusion": Experiment(
        anti_diffusion,
        experiments.anti_diffusion,
        "Theorems 3.1 and 3.3",
        (
            r"v = a^2\,\frac{\nabla f}{f} \quad\Longrightarrow\quad \frac{\partial f}{\partial t} = -a^2\,\nabla^2 f",
            r"f(x, t) = \textstyle\sum_j \lambda_j\, N(x;\ \mu_j,\ {-2a^2 t})",
        ),
        "Points that climb their own density obey the heat equation run backwards. "
        "So data that end as separate points at t = 0 were, before that, normal bumps of one common width.",
        "The curve is the formula; the dots are particles that mean shift really moves, drawn at the curve's height.",
        "The particles' moves follow the theory's velocity, and lag more as σ shrinks toward a.",
    ),
    "variance": Experiment(
        variance_law,
        experiments.variance_law,
        "Theorem 3.2",
        (r"\frac{d\sigma^2}{dt} = -2a^2", r"\text{exact step:}\quad \sigma \;\to\; \frac{\sigma^3}{\sigma^2 + a^2}"),
        "A normal cluster loses the same variance at every step, as long as it is much wider than the bandwidth. "
        "Nearer to collapse it leaves that straight line, and only the exact step describes it.",
        "The dots are measured on a cluster under Gaussian blurring; see which line they stay on.",
        "The paths of some of the cluster's particles, as it collapses.",
    ),
    "instability": Experiment(
        instability,
        experiments.instability,
        "Theorem 4.1",
        (r"\hat f(s, t) = \hat f(s, 0)\; e^{a^2 s^2 t}", r"\frac{d}{dt}\left(-\int f \ln f \,dx\right) \le 0"),
        "Run forwards, the equation magnifies every ripple, and the finest fastest, while entropy falls. "
        "So detail too small to measure can decide the clusters: left to itself, the process is unstable.",
        "Two densities start almost alike and follow the same equation, until one is about to turn negative.",
        "Entropy falls for both, and faster once the ripple has grown.",
    ),
    "supervision": Experiment(
        supervision,
        experiments.supervision,
        "Theorem 4.2",
        (
            r"\frac{\partial f}{\partial t} + a^2\,\nabla^2 f = \psi",
            r"f(t) = G_{-t} * f(0) - \int_t^0 G_{\tau - t} * \psi \; d\tau",
        ),
        "A supervisor adds mass where ψ is positive, a source, and takes it away where ψ is negative, a sink. "
        "The same end points can then come from data that would not have reached them alone.",
        "Both solutions end in the same two points at t = 0; the gap between them is the supervisor's work.",
        "Mass is conserved without ψ, and changes steadily with it.",
    ),
}


def render(request: Request) -> dict[str, Any]:
    experiment = CATALOGUE[request.settings.experiment]
    result = experiment.compute(request)
    picture = experiment.draw(result, request.key("timeline", FEED.fields))
    return {
        "experiment.figure": picture.main,
        "experiment-side.figure": picture.side,
        "experiment-legend.children": picture.legend,
        FACTS: {"a": as_text(result.a)},
    }


def render_statements(_: Request) -> dict[str, Any]:
    """They come from a feed because the browser fetches MathJax, 2 MB, as soon as a formula is on the page.

    All come at once, because a dcc.Markdown that is given new text can go on showing its old formula.
    """

    def statement(name: str, experiment: Experiment) -> html.Div:
        formulas = "\n\n".join(f"$$\n{formula}\n$$" for formula in experiment.formulas)
        typeset = dcc.Markdown(formulas, mathjax=True, className="typeset")
        return html.Div([html.H3(experiment.source), typeset, html.P(experiment.sentences)], **when(experiment=name))

    return {"statement.children": [statement(*item) for item in CATALOGUE.items()]}


FEED = Feed(
    "theory",
    ("experiment", "a", "frequency", "rate", "place"),
    ("experiment.figure", "experiment-side.figure", "experiment-legend.children"),
    render,
    leads=True,
)
STATEMENT_FEED = Feed("statement", (), ("statement.children",), render_statements)
FEEDS = (FEED, STATEMENT_FEED)

_SYMBOLS = (
    (
        "f is the density of the points, and t counts steps of Gaussian blurring with bandwidth a (the h of Explore).",
        EXPERIMENTS,
    ),
    ("v is a point's velocity. N is the normal density, and the end point μ has the mass λ.", ["antidiffusion"]),
    ("σ is the standard deviation of one bump.", ["antidiffusion", "variance"]),
    ("f with a hat is the height of the ripple of frequency s.", ["instability"]),
    ("G is the normal density of variance 2a² times its subscript, and ∗ is convolution.", ["supervision"]),
)


def layout() -> html.Div:
    stage = [
        segments("experiment", "Experiment", EXPERIMENTS),
        html.H2(id="theory-headline", className="headline"),
        *(hint(experiment.how_to_read, **when(experiment=name)) for name, experiment in CATALOGUE.items()),
        charts.graph("experiment", "The experiment at this time"),
        html.Div(id="experiment-legend", className="legend-row"),
        timeline(experiments.TIMELINE, "Time", frames_per_second=4),
    ]
    symbols = [html.Span(f"{text} ", **when(experiment=names)) for text, names in _SYMBOLS]
    side = [
        STATEMENT_FEED.layout(html.Div(id="statement")),
        hint(symbols, id="symbols", **when(present="1")),
        *(hint(experiment.how_to_read_side, **when(experiment=name)) for name, experiment in CATALOGUE.items()),
        charts.graph("experiment-side", "A second measurement of the same experiment"),
    ]
    show = FEED.layout(
        html.Section(stage, className="stage", **attributes(aria_label="Stage")),
        html.Section(side, className="scores", **attributes(aria_label="Formula")),
        class_name="show",
    )
    return html.Div([_sidebar(), show], className="view demonstration")


def _sidebar() -> html.Aside:
    controls = [
        html.H2("Experiment"),
        main_control(
            slider("a", "Bandwidth a", 0.2, 0.35, **when(experiment="antidiffusion")),
            slider("a", "Bandwidth a", 0.25, 1, **when(experiment="variance")),
            slider("frequency", "Ripple's frequency s", 6, 32, whole=True, log=False, **when(experiment="instability")),
            slider("rate", "Mass added a step", -0.1, 0.1, log=False, **when(experiment="supervision")),
        ),
        hint("Below 0 it is a sink, and above 0 a source.", **when(experiment="supervision")),
        slider("place", "Its position", -3, 3, log=False, **when(experiment="supervision")),
    ]
    symbols = [
        html.H2("Symbols"),
        *(hint(text, **when(experiment=names)) for text, names in _SYMBOLS),
        hint("The theorems are those of Wang, Qiu and Wu (2016)."),
    ]
    groups = [html.Div(controls, className="group"), html.Div(symbols, className="group")]
    return html.Aside(groups, className="sidebar", **attributes(aria_label="The experiment's settings"))
