"""Another file is prepared as the first was, and labelled with its clusters."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from meanshift_lab import data
from meanshift_lab.components import analysis, exports
from meanshift_lab.components.model import SettingError
from meanshift_lab.components.views.explore.panels import new_rows as panel
from tests.customers import INCOME, SPENDING, as_file, customers, opening

FRAME, _ = customers()
NEXT, TRUTH = customers((5, 6, 7, 8, 9), seed=1)
FIVE = {"columns": "3,4", "method": "kernel", "scaling": "standard", "bandwidth": "0.3"}


def labelling(raw, first=FRAME, **query):
    return opening(as_file(first), raw, **FIVE | query)


@pytest.mark.parametrize("scaling", ["none", "standard", "robust", "rows", "sphere"])
@pytest.mark.parametrize("log", [False, True])
def test_a_tables_own_rows_are_prepared_to_the_same_points(scaling, log):
    frame = FRAME.astype({"Age": float})
    frame.loc[::9, "Age"] = np.nan
    first = data.prepare(frame, scaling=scaling, log=log, fill=True)
    again = data.prepare_like(frame.iloc[:30, ::-1], first)
    assert again.points == pytest.approx(first.points[:30])
    assert again.filled.tolist() == first.filled[:30].tolist()


def test_rows_that_cannot_be_prepared_are_left_out_with_the_cause():
    first = data.prepare(pd.DataFrame({"a": [1.5, 2.5, 4], "b": [2.5, 1, 7]}), log=True)
    new = data.prepare_like(pd.DataFrame({"a": [1, np.nan, -1, 2], "b": [1, 1, 1, 2]}), first)
    assert new.rows.tolist() == [0, 3]
    assert new.notes == (
        "1 row left out for a gap in “a”.",
        "1 row left out for a value with no logarithm.",
    )
    places = data.prepare(pd.DataFrame({"lat": [50.5, 51.2, 52], "lon": [3.3, 1.5, 2]}), ["lat", "lon"])
    assert data.prepare_like(pd.DataFrame({"LON": [3.3, 1], "Lat": [50.5, 120]}), places).points == pytest.approx(
        places.points[:1]
    )
    with pytest.raises(ValueError, match="No row can be labelled"):
        data.prepare_like(pd.DataFrame({"a": [None, None], "b": [1, 2]}), first)


def test_the_export_has_the_new_files_own_cells_with_labels_and_marks_far_rows():
    frame = NEXT.iloc[:, ::-1].rename(columns={INCOME: INCOME.upper()}).astype({SPENDING: "Int64"})
    frame.loc[0, INCOME.upper()], frame.loc[1, SPENDING] = 400, None
    request = labelling(as_file(frame, sep=";"), export="new-csv")
    exports.render(request)
    (download,) = request.published.values()
    written = pd.read_csv(io.BytesIO(download.content), sep=";")
    assert download.file_name == "next-clusters.csv"
    assert list(written) == [*frame, "cluster", "confidence", "far"]
    assert written["cluster"][2:].tolist() == TRUTH[2:].tolist()
    assert written["far"].fillna(-1).tolist() == [1, -1] + [0] * 33
    assert "1 is far from every cluster. 1 row left out for a gap" in analysis.new_rows_line(analysis.new_rows(request))


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (NEXT.drop(columns=SPENDING), r"next.csv: The table lacks the column “Spending Score \(1-100\)”"),
        (NEXT.drop(columns=[INCOME, SPENDING]), "lacks the columns “Annual Income.*”, “Spending"),
        (NEXT.assign(**{INCOME: "some"}), r"“Annual Income \(k\$\)” does not hold numbers"),
    ],
)
def test_a_missing_column_is_named(frame, words):
    with pytest.raises(ValueError, match=words):
        analysis.new_rows(labelling(as_file(frame)))


def test_a_file_that_the_server_has_lost_is_asked_for_again():
    with pytest.raises(SettingError, match="Choose it again"):
        analysis.new_rows(labelling(None, other="gone"))


def test_doubts_are_settled_as_in_the_first_table_and_the_sheet_with_the_columns_is_found():
    first = b"a\tb\n" + b"1,25\t2,5\n1,5\t2,25\n9,5\t9,25\n9,25\t9,5\n" * 3
    request = opening(
        first, b"a\tb\n9,125\t9,375\n1,125\t2,375\n", columns="0,1", method="kernel", bandwidth="1", scaling="none"
    )
    assert analysis.new_rows(request).prepared.points.tolist() == [[9.125, 9.375], [1.125, 2.375]]
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, frame in {"ages": NEXT[["Age"]], "May": NEXT, "June": NEXT[:12]}.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    assert analysis.new_rows(labelling(book.getvalue())).table.report.sheet == "May"
    assert len(analysis.new_rows(labelling(book.getvalue(), other_sheet="2")).fit.labels) == 12


def test_other_units_are_noticed():
    new = analysis.new_rows(labelling(as_file(NEXT.assign(**{INCOME: NEXT[INCOME] * 1000}))))
    assert "check that the two tables have the same units" in analysis.new_rows_line(new)


@pytest.mark.parametrize(
    "query", [{"columns": "3"}, {"columns": "2,3,4"}, {"x": "4", "y": "3", "scaling": "none"}, {"log": "1"}]
)
def test_the_stage_has_every_new_row_on_clustered_axes(query):
    far_off = NEXT.assign(**{INCOME: NEXT[INCOME].mask(NEXT.index == 0, 9000)})
    dots, lines, rings = json.loads(panel.render(labelling(as_file(far_off), **query))["new-layer.data-layer"])["marks"]
    assert len(dots["x"]) == 35
    assert np.isfinite([dots["x"], dots["y"]]).all()
    assert lines["x"][1::3] == rings["x"] == dots["x"][-len(rings["x"]) :]
    if "x" in query:
        assert (rings["x"][0], rings["y"][0]) == (NEXT[SPENDING][0], 9000)


def test_no_new_row_is_drawn_on_an_axis_that_was_not_clustered():
    values = panel.render(labelling(as_file(NEXT), x="2"))
    assert json.loads(values["new-layer.data-layer"])["marks"] == []
    assert "choose clustered columns" in values["new-key.children"]
