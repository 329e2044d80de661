"""The page, in headless Chromium without a GPU"""

import tempfile
import threading
import time
from pathlib import Path
from statistics import mean, median

import pandas as pd
import plotly.graph_objects as go
import waitress
from dash import Dash, Input, Output, dcc, html

from benchmarks.common import blobs, header, memory_of, row, served
from meanshift_lab import core, data
from tests.browser.driver import Page, start_browser

NEXT_PAINT = "const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
UNTIL_DRAWN = f"""{NEXT_PAINT}
const {{ overlayOf }} = await load("canvas/overlay");
const overlay = (name) => overlayOf(document.querySelector(`[data-chart="${{name}}"]`));
const drawnAfter = async (act) => {{
  const before = ["stage", "scores"].map((name) => [name, overlay(name)?.script]);
  const start = performance.now();
  await act();
  while (before.some(([name, script]) => !overlay(name)?.script || overlay(name).script === script)) await painted();
  await painted();
  return (performance.now() - start) / 1000;
}};"""
CHANGE = (
    f"{UNTIL_DRAWN} const {{ change }} = await load('state/settings'); return drawnAfter(() => change(arguments[0]));"
)
FRAMES = 120
TIMED = f"""
const timed = async (act) => {{
  await new Promise(requestAnimationFrame);
  const times = [performance.now()];
  for (let frame = 1; frame <= {FRAMES}; frame++) {{
    act(frame);
    await new Promise(requestAnimationFrame);
    times.push(performance.now());
  }}
  return times.slice(1).map((time, at) => time - times[at]);
}};"""
"""Gives the milliseconds of each frame."""
# Every frame is nearest to another step than the one before, and lies between two steps, which is the most work.
SCRUB = f"""{TIMED}
const slider = document.querySelector(`[data-timeline="${{arguments[0]}}"] input`);
return timed((frame) => {{
  slider.value = (frame * 1.37) % slider.max;
  slider.dispatchEvent(new Event("input", {{ bubbles: true }}));
}});"""
SCRUB_BY_SERVER = f"""{NEXT_PAINT}
const plot = document.querySelector(".js-plotly-plot");
const start = performance.now();
for (let step = 1; step <= 8; step++) {{
  dash_clientside.set_props("step", {{ value: step }});
  await new Promise((done) => plot.once("plotly_afterplot", done));
  await painted();
}}
return (performance.now() - start) / 8;"""
CHANGES = {
    "kernel": lambda sample, trial: {"bandwidth": f"{sample.method['bandwidth'] * (0.83 + 0.09 * trial):.3g}"},
    "neighbours": lambda sample, trial: {"k": str(sample.method["k"] + 2 * trial + 1)},
    "clues": lambda sample, trial: {"columns": ("0,1,3", "0,1,5", "0,3,5", "1,3,5", "0,1")[trial]},
    "segment": lambda sample, trial: {"colour_bandwidth": str(9 + trial)},
    "auto": lambda sample, trial: {"seed": str(100 + trial)},
}


def by_server_callback(page: Page) -> float:
    """Milliseconds a frame for the usual way: a callback that returns a WebGL scatter plot of the step."""
    run = core.mean_shift(data.load_sample("blobs", 100_000).frame[["x", "y"]], bandwidth=0.8, steps=8)
    app = Dash(__name__)
    app.layout = html.Div([dcc.Graph(id="points"), dcc.Slider(0, 8, 1, value=0, id="step")])

    @app.callback(Output("points", "figure"), Input("step", "value"))
    def draw(step: int) -> go.Figure:
        x, y = run.positions(step).astype("float32").T
        return go.Figure(go.Scattergl(x=x, y=y, mode="markers", marker={"size": 2, "color": run.labels}))

    server = waitress.create_server(app.server, host="127.0.0.1", port=0, threads=16)
    threading.Thread(target=server.run, daemon=True).start()
    page.driver.get(f"http://localhost:{server.effective_port}")
    page.wait(lambda: page.all(".gl-canvas"))
    time.sleep(2)
    return page.js(SCRUB_BY_SERVER)


def upload_to_playing(browser: object, path: Path) -> tuple[float, float]:
    """Seconds from the end of the upload, and the server's peak of memory in GB."""
    with served() as (url, process_id):
        page, peak, is_done = Page(browser, url).display().open(), [0], threading.Event()

        def watch() -> None:
            while not is_done.wait(0.01):
                peak[0] = max(peak[0], memory_of(process_id))

        threading.Thread(target=watch).start()
        page.js(f"""{UNTIL_DRAWN}
            performance.clearResourceTimings();
            window.playing = drawnAfter(() => null).then(async () => {{
              document.querySelector(".main .play").click();
              await painted();
              const upload = performance.getEntriesByType("resource").find(({{ name }}) => name.includes("/upload?"));
              return (performance.now() - upload.responseEnd) / 1000;
            }});""")
        page.driver.find_element("id", "file-picker").send_keys(str(path))
        elapsed = page.js("return playing")
        page.settle()
        is_done.set()
        return elapsed, peak[0] / 1e9


def main() -> None:
    header("what", "measured")
    with tempfile.TemporaryDirectory() as folder, start_browser(folder, "--enable-unsafe-swiftshader") as browser:
        browser.driver.set_script_timeout(120)
        start = time.perf_counter()
        with served() as (url, _):
            row("server start-up", f"{time.perf_counter() - start:.2f} s")
            page = Page(browser, url).display(still=True)
            page.driver.get(url)
            page.wait(lambda: page.all("#page"))
            first = page.js(
                f"{UNTIL_DRAWN} while (!overlay('stage')?.points) await painted(); return performance.now()"
            )
            row("first load, to a finished run on screen", f"{first / 1000:.2f} s")
            page.display()
            for name, sample in data.SAMPLES.items():
                page.open(sample=name)
                changes = [CHANGES[sample.method["method"]](sample, trial) for trial in range(5)]
                times = [page.settle().js(CHANGE, change) for change in changes]
                row(f"a new setting on screen: {sample.title}", f"{median(times):.2f} s (worst {max(times):.2f})")
            for title, timeline, query in (
                ("1,000 points", "steps", {}),
                ("Over-sharpening", "sharpening", {"view": "sharpening"}),
                ("Theory", "theory", {"view": "theory"}),
                ("100,000 points", "steps", {"sample": "blobs", "size": 100_000}),
            ):
                ours = mean(page.open(**query).js(SCRUB, timeline))
                row(f"scrubbing {title}", f"{1000 / ours:.0f} frames a second")
            row("a new setting on screen: 100,000 points", f"{page.js(CHANGE, {'bandwidth': '0.9'}):.2f} s")
        theirs = by_server_callback(page)
        row(
            "scrubbing 100,000 points by a server callback",
            f"{1000 / theirs:.1f} frames a second: {theirs / ours:.0f}× slower",
        )
        for n_rows, n_columns in (
            (200, 2),
            (10_000, 5),
            (10_000, 30),
            (100_000, 2),
            (1_000_000, 1),
            (1_000_000, 2),
            (1_000_000, 5),
        ):
            path = Path(folder, "blobs.csv")
            path.write_bytes(data.frame_csv(pd.DataFrame(blobs(n_rows, n_columns, seed=3).round(5)).add_prefix("x")))
            elapsed, memory = upload_to_playing(browser, path)
            row(f"upload to playing timeline: {n_rows:,} × {n_columns}", f"{elapsed:.2f} s, {memory:.2f} GB")
