"""The landscape: what it costs the server, whether its basins are right, and how fast it scrubs without a GPU"""

import tempfile
import time
import zlib
from urllib.parse import parse_qsl

import numpy as np
import psutil

from benchmarks.common import header, row, served
from benchmarks.page import FRAMES, SCRUB, TIMED
from meanshift_lab import core
from meanshift_lab.components.model import Request, ServerState, Settings, clustering
from meanshift_lab.components.ui import MOST_CLUSTERS
from meanshift_lab.components.views import explore
from meanshift_lab.core.engine import follow_start
from tests.browser.driver import Page, start_browser

SAMPLES = ("two_normals", "blobs", "moons", "noise", "broken_ring")
PROBES = 100
EVERY_LAYER = "basins=1&arrows=1&contours=1&probe=1_1"
SCRUBBED = {
    "no landscape": "landscape=off",
    "the field, blurring": "landscape=field",
    "the field, fixed data": "sample=blobs",
    "basins, arrows, contours and a probe, blurring": EVERY_LAYER,
    "the same on fixed data": f"sample=blobs&{EVERY_LAYER}",
    "the surface, blurring": "landscape=surface",
    "the surface with basins, fixed data": "sample=blobs&landscape=surface&basins=1",
    "a mixture with its basins": "sample=moons&method=mixture&centres=4&basins=1",
    "a picture": "sample=astronaut",
    "a pinned run": "pinned=bandwidth%3D0.5",
    "100,000 points": "sample=blobs&size=100000",
    "Present, with every flat layer": f"present=1&{EVERY_LAYER}",
}
DRAGGED = {"turning the surface": "landscape=surface", "dragging a probe": "sample=blobs&basins=1&probe=1_1"}
DRAG = f"""{TIMED}
const chart = document.querySelector("[data-chart=stage]");
const {{ left, top }} = chart.getBoundingClientRect();
const fire = (type, angle) => chart.dispatchEvent(new PointerEvent(type, {{
  bubbles: true,
  clientX: left + arguments[0] + 120 * Math.sin(angle),
  clientY: top + arguments[1] + 40 * (1 - Math.cos(angle)),
}}));
fire("pointerdown", 0);
const times = await timed((frame) => fire("pointermove", frame / 15));
fire("pointerup", 0);
return times;"""


def rendered(lab: ServerState, query: str, kind: str = "") -> tuple[float, dict, bytes]:
    """The stage's seconds, and its mark of a kind with what that downloads."""
    request, start = Request(lab, Settings.parse(dict(parse_qsl(query)))), time.process_time()
    marks = explore.render(request)["stage.figure"]["layout"]["meta"]["marks"]
    mark = next((mark for mark in marks if mark["kind"] == kind), {})
    return time.process_time() - start, mark, mark and request.published[mark["url"].split("/")[1]].content


def costs() -> None:
    header("sample", "field, s", "field, kB", "basins, s", "arrows, s")
    for name in SAMPLES:
        rendered(lab := ServerState(), f"sample={name}&landscape=off")
        seconds, _, content = rendered(lab, f"sample={name}", "field")
        options = (rendered(lab, f"sample={name}&{option}=1")[0] for option in ("basins", "arrows"))
        row(name, seconds, len(content) / 1000, *options)


def misplaced(name: str, kernel: str) -> list[int]:
    """On another draw: the rows and how many lie in another's basin, and the probes and how many end in another."""
    query = f"sample={name}&seed=11&method=kernel&kernel={kernel}&bandwidth=auto&blurring=0&basins=1"
    _, mark, content = rendered(lab := ServerState(), query, "regions")
    run = clustering(Request(lab, Settings.parse(dict(parse_qsl(query))))).run
    grid = np.frombuffer(zlib.decompress(content), np.uint8).reshape(mark["shape"]).T
    corner, spacing = np.array([mark["x"][0], mark["y"][0]]), np.ptp(mark["x"]) / (len(grid) - 1)
    nodes = ((run.points - corner) / spacing).round().astype(int)
    starts = np.random.default_rng(0).integers(nodes.min(axis=0), nodes.max(axis=0), (PROBES, 2))
    starts = starts[grid[*starts.T] < MOST_CLUSTERS]
    ends = np.array([follow_start(run, corner + spacing * start)[-1].position for start in starts])
    reached = run.labels[np.linalg.norm(ends[:, None] - run.positions(run.n_steps), axis=2).argmin(axis=1)]
    strays = (grid[*nodes.T] != np.minimum(run.labels, MOST_CLUSTERS)).sum()
    return [len(nodes), strays, len(starts), (grid[*starts.T] != reached).sum()]


def frame_rate(title: str, page: Page, script: str, *arguments: object) -> None:
    """From the first frame after the page has loaded. The processor's time is that of all the browser's processes."""
    processes = psutil.Process(page.driver.service.process.pid).children(recursive=True)

    def used() -> np.ndarray:
        return np.array([sum(process.cpu_times()[:2]) if process.is_running() else np.nan for process in processes])

    before, times = used(), np.array(page.js(script, *arguments))
    row(title, 1000 / times.mean(), times.max(), 1000 * np.nansum(used() - before) / FRAMES)


def main() -> None:
    costs()
    print()
    header("kernel", "rows", "in another's basin", "probes", "that end in another")
    for kernel in core.KERNELS:
        row(kernel, *np.sum([misplaced(name, kernel) for name in SAMPLES], axis=0))
    print()
    header("scrubbing or dragging", "frames a second", "longest frame, ms", "processor, ms a frame")
    with tempfile.TemporaryDirectory() as folder, start_browser(folder) as browser, served() as (url, _):
        browser.driver.set_script_timeout(120)
        page = Page(browser, url).display()
        for title, query in SCRUBBED.items():
            frame_rate(title, page.follow(f"{url}?{query}"), SCRUB, "steps")
        for title, query in DRAGGED.items():
            frame_rate(title, page.follow(f"{url}?{query}"), DRAG, *page.pixel(1, 1))
