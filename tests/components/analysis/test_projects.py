"""A project brings the work back, with its own labels, and is held to the limits of any upload."""

import io
import json
import struct
import tracemalloc
import zipfile
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from meanshift_lab import data
from meanshift_lab.components import analysis, exports, page
from meanshift_lab.components.model import SAVED, clustering, dataset, project_query
from meanshift_lab.data import project as project_format
from tests.customers import INCOME, as_file, customers, opening
from tests.datasets import asking

FRAME, TRUTH = customers()
EXAMPLE = Path(__file__).with_name("version-1.mslab").read_bytes()
"""Never replace it: every release must open it. Its labels cut two blobs across, as no method would."""


def reopened(saved, new_rows=None, **query):
    return opening(saved, new_rows, **project_query(data.read_manifest(saved)["settings"]) | query)


def test_the_saved_example_opens_with_its_own_labels_names_and_settings():
    request = reopened(EXAMPLE, b"depth,width\n0.9,5.5\n-0.9,0.5\n")
    frame = dataset(request).frame
    assert (dataset(request).table.name, frame.shape, request.settings.method) == ("größen.csv", (41, 3), "auto")
    assert clustering(request).run.labels.tolist() == (frame["depth"].dropna() > 0).astype(int).tolist()
    assert analysis.cluster_names(request) == {0: "Shallow", 1: "=Deep <ü>"}
    assert analysis.new_rows(request).fit.labels.tolist() == [1, 0]
    assert (
        exports.EXPORTS["csv"].make(request).decode("cp1252").splitlines()[0] == "site;width;depth;cluster;cluster_name"
    )


def test_every_part_of_the_page_shows_saved_labels_until_they_are_set_aside():
    request = reopened(EXAMPLE, b"depth,width\n0.9,5.5\n-0.9,0.5\n", panel="clusters")
    assert clustering(request).method is SAVED
    for feed in page.VIEW_MODULES["explore"].FEEDS:
        if feed.name not in ("agreement", "follow"):
            feed.render(request.under(request.settings.only(feed.fields)))
    assert b"saved labels" in exports.EXPORTS["report"].make(request)
    for change in ({"afresh": "1"}, {"clusters": "2"}):
        fresh = reopened(EXAMPLE, **change)
        assert clustering(fresh).method is not SAVED
        assert analysis.cluster_names(fresh) == {}


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"columns": "3,4", "clusters": "4", "log": "1", "x": "2"},
        {"columns": "3,4", "method": "kernel", "strokes": "erase_6_25_20,spray_3_120_50", "labels": "1"},
        {"method": "neighbours", "k": "30", "weights": "2", "fill": "1"},
        {"method": "kmeans", "centres": "5"},
        {"method": "mixture", "centres": "4", "start": "2"},
        {"method": "clues"},
        {"sample": "iris"},
        {"sample": "blobs", "size": "120", "seed": "3"},
    ],
)
def test_saving_and_opening_gives_the_same_run(query, tmp_path, monkeypatch):
    raw = b"Customers of May\n" + as_file(FRAME.assign(**{INCOME: FRAME[INCOME].mask(FRAME.index % 50 == 7)}))
    first = asking(**query) if "sample" in query else opening(raw, **query)
    first = first.under(first.settings.changed(names=urlencode({analysis.cluster_keys(first)[1]: "Second"})))
    saved = analysis.project_file(first)
    again = reopened(saved)
    assert clustering(again).method is clustering(first).method
    assert clustering(again).run.labels.tolist() == clustering(first).run.labels.tolist()
    assert analysis.cluster_names(again) == {1: "Second"}
    assert (
        clustering(again).result.predict(dataset(again).prepared.points).tolist()
        == clustering(first).run.labels.tolist()
    )
    assert again.settings.x == first.settings.x
    assert "sample" in query or data.read_project(saved).raw == raw
    assert analysis.project_file(again) == saved
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["script.py", "work.mslab"])
    Path("work.mslab").write_bytes(saved)
    exec(exports.EXPORTS["script"].make(again), {})
    assert next(tmp_path.glob("*.csv")).read_bytes() == exports.EXPORTS["csv"].make(again)


def changed(method=zipfile.ZIP_DEFLATED, **parts):
    """The example with other members, or with other entries in its manifest. None leaves a member out."""
    with zipfile.ZipFile(io.BytesIO(EXAMPLE)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["project.json"]) | parts.pop("manifest", {})
    members |= {"project.json": json.dumps(manifest)} | {name.replace("_", "."): part for name, part in parts.items()}
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    return output.getvalue()


def test_a_row_that_has_no_saved_label_follows_its_neighbour():
    lines = zipfile.ZipFile(io.BytesIO(EXAMPLE)).read("labels.csv").splitlines(keepends=True)
    whole, short = (
        clustering(reopened(each)).run.labels for each in (EXAMPLE, changed(labels_csv=b"".join(lines[:-1])))
    )
    assert short.tolist() == whole.tolist()


BAD = {
    "later release": changed(manifest={"version": 2}),
    "not a project": b"x,y\n1,2\n",
    "damaged: cut short": EXAMPLE[:-40],
    "damaged: no table": changed(table=None),
    "damaged: nested": changed(project_json="[" * 100_000),
    "damaged: a list": changed(project_json="[]"),
    "damaged: format": changed(manifest={"format": "other"}),
    "damaged: names": changed(manifest={"names": {"a": "b"}}),
    "damaged: surrogate": changed(manifest={"table": "\ud800"}),
    "damaged: settings": changed(manifest={"settings": {"k": 3}}),
    "damaged: huge label": changed(labels_csv="row,cluster\n1,0\n2,99999999999\n"),
    "damaged: overflow": changed(labels_csv=f"row,cluster\n1,0\n{'9' * 30},1\n"),
    "damaged: repeated row": changed(labels_csv="row,cluster\n1,0\n1,1\n"),
    "damaged: ragged": changed(labels_csv="row,cluster\n1,0,0\n2\n"),
    "damaged: bzip2": changed(zipfile.ZIP_BZIP2),
    "damaged: members": changed(**dict.fromkeys(map(str, range(10_001)), "")),
    "over the limit": changed(project_json=" " * 5_000_000),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_project_is_refused_in_words(kind):
    with pytest.raises(ValueError, match=kind.split(":")[0]):
        data.read_project(BAD[kind])


def test_no_damage_gives_anything_but_a_refusal():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(1500):
        damaged = bytearray(EXAMPLE)
        damaged[random.choice([random.integers(len(EXAMPLE)), random.integers(-200, 0)])] = random.integers(256)
        try:
            outcomes.add(data.read_project(bytes(damaged)).labels.tobytes())
        except ValueError as error:
            assert "project" in str(error)  # noqa: PT017
    assert outcomes == {data.read_project(EXAMPLE).labels.tobytes()}


def test_a_bomb_is_not_unpacked_even_if_it_lies_about_its_size(monkeypatch):
    monkeypatch.setitem(project_format.MOST_BYTES, "table", 2**20)
    bomb = changed(table=bytes(30_000_000))
    tracemalloc.start()
    for raw, words in (
        (bomb, "over the limit"),
        (bomb.replace(struct.pack("<I", 30_000_000), struct.pack("<I", 9)), "damaged"),
    ):
        with pytest.raises(ValueError, match=words):
            data.read_project(raw)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


def test_labels_are_never_put_on_other_columns():
    with pytest.raises(ValueError, match="of the columns “height”"):
        clustering(reopened(changed(manifest={"columns": ["height"]})))


def test_a_frame_with_no_file_cannot_be_saved():
    table = data.table_from_frame(pd.DataFrame({"x": [1.5, 2.5]}), "mine")
    with pytest.raises(ValueError, match="has none"):
        data.project_bytes(table, data.prepare(table.frame), [0, 1])
