"""The tables that come with the lab.

Each is a seeded generator, or a CSV or a picture in `files/`, with a method that shows something worth seeing.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from numbers import Integral
from typing import Any

import pandas as pd
from numpy.random import RandomState

from ..limits import MAX_ROWS
from ..messages import quoted
from ..pictures import COLOURS, read_picture
from ..table import Table, table_from_frame
from . import generators

MIN_SIZE = 10
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Sample:
    """A table that ships with the lab, and the settings that it opens with.

    Attributes
    ----------
    title, description, credit : str
        As the page writes them.
    method : mapping
        The method's settings.
    generate : callable or None
        Draws a frame of a given size. A sample without it is the file of its name.
    size, seed : int
        The defaults of a generated sample.
    columns, scaling
        What is clustered, and on what scale.
    labels, outcome : str or None
        The columns of known labels, and of a value to compare across clusters.
    truth : tuple
        The normals that it was drawn from, if any.

    Examples
    --------
    >>> data.SAMPLES["moons"].columns
    ('x', 'y')
    """

    title: str
    description: str
    method: Mapping[str, Any]
    generate: Callable[[RandomState, int], pd.DataFrame] | None = None
    size: int | None = None
    seed: int = 0
    credit: str = ""
    columns: tuple[str, ...] = ("x", "y")
    scaling: str = "none"
    labels: str | None = "truth"
    outcome: str | None = None
    truth: generators.Normals = ()


def _gaussian(bandwidth: float, *, blurring: bool) -> dict[str, Any]:
    return {"method": "kernel", "kernel": "gaussian", "bandwidth": bandwidth, "blurring": blurring}


def _median_of(k: int) -> dict[str, Any]:
    return {"method": "neighbours", "k": k, "statistic": "median", "blurring": True}


SAMPLES: dict[str, Sample] = {
    "two_normals": Sample(
        "Two normals",
        "Two round clusters, one narrow and one wide. The narrow one collapses first.",
        _gaussian(0.8, blurring=True),
        generators.two_normals,
        size=1_000,
        truth=generators.TWO_NORMALS,
    ),
    "blobs": Sample(
        "Blobs",
        "Four round clusters. The data stay fixed, and each point climbs to the peak of its own hill.",
        _gaussian(0.8, blurring=False),
        generators.blobs,
        size=1_200,
        truth=generators.BLOBS,
    ),
    "moons": Sample(
        "Moons",
        "Two curved clusters with no single peak. One bandwidth cuts them up; Auto joins the pieces.",
        {"method": "auto"},
        generators.moons,
        size=600,
    ),
    "noise": Sample(
        "Pure noise",
        "Uniform points with no clusters at all. Blurring still converges to tidy ones.",
        _gaussian(0.08, blurring=True),
        generators.noise,
        size=800,
        labels=None,
    ),
    "mixture": Sample(
        "One-column mixture",
        "Two overlapping normals on a line. A step or two sharpens the density; more make its peaks too tall.",
        _gaussian(0.45, blurring=True),
        generators.mixture,
        size=400,
        columns=("x",),
        truth=generators.MIXTURE,
    ),
    "broken_ring": Sample(
        "Broken Ring (regenerated)",
        "A disc inside four arcs: five clusters. With K = 100 the points converge, to too many.",
        _median_of(100),
        generators.broken_ring,
        size=800,
        # A draw that behaves as the paper's does: 10, 6 and 4 clusters at K = 100, 150 and 200, and the right 5 by
        # CLUES or with a central sink.
        seed=17,
        credit="Regenerated after Wang, Qiu and Wu (2016).",
    ),
    "prostate": Sample(
        "Prostate",
        "97 men before prostate surgery. Do clusters of four measurements differ in PSA, which was not clustered?",
        {"method": "clues"},
        credit="Stamey and others (1989), with subject 32's weight corrected.",
        columns=("lcavol", "lweight", "lbph", "lcp"),
        labels=None,
        outcome="lpsa",
    ),
    "penguins": Sample(
        "Penguins",
        "344 penguins of three species, with four body measurements in different units.",
        _gaussian(0.5, blurring=True),
        credit="Gorman, Williams and Fraser (2014), Palmer Station LTER; CC0.",
        columns=("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
        scaling="standard",
        labels="species",
    ),
    "iris": Sample(
        "Iris",
        "150 flowers of three species. One stands apart, and the other two touch.",
        _median_of(50),
        credit="Anderson's measurements, published by Fisher (1936).",
        columns=("sepal_length", "sepal_width", "petal_length", "petal_width"),
        labels="species",
    ),
    "astronaut": Sample(
        "Astronaut (a picture)",
        "Each pixel is a point in colour space. As the points climb, the picture flattens into segments.",
        {"method": "segment", "colour_bandwidth": 8.0},
        credit="Eileen Collins, by NASA; public domain.",
        columns=COLOURS,
        labels=None,
    ),
}


def load_sample(name: str, size: int | None = None, seed: int | None = None) -> Table:
    """Load or draw one of the tables that ship with the lab.

    Parameters
    ----------
    name : str
        A key of `SAMPLES`.
    size, seed : int, optional
        For a generated sample. A fixed table ignores them.

    Returns
    -------
    Table
        The same one for the same arguments.

    Examples
    --------
    >>> len(data.load_sample("moons", size=50).frame)
    50
    """
    if name not in SAMPLES:
        raise ValueError(f"There is no sample {quoted(str(name))}. Choose one of {', '.join(SAMPLES)}.")
    sample = SAMPLES[name]
    if sample.columns == COLOURS:
        return read_picture((files(__package__) / "files" / f"{name}.png").read_bytes(), name)
    if sample.generate is None:
        with (files(__package__) / "files" / f"{name}.csv").open("rb") as file:
            return table_from_frame(pd.read_csv(file), name)
    size = _whole("size", sample.size if size is None else size, MIN_SIZE, MAX_ROWS)
    seed = _whole("seed", sample.seed if seed is None else seed, 0, MAX_SEED)
    return table_from_frame(sample.generate(RandomState(seed), size), name)


def _whole(what: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"A sample's {what} must be a whole number from {low} to {high:,}.")
    return int(value)
