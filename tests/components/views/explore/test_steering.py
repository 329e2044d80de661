"""Steering Auto from the page, against the library's own cuts."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from dash import html

from meanshift_lab import core, data
from meanshift_lab.components import exports
from meanshift_lab.components.exports.script import script_text
from meanshift_lab.components.model import Request, ServerState, Settings, Upload, clustering, dataset, reruns
from meanshift_lab.components.ui import palette_of
from meanshift_lab.components.views import explore
from meanshift_lab.components.views.explore import steering
from tests.datasets import asking, three_blobs


class Tab:
    def __init__(self):
        self.lab, self.query = ServerState(), {"sample": "blobs", "size": "400", "method": "auto"}

    @property
    def request(self):
        return Request(self.lab, Settings.parse(self.query))

    @property
    def labels(self):
        return clustering(self.request).run.labels

    @property
    def colours(self):
        return np.array(palette_of(self.request).colours)[self.labels]

    def buttons(self, branch=0):
        values = steering.render(Request(self.lab, Settings.parse(self.query | {"branch": str(branch)})))
        every = [*values["cluster-counter.children"], values["split-holder.children"], *values["join-with.children"]]
        buttons = [each for each in every if isinstance(each, html.Button) and not each.disabled]
        return {getattr(each, "title", each.children): json.loads(getattr(each, "data-set")) for each in buttons}

    def press(self, label, branch=0):
        changed = self.query | self.buttons(branch)[label]
        self.query = {name: text for name, text in changed.items() if text is not None}


def test_fewer_and_more_cut_the_one_tree_again(monkeypatch):
    tab = Tab()
    expected = [core.auto(dataset(tab.request).prepared.points, n_clusters=n).labels for n in (5, 6, 5, 4, 3)]
    assert tab.labels.max() == 3
    monkeypatch.delattr(core, "auto")
    for label, labels in zip(["More", "More", "Fewer", "Fewer", "Fewer"], expected, strict=True):
        tab.press(label)
        assert (tab.labels == labels).all()


@pytest.mark.parametrize("seed", range(6))
def test_each_move_changes_one_cluster_and_no_other_colour(seed):
    tab, random = Tab(), np.random.default_rng(seed)
    for _ in range(10):
        before, colours = tab.labels, tab.colours
        branch = int(random.integers(before.max() + 1))
        offered = [label for label in tab.buttons(branch) if label != "Reset"]
        label = random.choice(offered[:4])
        tab.press(label, branch)
        after = tab.labels
        assert after.max() - before.max() == (1 if label in ("More", "Split") else -1)
        coarse, fine = sorted([before, after], key=np.max)
        (changed,) = [cluster for cluster in set(coarse) if len(set(fine[coarse == cluster])) > 1]
        assert len(set(zip(coarse, fine, strict=True))) == fine.max() + 1
        assert (tab.colours == colours)[coarse != changed].all()
        assert len(set(tab.colours)) == after.max() + 1
        if label == "Split":
            assert changed == branch
    tab.press("Reset")
    assert tab.query == Tab().query


def test_the_script_and_the_reruns_carry_the_cut(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = Tab()
    tab.press("Split", 1)
    tab.press("Join 0 and 2")
    tab.press("More")
    names = {}
    exec(script_text(tab.request), names)
    assert (names["run"].labels == tab.labels).all()
    assert len(reruns(tab.request).survival) == 5


def test_a_faint_dip_that_is_not_made_is_pointed_out_and_not_denied():
    frame = pd.DataFrame(np.random.default_rng(17).uniform(size=(100, 2)), columns=["x", "y"])
    assert core.auto(frame).tree.strengths[0] == 0.5
    assert "the next split follows a faint dip" in str(explore.render(asking(frame)))
    assert "no evidence" not in core.auto(frame, n_clusters=2).reason


def test_too_many_clusters_are_refused_with_the_limit():
    with pytest.raises(ValueError, match=r"at most \d+ clusters"):
        clustering(asking(sample="blobs", method="auto", clusters="5000"))


def test_outliers_are_counted_drawn_and_exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    far = [[-25.0, 30.0], [40.0, -20.0]]
    frame = pd.DataFrame(np.vstack([three_blobs(300)[0], far]), columns=["x", "y"])
    asked = asking(frame)
    values = explore.render(asked)
    assert values["headline.children"] == "3 clusters · separate · 2 outliers"
    (mark,) = [mark for mark in values["stage.figure"]["layout"]["meta"]["marks"] if mark.get("symbol") == "diamond"]
    assert np.transpose([mark["x"], mark["y"]]) == pytest.approx(np.array(far))
    exported = exports.EXPORTS["csv"].make(asked)
    assert np.flatnonzero(pd.read_csv(io.BytesIO(exported))["outlier"]).tolist() == [300, 301]
    (tmp_path / "mine.csv").write_bytes(asked.upload.raw)
    monkeypatch.setattr("sys.argv", ["script.py"])
    exec(script_text(asked), {})
    assert (tmp_path / "mine-clusters.csv").read_bytes() == exported


def test_clusters_of_one_row_are_called_stray_rows():
    strays = np.column_stack([100 + 20.0 * np.arange(70), np.zeros(70)])
    frame = pd.DataFrame(np.vstack([three_blobs(300)[0], strays]), columns=["x", "y"])
    values = explore.render(asking(frame, method="kernel", bandwidth="2", scaling="none"))
    assert values["headline.children"].startswith("3 clusters and 70 stray rows")


def test_a_doubt_about_the_file_and_what_was_left_out_stand_beside_the_result():
    def notes(raw, **query):
        lab = ServerState(opened={"id": Upload("t.csv", raw)})
        request = Request(lab, Settings.parse({"sample": "upload", "method": "kernel", **query}), "id")
        return str(explore.render(request)["reading-notes.children"])

    pairs = b"1,5\n2,2\n3,1\n7,4\n"
    assert data.load_table(pairs).report.questions[0].text in notes(pairs)
    assert notes(pairs, separator=",", header="0") == "[]"
    assert "1 row" in notes(b"x,y\n1.5,2\n2.5,\n3.5,1\n7.5,4\n")
