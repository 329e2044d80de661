"""`show` outside Jupyter. tests/browser/test_jupyter.py has it in a notebook."""

import json
import queue
import threading
from urllib.error import HTTPError, URLError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import psutil
import pytest
from PIL import Image

from meanshift_lab import core, show
from meanshift_lab.components.analysis import cluster_keys
from meanshift_lab.components.exports.script import script_text
from tests.datasets import three_blobs

POINTS, TRUTH = three_blobs(90)
FRAME = pd.DataFrame(POINTS, columns=["a", "b"], index=[f"r{at}" for at in range(90)])
fetch = build_opener(ProxyHandler({})).open


@pytest.fixture(autouse=True)
def tabs(monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    return opened


def workers():
    return {child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())}


def report(lab, upload=None, **query):
    """As a tab does."""
    body = json.dumps({"tab": "a", "query": query, "upload": upload or lab._opened}).encode()
    fetch(Request(urljoin(lab.url, "shown"), body, {"Content-Type": "application/json"})).close()


def test_it_opens_a_tab_on_a_secret_address_and_closing_ends_everything(tabs):
    before = workers()
    lab = show(FRAME)
    assert tabs.get(timeout=5) == lab.url
    assert b"Mean-Shift Lab" in fetch(lab.url).read()
    assert workers() - before
    with pytest.raises(HTTPError, match="404"):
        fetch(urljoin(lab.url, "/_dash-layout"))
    threading.Timer(0.05, lab.close).start()
    lab.wait()
    assert workers() <= before
    with pytest.raises(URLError, match="refused"):
        fetch(lab.url)
    assert (repr(lab), core.adjusted_rand(lab.labels, TRUTH)) == ("Dashboard(closed)", 1)


def test_the_labels_follow_the_page_and_line_up_with_an_untidy_frame():
    odd = {
        "mixed": [1, "x", None] * 30,
        "bins": pd.cut(TRUTH, 2),
        "list": [[1]] * 90,
        "rare": pd.arrays.SparseArray(TRUTH),
    }
    frame = FRAME.assign(**odd, when=pd.Timestamp("2020-01-01"), flag=True).rename(columns={"flag": 7})
    frame.loc["r3", "a"] = np.nan
    frame = frame.reindex(["empty", *frame.index])
    with show(frame, columns=["a", "b"], scaling="none", method="kernel", bandwidth=0.7) as lab:
        complete = frame[["a", "b"]].dropna()
        assert lab.labels.index.equals(frame.index)
        assert lab.labels.dropna().tolist() == core.mean_shift(complete, bandwidth=0.7).labels.tolist()
        assert lab.prepared.index.equals(complete.index)
        assert lab.result.columns == ("a", "b")
        assert lab.prepared.points.tolist() == complete.to_numpy().tolist()

        report(lab, sample="upload", columns="0,1", clusters="2", strokes="outlier_0.1_5_5")
        assert lab.labels.index[lab.labels.isna()].tolist() == ["empty", "r3"]
        assert (lab.labels.nunique(), len(lab.result.labels), lab.settings["clusters"]) == (2, 90, "2")

        report(lab, sample="iris")
        with pytest.warns(UserWarning, match="These labels are of iris"):
            assert len(lab.labels) == 150


@pytest.mark.parametrize("frame", [FRAME.assign(kind=TRUTH.astype(str))[::-1], POINTS], ids=["frame", "array"])
def test_the_exported_script_runs_on_the_users_own_variable(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with show(frame, clusters=2) as lab:
        report(lab, **lab.settings, names=f"{cluster_keys(lab._shown[1])[1]}=Few")
        exec(script_text(lab._shown[1]), {"frame": frame})
    written = pd.read_csv(next(tmp_path.glob("*.csv")))
    assert written["cluster"].tolist() == lab.labels.tolist()
    assert written["cluster_name"].value_counts().to_dict() == {"Few": 30}
    assert lab.names == {1: "Few"}


def test_an_array_and_a_path(tmp_path):
    with show(np.column_stack([np.arange(90) / 90, POINTS, 1 + TRUTH]), weights=3) as lab:
        assert lab.prepared.columns == ("column 1", "column 2", "column 3")
    FRAME.to_csv(tmp_path / "mine.csv", sep=";", decimal=",")
    with show(tmp_path / "mine.csv") as lab:
        assert core.adjusted_rand(lab.labels, TRUTH) == 1


def test_a_picture_opens_with_its_own_method(tmp_path):
    halves = np.zeros((12, 12, 3), np.uint8)
    halves[:, 4:] = 200
    Image.fromarray(halves).save(tmp_path / "halves.png")
    with show(tmp_path / "halves.png") as lab:
        assert (lab.settings["method"], lab.labels.value_counts().tolist()) == ("segment", [96, 48])


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (FRAME, {"bandwith": 1}, "no setting “bandwith”. Did you mean “bandwidth”"),
        (FRAME, {"method": "magic"}, "method"),
        (FRAME, {"columns": ["a", "z"]}, "no column “z”"),
        (FRAME, {"port": -1}, "port"),
        (FRAME[:0], {}, "row"),
        ([["x"]], {}, "Give a DataFrame"),
    ],
)
def test_a_refusal_leaves_nothing_running(table, options, cause):
    before = workers()
    with pytest.raises(ValueError, match=cause):
        show(table, **options)
    assert workers() <= before
