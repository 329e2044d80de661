"""What the Over-sharpening and Theory views render, without a browser."""

import numpy as np
import pytest
from scipy import stats

from meanshift_lab.components.model.request import Request, ServerState
from meanshift_lab.components.model.settings import EXPERIMENTS, Settings
from meanshift_lab.components.ui.feed import FACTS
from meanshift_lab.components.views import sharpening, theory
from meanshift_lab.data import SAMPLES
from tests.datasets import asking

VALUES = np.random.default_rng(0).normal(size=120)


def overlay(values, chart):
    return values[f"{chart}.figure"]["layout"]["meta"]


def headlines(values):
    return overlay(values, "estimate")["captions"]["sharpening-headline"]


@pytest.mark.parametrize(
    "query", [{}, {"density": "skewed", "h": "0.3"}, {"density": "uniform", "h": "0.1"}, {"n": "10", "h": "2"}]
)
def test_the_words_the_mark_and_the_shading_agree_with_the_plotted_error(query):
    values = sharpening.render(asking(**query))
    figure = values["sharpening-score.figure"]
    variance, bias, error = (trace["y"] for trace in figure["data"])
    bars = figure["data"][2]["error_y"]["array"]
    beats = lambda a, b: error[a] + max(bars[a], bars[b]) < error[b]  # noqa: E731
    best = next(step for step in range(9) if not any(beats(other, step) for other in range(9)))
    over = [step for step in range(best, 9) if beats(best, step)]
    assert variance + bias == pytest.approx(error)
    has_best = any(beats(a, b) for a in range(9) for b in range(9))
    assert [label["x"] for label in figure["layout"]["annotations"]] == [best] * has_best
    assert [shape["x0"] + 1 for shape in figure["layout"]["shapes"]] == over[:1]
    assert [step for step, text in enumerate(headlines(values)) if text.startswith("Over-sharpened")] == over


def test_a_difference_inside_the_error_bars_is_a_tie():
    assert headlines(sharpening.render(asking(h="0.9")))[8].startswith("No better and no worse")
    figure = sharpening.render(asking({"x": np.arange(200) % 2}))["sharpening-score.figure"]
    assert figure["layout"]["annotations"] == []
    assert [mark["kind"] for mark in figure["layout"]["meta"]["marks"]] == ["curtain", "cursor"]


@pytest.mark.parametrize("sample", ["iris", "prostate"])
def test_a_sample_offers_a_column_that_explore_clusters(sample):
    figure = sharpening.render(asking(sample=sample, density="column"))["estimate.figure"]
    assert figure["layout"]["xaxis"]["title"]["text"] in SAMPLES[sample].columns


def test_an_upload_shows_its_first_measurement_with_its_name_as_text_and_without_its_gaps():
    values = sharpening.render(asking({"id": range(121), "<b>mass</b>": [*VALUES, np.nan]}, h="0.4"))
    before = values["estimate.figure"]["data"][0]
    assert before["y"] == pytest.approx(stats.norm.pdf(before["x"][:, None], VALUES, 0.4).mean(axis=1), abs=1e-3)
    assert values["estimate.figure"]["layout"]["xaxis"]["title"]["text"] == "&lt;b&gt;mass&lt;/b&gt;"
    assert values["column-note.children"].startswith("120 rows of mine.csv")


def test_rows_count_by_their_weights():
    counts = np.where(VALUES > 0, 5, 1)
    values = sharpening.render(asking({"count": counts, "x": VALUES}, weights="0", h="0.4"))
    before = values["estimate.figure"]["data"][0]
    repeated = stats.norm.pdf(before["x"][:, None], VALUES.repeat(counts), 0.4).mean(axis=1)
    assert before["y"] == pytest.approx(repeated, abs=1e-3)


@pytest.mark.parametrize("asked", [asking(n="10", h="10"), asking({"x": np.arange(200) % 2})])
def test_steps_that_change_nothing_are_not_called_over_sharpened(asked):
    values = sharpening.render(asked)
    assert headlines(values)[-1].startswith("No better and no worse")
    assert values["sharpening-score.figure"]["layout"]["shapes"] == []


def test_the_suggested_bandwidth_is_the_one_in_the_box():
    suggested = sharpening.render(asking({"x": VALUES}))
    typed = sharpening.render(asking({"x": VALUES}, h=suggested[FACTS]["h"]))
    assert overlay(typed, "estimate")["marks"] == overlay(suggested, "estimate")["marks"]


def test_a_gain_within_its_standard_error_is_not_claimed():
    asked = asking(sample="penguins", density="column", h="1.2")
    result = sharpening.held_out(asked)
    assert 0 < result.likelihood[1] - result.likelihood[0] < result.likelihood_margin[1]
    assert "within noise" in headlines(sharpening.render(asked))[1]
    assert "too smooth" in headlines(sharpening.render(asking({"x": VALUES}, h="1")))[0]


@pytest.mark.parametrize(
    ("frame", "query", "reason"),
    [
        ({"x": [1.5, 2.5], "y": [3.5, 1.5]}, {}, "at least 10 rows"),
        ({"x": VALUES, "flat": 1.0}, {"column": "1"}, "flat|not all equal"),
        ({"count": range(12), "kind": list("xy") * 6}, {"weights": "0"}, "row weights"),
    ],
)
def test_a_column_that_cannot_be_sharpened_gets_a_sentence_and_keeps_the_controls(frame, query, reason):
    values = sharpening.render(asking(frame, **query))
    assert values[FACTS]["unusable"] == "1"
    assert any(part in values["sharpening-obstacle.children"] for part in reason.split("|"))


def test_a_true_density_needs_no_file_even_if_the_link_names_one():
    values = sharpening.render(Request(ServerState(), Settings.parse({"sample": "upload", "density": "normal"})))
    truth = values["estimate.figure"]["data"][0]
    assert truth["y"] == pytest.approx(stats.norm.pdf(truth["x"]))


ENDS = {
    "antidiffusion": [{"a": "0.2"}, {"a": "0.5"}],
    "variance": [{"a": "0.25"}, {"a": "1"}],
    "instability": [{"frequency": "6"}, {"frequency": "32"}],
    "supervision": [{"rate": "-0.1", "place": "3"}, {"rate": "0.1", "place": "-3"}],
}


@pytest.mark.parametrize(("name", "query"), [(name, query) for name in EXPERIMENTS for query in ENDS[name]])
def test_at_the_ends_of_its_controls_an_experiment_has_words_for_every_frame_and_stays_in_its_axes(name, query):
    values = theory.render(asking(experiment=name, **query))
    script = overlay(values, "experiment")
    assert len(script["captions"]["theory-headline"]) == len(script["frames"]["names"]) > 1
    low, high = values["experiment.figure"]["layout"]["yaxis"]["range"]
    heights = np.concatenate([np.ravel(mark["y"]) for mark in script["marks"]])
    assert low <= heights.min() < heights.max() <= high


@pytest.mark.parametrize(
    ("rate", "words"), [("-0.05", "sink, the same end needs a mass of 1.60"), ("0", "the same"), ("0.1", "below 0")]
)
def test_supervision_says_what_its_term_does(rate, words):
    values = theory.render(asking(experiment="supervision", rate=rate))
    assert words in overlay(values, "experiment")["captions"]["theory-headline"][0]


def test_supervision_gives_one_verdict_for_a_whole_run_and_marks_the_dip():
    script = overlay(theory.render(asking(experiment="supervision", rate="0.03", place="2.2")), "experiment")
    (headline,) = set(script["captions"]["theory-headline"])
    assert headline.startswith("No data could lead to this end")
    density, ring = np.array(script["marks"][2]["y"]), script["marks"][4]
    assert np.nanmin(ring["y"]) == pytest.approx(density.min(), abs=1e-5)
    assert np.nanmin(ring["y"]) < 0
