import numpy as np
import pandas as pd
import pytest

from meanshift_lab import core, data, plot_run, plot_scores, plot_sweep, plot_trail
from tests.datasets import three_blobs

POINTS, TRUTH = three_blobs(90)
FRAME = pd.DataFrame(POINTS * [1, 100] + 1.7e9, columns=["<b>time</b>", "mass"], index=[f"r{at}" for at in range(90)])
RUN = core.mean_shift(POINTS, bandwidth=2)


def drawn(figure, frame=None):
    """The moving points by their names, as the figure opens or at a frame."""
    shown = dict(zip(frame.traces, frame.data, strict=True)) if frame else {}
    own = [(trace, shown.get(at, trace)) for at, trace in enumerate(figure.data) if trace.meta == "points"]
    return pd.concat(pd.DataFrame({"x": now.x, "y": now.y, "name": trace.name}, trace.text) for trace, now in own)


def test_each_frame_has_every_row_where_the_run_has_it_in_the_tables_units():
    prepared = data.prepare(FRAME, FRAME.columns, scaling="standard")
    run = core.mean_shift(prepared.points, bandwidth=0.4)
    figure = plot_run(run, table=prepared)
    assert len(figure.frames) == len(figure.layout.sliders[0].steps) == run.n_steps + 1
    for step, frame in enumerate(figure.frames):
        places = drawn(figure, frame).loc[[*map(str, FRAME.index)]]
        np.testing.assert_allclose(places[["x", "y"]], prepared.to_original(run.positions(step)), rtol=0, atol=1e-3)
    assert places["name"].tolist() == [f"{label}: 30" for label in run.labels]
    assert figure.layout.xaxis.title.text == "&lt;b&gt;time&lt;/b&gt;"
    low, high = figure.layout.yaxis.range
    assert low < FRAME["mass"].min() < FRAME["mass"].max() < high < low + 2 * np.ptp(FRAME["mass"])


def test_one_step_on_chosen_axes_in_the_colours_of_other_values():
    run = core.mean_shift(FRAME, k=10)
    colour = pd.Series(np.array(["<i>a", "b", "c"])[TRUTH], name="kind")
    figure = plot_run(run, table=FRAME, step=1, x="mass", y="<b>time</b>", colour=colour)
    places = drawn(figure).loc[FRAME.index]
    np.testing.assert_allclose(places[["y", "x"]], run.positions(1), rtol=0, atol=1e-3)
    assert places["name"].tolist() == colour.replace("<i>a", "&lt;i&gt;a").tolist()
    assert (figure.frames, figure.layout.legend.title.text) == ((), "kind")


def test_a_column_of_the_prepared_frame_colours_the_rows_that_were_kept():
    frame = pd.DataFrame(POINTS, columns=["a", "b"]).assign(kind=TRUTH.astype(str))
    frame.loc[[0, 4], "a"] = np.nan
    prepared = data.prepare(frame)
    figure = plot_run(core.k_means(prepared.points, 2), table=prepared, colour=frame["kind"], step=0)
    assert drawn(figure).loc[[*map(str, frame.dropna().index)], "name"].tolist() == frame.dropna()["kind"].tolist()


@pytest.mark.parametrize("n_columns", [1, 2, 5])
def test_every_figure_of_every_method(n_columns):
    points = three_blobs(90, n_columns)[0]
    weighted = core.mean_shift(points, bandwidth=2, blurring=True, weights=np.arange(90) % 4)
    for result in (weighted, core.k_means(points, 3), core.auto(points), core.clues(points)):
        figure = plot_run(result, contours=True, most_points=50)
        assert len(drawn(figure)) == 50
        assert figure.layout.title.text.endswith("50 of 90 points drawn")
        assert plot_scores(result).data[-1].y[-1] == len(result.modes)
    trail = core.grow_window(points, points[0])
    assert len(plot_trail(trail, result, ellipses=True).frames) == len(trail.radii)


def test_among_centres_the_rows_stay_and_change_colour():
    fit = core.normal_mixture(POINTS, 3, start=POINTS[[0, 3, 6]])
    figure = plot_run(fit)
    for step in (0, fit.run.n_steps):
        places = drawn(figure, figure.frames[step]).dropna().loc[[str(row) for row in range(90)]]
        np.testing.assert_allclose(places[["x", "y"]], POINTS, atol=1e-5)
        assert places["name"].str[0].astype(int).tolist() == fit.assign(POINTS, step).tolist()
    outline = [trace for trace in figure.frames[-1].data if len(trace.x) == 73][1]
    offsets, normals = np.c_[outline.x, outline.y] - fit.modes[0], fit.mixtures[-1]
    np.testing.assert_allclose(np.vecdot(offsets @ np.linalg.inv(normals.covariances[0]), offsets), 1)


def test_the_scores_are_the_librarys():
    scores = core.score_steps(RUN, known=TRUTH)
    figure = plot_scores(RUN, scores)
    np.testing.assert_array_equal(figure.data[-1].y, scores.values["ari"])
    assert [trace.name for trace in figure.data if trace.showlegend] == ["moved", "original"]
    assert len(plot_scores(RUN, core.score_steps(RUN, names=["ch"])).data) == 1


def test_the_window_and_the_trail_of_centres_grow():
    trail = core.grow_window(POINTS, POINTS[0])
    figure = plot_trail(trail, RUN)
    assert figure.layout.sliders[0].active == trail.read
    _, plain, line, diamonds, _ = figure.frames[7].data
    np.testing.assert_allclose(np.hypot(*(np.c_[plain.x, plain.y] - trail.plain.centers[7]).T), trail.radii[7])
    for trace in (line, diamonds):
        np.testing.assert_allclose(np.c_[trace.x, trace.y], trail.plain.centers[:8])
    np.testing.assert_allclose(plot_trail(trail, RUN, "displacement").data[0].y, trail.plain.displacement)
    assert next(plot_trail(trail, RUN, "variance").select_traces({"name": "estimate"})).y == (trail.variance,)


def test_a_trail_without_an_estimate_says_why():
    run = core.mean_shift([[0, 0], [0, 0], [1, 1]])
    trail = core.grow_window(run.points, [0, 0])
    for chart in ("window", "displacement", "variance"):
        assert plot_trail(trail, run, chart).layout.title.subtitle.text == trail.reason


def test_a_sweep_and_a_ladder_mark_their_best():
    sweep, ladder = core.sweep(POINTS, over="k"), core.clues(POINTS)
    for result, value in ((sweep, sweep.best.value), (ladder, ladder.k)):
        assert next(plot_sweep(result).select_traces({"name": "clusters, best"})).x == (value,)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: plot_run(POINTS), "not a ndarray"),
        (lambda: plot_run(RUN, step=999), "The step"),
        (lambda: plot_run(RUN, x="z"), "column 1, column 2"),
        (lambda: plot_run(RUN, colour=[1, 2]), "each of the 90 rows"),
        (lambda: plot_run(RUN, table=FRAME[:9]), "9 rows"),
        (lambda: plot_trail(RUN, RUN), "grow_window"),
        (lambda: plot_scores(RUN, RUN), "score_steps"),
        (lambda: plot_scores(RUN, core.score_steps(RUN, names=[])), "include one of"),
        (lambda: plot_sweep(RUN), "core.sweep"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
