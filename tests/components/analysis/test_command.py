"""The `cluster` command, and the report that it shares with the page."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from meanshift_lab import core, data
from meanshift_lab.components import analysis, command, exports
from meanshift_lab.components.model import clustering
from tests.customers import INCOME, SPENDING, as_file, customers, opening
from tests.datasets import asking

FRAME, TRUTH = customers()
NEXT, NEXT_TRUTH = customers((9, 8, 7, 6, 5), seed=1)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mall.csv").write_bytes(as_file(FRAME))
    NEXT.to_excel("next.xlsx", index=False)


def test_the_default_job_is_the_pages(tmp_path, capsys):
    assert command.main(["mall.csv", "-o", "out.csv", "-o", "out.html"]) == 0
    request = opening(as_file(FRAME))
    assert (tmp_path / "out.csv").read_bytes() == exports.EXPORTS["csv"].make(request)
    assert (tmp_path / "out.html").read_bytes() == exports.EXPORTS["report"].make(request)
    printed = capsys.readouterr()
    assert analysis.descriptions(request)[0].sentence in printed.out
    assert printed.err == ""


def test_a_project_labels_new_rows_and_exports_its_own(capsys):
    columns = ["--column", INCOME, "--column", SPENDING]
    assert command.main(["mall.csv", *columns, "--set", "clusters=5", "-o", "work.mslab", "-q"]) == 0
    assert capsys.readouterr().out == ""
    assert command.main(["next.xlsx", "--project", "work.mslab", "-o", "new.xlsx"]) == 0
    assert pd.read_excel("new.xlsx", engine="openpyxl")["cluster"].tolist() == NEXT_TRUTH.tolist()
    assert command.main(["work.mslab", "--confidence", "-o", "own.csv"]) == 0
    own = pd.read_csv("own.csv")
    assert core.adjusted_rand(own["cluster"], TRUTH) == 1
    assert own["confidence"].min() > 0.8


@pytest.mark.parametrize("more", [[], ["--set", "spatial_bandwidth=4"]])
def test_a_picture_is_segmented_as_on_the_page(more, capsys):
    stripes = np.array([[250, 0, 0], [0, 0, 250], [250, 0, 0]], dtype=np.uint8).repeat(10, axis=0)
    Image.fromarray(np.tile(stripes, (20, 1, 1))).save("flag.png")
    assert command.main(["flag.png", *more, "--confidence", "-o", "out.csv", "-o", "out.html", "-o", "out.mslab"]) == 0
    assert "Segment" in capsys.readouterr().out
    assert command.main(["out.mslab", "-o", "again.csv"]) == 0
    assert pd.read_csv("again.csv").equals(pd.read_csv("out.csv"))
    assert pd.read_csv("out.csv")["cluster"].nunique() == 2 + bool(more)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mall.csv -o mall.csv", "would be overwritten"),
        ("mall.csv -o out.txt", "must end in"),
        ("mall.csv -o nowhere/out.csv", "no folder"),
        ("mall.csv -o out.csv --set k", "NAME=VALUE"),
        ("next.xlsx -o out.csv --project p --set k=3", "brings its own"),
        ("absent.csv -o out.csv", "cannot be opened"),
        ("mall.csv -o out.csv --column Height", "no column “Height”"),
        ("mall.csv -o out.csv --set weights=age", "no column “age”. Did you mean “Age”?"),
        ("mall.csv -o out.csv --set colours=3", "no setting “colours”"),
        ("mall.csv -o out.csv --set clusters=many", "whole number"),
        ("next.xlsx -o out.csv --project mall.csv", "not a project"),
        ("doubt.txt -o out.csv", "--set 'decimal=,'"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(words, message, tmp_path, capsys):
    (tmp_path / "doubt.txt").write_text("x\ty\n1,234\t5,678\n2,345\t6,789\n")
    with pytest.raises(SystemExit) as stopped:
        sys.exit(command.main(words.split()))
    assert stopped.value.code
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("out.*"))


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_on_a_terminal_there_is_a_progress_bar_and_dash_is_not_imported():
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    script = "import sys; from meanshift_lab import app\ntry: app.main()\nfinally: print('dash' in sys.modules)"
    words = [sys.executable, "-c", script, "cluster", "mall.csv", "-o", "out.csv"]
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=theirs, check=True, text=True, timeout=120)
    assert b"Clustering:" in os.read(ours, 65_536)
    assert done.stdout.endswith("Wrote out.csv.\nFalse\n")
    os.close(ours), os.close(theirs)


def test_the_report_says_what_was_read_found_and_left_out_and_keeps_users_text_as_text():
    hostile = "<script>alert(1)</script>"
    frame = FRAME.rename(columns={INCOME: hostile}).replace("Male", "<img src=x>").astype({SPENDING: "Int64"})
    frame.loc[0, SPENDING] = None
    query = {"columns": "3,4", "clusters": "5"}
    key = analysis.cluster_keys(opening(as_file(frame), **query))[0]
    request = opening(as_file(frame), **query, names=f"{key}={{{{ 7*7 }}}}<i>")
    report = BeautifulSoup(exports.EXPORTS["report"].make(request), "html.parser")
    assert not report.select("script, img, i, link, [src], [href]")
    assert len(report.select("figure g circle")) == 199
    text = " ".join(report.get_text(" ").split())
    sigma = core.cluster_variances(*(getattr(clustering(request).run, name) for name in ("points", "labels")))
    for words in (
        "5 clusters",
        "0 · {{ 7*7 }}<i>",
        hostile,
        "<img src=x>",
        "1 row left out for a gap",
        "Not clustered (a row counter): CustomerID",
        "changed by hand",
        f"{sigma.clusters[0].trail.sigma:.2f}",
        *(each.sentence for each in analysis.descriptions(request)),
    ):
        assert words in text


@pytest.mark.parametrize(
    "query",
    [
        {"columns": "0", "size": "60"},
        {"size": "300", "bandwidth": "0.05"},
        {"size": "60", "bandwidth": "99"},
        {"sample": "iris", "log": "1", "x": "0"},
    ],
)
def test_the_report_has_a_picture_of_any_run(query):
    report = BeautifulSoup(exports.EXPORTS["report"].make(asking(**query)), "html.parser")
    dots = [(float(dot["cx"]), float(dot["cy"])) for dot in report.select("figure g circle")]
    assert len(dots) >= 60
    assert all(0 < x < 720 and 0 < y < 424 for x, y in dots)
    assert "nan" not in report.get_text(" ").split()


def test_equal_rows_have_a_report_too():
    table = data.frame_csv(pd.DataFrame({"x": [2.5] * 12, "y": [1.5] * 12}))
    assert b"12 rows, all in one cluster: x 2.5, y 1.5." in exports.EXPORTS["report"].make(opening(table))
