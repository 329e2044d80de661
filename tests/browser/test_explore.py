"""The main job: change the method, scrub, play, and read the scores."""

import numpy as np
import pytest
from selenium.webdriver import Keys
from sklearn import metrics

from meanshift_lab import core, data
from meanshift_lab.components import answers
from meanshift_lab.components.ui.charts import PALETTE
from meanshift_lab.components.views.explore import summary
from tests import works
from tests.datasets import sample_points


def number(page, selector):
    return float(page.text(selector).replace(",", ""))


def share_in_colour(page, places, labels):
    """The share of the places that the canvas has painted, strongly, in their cluster's colour."""
    drawn = np.array(page.colours_at(places))
    wanted = np.array([list(bytes.fromhex(PALETTE[label][1:])) for label in labels])
    return np.mean((np.abs(drawn[:, :3] - wanted).max(axis=1) < 12) & (drawn[:, 3] > 180))


def is_clear_of_the_modes(places, run):
    """Their markers and numbers are drawn on top of the points."""
    return np.linalg.norm(places[:, None] - run.modes, axis=2).min(axis=1) > 0.6


def test_first_load_shows_a_finished_run_without_scrolling_or_outside_requests(page):
    page.open()
    assert page.text("#headline").startswith("2 clusters")
    step, last = page.text("#steps-frame").removeprefix("Step ").split(" of ")
    assert step == last
    for selector in ('[data-chart="stage"]', ".timeline.main", '[data-chart="scores"]', ".values"):
        box = page.one(selector).rect
        assert box["y"] + box["height"] <= 768
        assert box["x"] + box["width"] <= 1366
    fetched = page.js("return performance.getEntriesByType('resource').map(({name}) => name)")
    assert fetched
    assert all(address.startswith(page.url) for address in fetched)


def test_scrubbing_draws_each_step_with_its_scores_and_asks_the_server_nothing(page):
    points = sample_points("two_normals")
    run = core.mean_shift(points, bandwidth=0.5, blurring=True)
    page.open(bandwidth=0.5, trails=0).press("More scores")

    def scrub():
        for step in (0, 2, 1):
            page.scrub(step)
            assert page.text("#steps-frame") == f"Step {step} of {run.n_steps}"
            is_clear = is_clear_of_the_modes(run.positions(step), run)
            assert share_in_colour(page, run.positions(step)[is_clear], run.labels[is_clear]) > 0.97
            moved = metrics.silhouette_score(run.positions(step), run.labels)
            assert number(page, "#value-silhouette_moved") == pytest.approx(moved, abs=0.006)
        page.scrub(run.n_steps)

    assert page.requests_during(scrub) == []
    assert number(page, "#value-silhouette") == pytest.approx(metrics.silhouette_score(points, run.labels), abs=0.006)
    assert number(page, "#value-ch") == pytest.approx(metrics.calinski_harabasz_score(points, run.labels), rel=0.005)
    assert number(page, "#value-groups") == len(run.modes)
    assert share_in_colour(page, run.positions(1), run.labels) < 0.6


def test_trails_are_drawn_for_rows_of_every_kind(page):
    """The sample's rows alternate between its two clusters, which merge in this run."""
    points = sample_points("two_normals")
    run = core.mean_shift(points, bandwidth=1.5, blurring=True, steps=40)
    halfway = (run.positions(1) + run.positions(2)) / 2
    painted = lambda: np.array(page.colours_at(halfway))[:, 3].astype(int)  # noqa: E731
    page.open(bandwidth=1.5, steps=40, trails=0)
    without = painted()
    page.press("Show").tick("trails")
    gained = painted() > without
    assert min(gained[::2].mean(), gained[1::2].mean()) > 0.5


def test_the_suggested_k_finds_the_two_normals(page):
    assert page.open().choose("method", "neighbours").text("#headline").startswith("2 clusters")


def test_the_keyboard_follows_a_point_places_a_sink_and_keeps_its_place(page):
    focused = lambda: page.driver.switch_to.active_element  # noqa: E731
    page.open(sample="broken_ring", k=200, panel="table").button("Draw").send_keys(Keys.ENTER)
    page.settle()
    assert focused().tag_name != "body"
    page.button("Show").send_keys(Keys.ENTER)
    page.button("Follow a point").send_keys(Keys.ENTER)
    assert "200 nearest neighbours" in page.settle().text("#follow-window")
    assert focused().text.startswith("Show")
    assert page.press("More").type("sinks", "0 0 0.09").text("#headline").startswith("5 clusters")


def test_canvas_agrees_with_plotlys_own_axes(page):
    page.open()
    box = page.one('[data-chart="stage"]').rect
    script = """return [...document.querySelectorAll(`#stage .${arguments[0]}grid`)]
        .map((line) => [line.__data__.x, line.getBoundingClientRect()[arguments[0]]])"""
    for index, name in enumerate("xy"):
        lines = page.js(script, name)
        assert len(lines) > 3
        for value, pixel in lines:
            assert page.pixel(value, value)[index] + box[name] == pytest.approx(pixel, abs=1)


def test_kernel_bandwidth_and_k_change_the_run(page):
    points = sample_points("broken_ring")
    page.open(sample="broken_ring")
    assert page.text("#headline").startswith("10 clusters")
    assert page.type("k", 200).text("#headline").startswith("4 clusters")
    page.choose("method", "kernel").choose("kernel", "flat").type("bandwidth", 0.06).tick("blurring")
    run = core.mean_shift(points, bandwidth=0.06, kernel="flat")
    assert page.text("#headline") == f"{summary.found(run)} · converged in {run.n_steps} steps"
    assert f"0: {run.sizes[0]:.0f}" in page.text("#legend")

    page.one('input[type="range"][name="bandwidth"]').send_keys(Keys.END)
    assert page.settle().text("#headline").startswith("1 cluster ·")
    assert float(page.value("bandwidth")) > 0.3
    assert page.text("#value-silhouette") == "–"
    assert "One group" in page.text("#value-note")


def test_timeline_plays_steps_and_takes_keys_and_clicks_on_the_chart(page):
    page.open(steps=6)
    assert page.keys(Keys.HOME, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.LEFT).text("#steps-frame") == "Step 2 of 6"
    assert page.click(".main .forward").text("#value-step") == "Step 3"
    assert page.click(".main .back").text("#value-step") == "Step 2"
    assert page.point_at((4.1, number(page, "#value-entropy")), chart="scores").text("#value-step") == "Step 4"
    page.js("""window.seen = [];
        const timeline = (await load("canvas/player")).timelineNamed("steps");
        timeline.listeners.add(() => seen.push(timeline.position));""")
    assert page.click(".main .play").text("#steps-frame") == "Step 6 of 6"
    seen = np.array(page.js("return seen"))
    assert (np.diff(seen) >= 0).all()
    assert (seen % 1 > 0).any()
    assert page.query["step"] == "6"


def test_hover_gives_the_rows_own_values(page):
    frame = data.load_sample("iris").frame
    page.open(sample="iris", x=0, y=1, step=0)
    row = frame["sepal_width"].idxmax()
    page.point_at(frame.loc[row, ["sepal_length", "sepal_width"]], press=False)
    lines = page.one(".tooltip").text.split("\n")
    shown = dict(zip(lines[::2], lines[1::2], strict=True))
    assert shown["Row"] == str(row + 1)
    assert shown["petal_length"] == str(frame.loc[row, "petal_length"])
    assert shown["species"] == "setosa"


def test_many_columns_are_shown_on_principal_or_chosen_axes_and_coloured_by_a_column(page):
    page.open(sample="penguins", step=0)
    before = page.text("#headline")
    assert page.figure("stage")["layout"]["xaxis"]["title"]["text"].startswith("Principal axis 1 (69")
    frame = data.load_sample("penguins").frame
    position = list(frame.columns).index
    page.press("Show").choose("x", position("flipper_length_mm")).choose("colour", position("species")).tick("contours")
    figure = page.figure("stage")
    assert figure["layout"]["xaxis"]["title"]["text"] == "flipper_length_mm"
    assert [mark["lines"] for mark in figure["layout"]["meta"]["marks"] if mark["kind"] == "field"] == [True]
    assert "Gentoo" in page.text("#legend")
    assert page.text("#headline") == before


def test_one_column_is_drawn_against_the_step(page):
    run = core.mean_shift(sample_points("mixture"), bandwidth=0.45, blurring=True)
    page.open(sample="mixture", bandwidth=0.45, step=1, trails=0)
    places = np.column_stack([run.positions(1), np.ones(len(run.points))])
    assert share_in_colour(page, places, run.labels) > 0.93
    assert page.figure("stage")["layout"]["yaxis2"]["title"]["text"] == "Density"


def test_a_large_run_is_drawn_and_says_that_it_approximates(page):
    points = sample_points("blobs", size=100_000)
    run = core.mean_shift(points, bandwidth=0.8)
    page.open(sample="blobs", size=100_000, bandwidth=0.8, step=0, panel="table", landscape="off")
    assert run.approximation in page.text("#explanation")
    rows = np.flatnonzero(is_clear_of_the_modes(points, run))[:500]
    assert share_in_colour(page, points[rows], run.labels[rows]) > 0.97


def test_following_a_point_shows_each_steps_own_numbers_in_both_directions(page):
    points = sample_points("blobs")
    row = int(points[:, 0].argmax())
    page.open(sample="blobs", bandwidth=0.8, step=0).point_at(points[row])
    assert page.text("#follow-window").startswith(f"Row {row + 1:,}:")
    path, totals = [points[row]], []
    for _ in range(3):
        weights = np.exp(-((points - path[-1]) ** 2).sum(axis=1) / (2 * 0.8**2))
        path.append(weights @ points / weights.sum())
        totals.append(weights.sum())

    def scrub():
        for step in (0, 2, 1):
            fraction, target = page.scrub(step).text("#follow-formula").split(" = ")[1:]
            assert float(fraction.split(" / ")[1]) == pytest.approx(totals[step], rel=0.01)
            assert [float(part) for part in target.strip("()").split(", ")] == pytest.approx(path[step + 1], rel=0.01)

    assert page.requests_during(scrub) == []


def test_steps_after_the_collapse_are_shaded_as_over_merged(page):
    assert not page.open().figure("scores")["layout"].get("shapes")
    collapse = int(page.text("#steps-frame").split()[1])
    page.press("More").type("steps", 40)
    (band,) = page.figure("scores")["layout"]["shapes"]
    assert (band["x0"], band["x1"], band["label"]["text"]) == (collapse, 40, "over-merged")


@pytest.fixture
def slow_job(page, server, monkeypatch):
    """A page on which CLUES is running, and will until it is stopped. Gives a test of whether it has stopped."""
    monkeypatch.setattr(answers, "_render", works.endless_clues)
    page.open(sample="blobs", seed=4321).press("Other methods").button("CLUES").click()
    page.wait(lambda: page.one("#explore-feed progress").get_property("value") > 0)
    return lambda: not any(server.app.jobs.workers.values())


def test_slow_work_shows_progress_and_can_be_cancelled(page, slow_job):
    page.press("Cancel").wait(slow_job)
    assert page.text("#headline").startswith("4 clusters")
    assert page.one('button[name="method"][aria-pressed="true"]').text == "Kernel"


def test_an_upload_replaces_a_running_job(page, slow_job, tmp_path):
    (tmp_path / "six.csv").write_text("size\n1\n1.2\n1.4\n8\n8.2\n8.4\n")
    assert page.upload(tmp_path / "six.csv").text("#headline").startswith("2 clusters")
    page.wait(slow_job)
