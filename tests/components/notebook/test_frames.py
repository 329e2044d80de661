import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import meanshift_lab
from meanshift_lab import core, data, to_frame
from tests.datasets import three_blobs

POINTS, TRUTH = three_blobs(90)
FRAME = pd.DataFrame(POINTS * [1, 100] + 1000, columns=["length", "size"], index=[f"r{at}" for at in range(90)])
PLAIN = pd.DataFrame(POINTS, columns=["a", "b"])


def test_core_loads_nothing_but_numpy():
    script = """import sys; before = set(sys.modules); import meanshift_lab.core; meanshift_lab.__version__
print(*sorted({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if "cython" not in name] == ["meanshift_lab", "numpy"]


def test_the_package_lists_its_names_and_has_no_others():
    assert {"show", "core", "__version__"} <= set(dir(meanshift_lab))
    assert not hasattr(meanshift_lab, "nothing")


@pytest.mark.parametrize("method", [core.mean_shift, core.auto, core.clues, lambda points: core.auto(points).cut(2)])
def test_every_method_keeps_the_names_of_the_columns(method):
    result = method(PLAIN)
    rows = to_frame(result)
    pd.testing.assert_frame_equal(rows[["a", "b"]], PLAIN)
    assert rows["cluster"].tolist() == result.labels.tolist()
    assert list(to_frame(method(POINTS), "modes")) == ["size", "column 1", "column 2"]


def test_a_table_lends_its_index_and_keeps_a_name_that_is_also_ours():
    run = core.mean_shift(FRAME, bandwidth=200, weights=1 + TRUTH)
    assert to_frame(run, table=FRAME)["weight"].to_dict() == dict(zip(FRAME.index, 1 + TRUTH, strict=True))
    modes = to_frame(run, "modes")
    assert (modes["size"].tolist(), modes["size (2)"].tolist()) == (run.modes[:, 1].tolist(), run.sizes.tolist())
    paths = to_frame(run, "paths", table=FRAME)
    assert paths.loc[(2, "r7"), ["length", "size"]].tolist() == run.positions(2)[7].tolist()


def test_prepared_points_come_back_in_the_tables_units_and_rows():
    gappy = FRAME.reset_index(drop=True).drop(index=3).reindex(range(90))
    gappy = gappy[::-1][3:]
    prepared = data.prepare(gappy, scaling="standard")
    best = core.auto(prepared.points)
    pd.testing.assert_frame_equal(to_frame(best, table=prepared)[["length", "size"]], gappy.dropna())
    variances = to_frame(core.cluster_variances(prepared.points, best.labels), table=prepared)
    means = gappy.dropna().groupby(best.labels).mean()
    np.testing.assert_allclose(variances["centre: size"].sort_index(), means["size"], rtol=0.01)


def test_the_other_results():
    best, ladder, sweep = core.auto(PLAIN), core.clues(PLAIN), core.sweep(PLAIN)
    assert to_frame(best, "tree").dropna(subset="cluster")["size"].tolist() == [30, 30, 30]
    assert to_frame(ladder, "rungs").query("won")["k"].tolist() == [ladder.k]
    assert to_frame(sweep).query("best and stable").index.tolist() == [sweep.best.value]
    scores, trail = core.score_steps(best.run), core.grow_window(PLAIN, POINTS[0])
    assert to_frame(scores)["groups"].iloc[[0, -1]].tolist() == [90, 3]
    windows = to_frame(trail).loc["shared"]
    assert (windows.index.tolist(), windows["b"].tolist()) == (
        trail.radii.tolist(),
        trail.shared.centers[:, 1].tolist(),
    )

    variances, table = core.cluster_variances(PLAIN, TRUTH), data.load_table(PLAIN.to_csv().encode())
    assert "sigma: b" in to_frame(variances)
    told = {"3 clusters": (best, best.run, ladder, sweep, variances), f"sigma {trail.sigma:.3g}": (trail,)}
    for fact, results in (told | {"groups 3": (scores,), "90 rows": (table, data.prepare(PLAIN))}).items():
        for text in map(repr, results):
            assert fact in text
            assert len(text) < 200


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"form": "rungs"}, "rows, modes, paths"),
        ({"form": PLAIN}, "as table="),
        ({"table": PLAIN[:5]}, "5 rows"),
        ({"table": PLAIN.assign(c=1)}, "3 columns"),
        ({"table": POINTS}, "must be a DataFrame"),
        ({"result": POINTS}, "no DataFrame form"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        to_frame(**{"result": core.mean_shift(POINTS), **options})
