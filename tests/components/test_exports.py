import io
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

from meanshift_lab import data
from meanshift_lab.components import exports
from meanshift_lab.components.exports.script import PASTED, script_text
from meanshift_lab.components.model import clustering
from meanshift_lab.components.model.request import Request, ServerState, Upload
from meanshift_lab.components.model.settings import Settings
from meanshift_lab.components.ui.feed import FACTS
from tests.datasets import asking

NAME = "it's {mine}') #.csv"


def untidy():
    random = np.random.default_rng(1)
    values = np.repeat([[2, 1000], [9, 9000]], 30, axis=0) * random.lognormal(0, 0.08, (60, 2))
    rows = [f"{row:04d};{a:.3f};{b:.1f};{row % 3 + 1}".replace(".", ",") for row, (a, b) in enumerate(values)]
    rows[5] = "0005;;900,5;1"
    return "\r\n".join(["code;größe')#;mass\\;n", *rows]).encode("cp1252")


def export(kind, **query):
    lab = ServerState()
    lab.uploads.set("id", Upload(NAME, untidy()))
    request = Request(lab, Settings.parse({"export": kind, **query}), "id")
    return lab.results.get(exports.render(request)[FACTS]["download"].removeprefix("download/"))


@pytest.mark.parametrize(
    "query",
    [
        {"sample": "upload"},
        {"sample": "upload", "method": "kernel", "log": "1", "scaling": "robust", "weights": "3", "columns": "1,2"},
        {"sample": "upload", "method": "neighbours", "columns": "1,2", "strokes": "erase_0.1_-1_-1,spray_0.2_4_4"},
        {"sample": "broken_ring", "k": "200", "sinks": "0_0_0.09"},
        {
            "sample": "blobs",
            "seed": "5",
            "size": "200",
            "blurring": "1",
            "steps": "30",
            "crystallise": "1",
            "radius": "3",
        },
        {"sample": "prostate", "index": "ch"},
    ],
)
def test_the_script_writes_the_exported_labels(query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["script.py"])
    (tmp_path / NAME).write_bytes(untidy())
    (tmp_path / "script.py").write_bytes(export("script", **query).content)
    runpy.run_path("script.py")
    labelled = export("csv", **query)
    assert (tmp_path / labelled.file_name).read_bytes() == labelled.content


def test_drawing_on_a_file_leaves_its_rows_as_they_were():
    labelled = export("csv", sample="upload", columns="1,2", strokes="spray_0.2_4_4,erase_0.8_-1_-1").content
    lines = labelled.split(b"\r\n")
    assert [line.rpartition(b";")[0] for line in lines if line] == untidy().split(b"\r\n")
    assert all(line.endswith(b";") for line in lines[1:31])


def test_modes_and_paths_are_in_the_tables_own_units():
    query = {"sample": "upload", "method": "kernel", "kernel": "flat", "bandwidth": "1.2", "columns": "1,2"}
    frame = data.read_table(untidy()).iloc[:, 1:3].dropna()
    modes, paths = (pd.read_csv(io.BytesIO(export(kind, **query).content)) for kind in ("modes", "paths"))
    assert modes["size"].tolist() == [30, 29]
    means = np.array([frame[29:].mean(), frame[:29].mean()])
    assert modes.iloc[:, 2:].to_numpy() == pytest.approx(np.hstack([means, means]), rel=1e-6)
    start = paths[paths["step"] == 0]
    assert start["row"].tolist() == (frame.index + 1).tolist()
    assert start.iloc[:, 3:].to_numpy() == pytest.approx(frame.to_numpy())


def test_scores_are_exported_for_every_step_of_a_long_run():
    scores = pd.read_csv(io.BytesIO(export("scores", size="100", steps="90").content))
    assert scores["step"].tolist() == list(range(91))
    assert scores["groups"].is_monotonic_decreasing


def test_paths_past_the_limit_are_of_a_sample_and_the_name_says_so(monkeypatch):
    monkeypatch.setattr(exports, "MOST_PATH_CELLS", 2000)
    paths = export("paths", steps="3")
    assert paths.file_name == "two_normals-paths-of-100-sampled-rows.csv"
    assert pd.read_csv(io.BytesIO(paths.content))["row"].nunique() == 100


def test_the_script_for_pasted_cells_needs_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = ServerState(opened={"id": Upload(PASTED, b"x\ty\n" + b"1\t2\n1.1\t\n9\t9.5\n9.2\t9.1\n" * 5)})
    request = Request(lab, Settings.parse({"sample": "upload", "method": "kernel", "fill": "1"}), "id")
    exec(script_text(request), {})
    (written,) = tmp_path.iterdir()
    assert written.read_bytes() == exports.EXPORTS["csv"].make(request)
    assert data.read_table(written)["filled"].sum() == 5


def test_a_tables_own_names_never_collide_with_ours():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["size", "step", "cluster"])
    for kind in ("csv", "modes", "paths", "variances"):
        names = exports.EXPORTS[kind].make(asking(frame, columns="0,1,2")).decode().splitlines()[0].split(",")
        assert len(set(names)) == len(names)


def test_shares_as_weights_work_with_k_nearest():
    frame = pd.DataFrame({"x": np.r_[np.arange(20), np.arange(20) + 100] + 0.5, "share": 1 / 40})
    run = clustering(asking(frame, method="neighbours", k="20", weights="1")).run
    assert run.labels.tolist() == [0] * 20 + [1] * 20
