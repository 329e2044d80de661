"""Seconds of the server's work for every feature, at each size (rows × columns)"""

import time
from collections.abc import Callable
from functools import partial

import pandas as pd
from plotly.io.json import to_json_plotly
from threadpoolctl import threadpool_limits

from benchmarks.common import blobs, header, row, two_digits
from meanshift_lab import data
from meanshift_lab.components import exports
from meanshift_lab.components.model.points import dataset
from meanshift_lab.components.model.request import Request, ServerState, Upload
from meanshift_lab.components.model.run import clustering, suggested_bandwidth
from meanshift_lab.components.model.settings import PANELS, Settings
from meanshift_lab.components.ui.feed import Feed
from meanshift_lab.components.views import explore, sharpening
from meanshift_lab.components.views.explore import followed_point

SIZES = [(n_rows, n_columns) for n_rows in (200, 10_000, 1_000_000) for n_columns in (1, 2, 5, 30)]
KERNEL: dict[str, str | float] = {"method": "kernel"}
METHODS: dict[str, dict[str, str | float]] = {
    "Gaussian": KERNEL,
    "Gaussian, h ÷ 10": KERNEL | {"bandwidth": 0.1},
    "Gaussian, h × 5": KERNEL | {"bandwidth": 5.0},
    "Gaussian, blurring": KERNEL | {"blurring": "1"},
    "Gaussian, blurring, h ÷ 10": KERNEL | {"blurring": "1", "bandwidth": 0.1},
    **{kernel: KERNEL | {"kernel": kernel} for kernel in ("flat", "epanechnikov", "biweight")},
    "flat, h ÷ 10": KERNEL | {"kernel": "flat", "bandwidth": 0.1},
    "flat, blurring": KERNEL | {"kernel": "flat", "blurring": "1"},
    "K suggested by a sweep, mean": {"method": "neighbours"},
    "K = 10, mean": {"method": "neighbours", "k": "10"},
    "K = n ÷ 10, median, blurring": {"method": "neighbours", "k": 0.1, "statistic": "median", "blurring": "1"},
    "CLUES": {"method": "clues"},
    "Auto": {"method": "auto"},
}
"""A number as the bandwidth is a multiple of the suggested one, and as K a share of the rows."""


def timed(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    try:
        work()
    except ValueError:
        return "refused"
    return two_digits(time.perf_counter() - start)


def serve(request: Request, *feeds: Feed) -> None:
    for feed in feeds:
        to_json_plotly(feed.render(request.under(request.settings.only(feed.fields))))


def measure(n_rows: int, n_columns: int) -> dict[str, str]:
    lab = ServerState()
    # Two decimals keep a million rows of 30 columns under the limit on a file.
    values = blobs(n_rows, n_columns, seed=7).round(2 if n_columns == 30 else 5)
    lab.uploads.set("file", Upload("blobs.csv", data.frame_csv(pd.DataFrame(values).add_prefix("x"))))

    def asking(query: dict[str, str | float]) -> Request:
        if isinstance(share := query.get("k"), float):
            query = query | {"k": str(round(share * n_rows))}
        texts = {name: str(value) for name, value in query.items()}
        request = Request(lab, Settings.parse({"sample": "upload", **texts}), "file")
        if isinstance(factor := query.get("bandwidth"), float):
            return asking(query | {"bandwidth": str(factor * suggested_bandwidth(request))})
        return request

    times = {"reading and preparing": timed(partial(dataset, asking({})))}
    for name, query in METHODS.items():
        request = asking(query)
        times[name] = f"{timed(partial(clustering, request))} + {timed(partial(serve, request, explore.FEED))}"
    clustering(asking(KERNEL))
    for name, title in PANELS.items():
        feeds = [feed for feed in explore.PANEL_MODULES[name].FEEDS if feed.name != "agreement"]  # there are no labels
        times[f"panel: {title}"] = timed(partial(serve, asking(KERNEL), *feeds))
    times["panel: Stability of Auto"] = timed(partial(serve, asking({}), *explore.PANEL_MODULES["stability"].FEEDS))
    times["following a point"] = timed(partial(serve, asking(KERNEL | {"point": "0"}), followed_point.FEED))
    times["over-sharpening a column"] = timed(partial(serve, asking({}), sharpening.FEED))
    for name in exports.EXPORTS:
        times[f"export: {name}"] = timed(partial(serve, asking(KERNEL | {"export": name}), exports.FEED))
    return times


def main() -> None:
    print("A method's two figures are the library's call, and then the scores and the stage.\n")
    with threadpool_limits(1):
        columns = [measure(*size) for size in SIZES]
    header("feature", *(f"{n_rows:,} × {n_columns}" for n_rows, n_columns in SIZES))
    for feature in columns[0]:
        row(feature, *(column[feature] for column in columns))
