import csv
import io
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

from meanshift_lab.data import (
    frame_csv,
    labelled_csv,
    labelled_xlsx,
    load_sample,
    load_table,
    needs_apostrophes,
    prepare,
    safe_file_name,
    table_from_frame,
)


def exported(export, raw):
    table = load_table(raw)
    prepared = prepare(table.frame, ["x"])
    return export(table, prepared, np.arange(len(prepared.rows)))


def sheet_of(raw):
    return openpyxl.load_workbook(io.BytesIO(raw)).active


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("id;x\r\n007;1,50\r\n008;NA\r\né;-1.200,0\r\n", "id;x;cluster\r\n007;1,50;0\r\n008;NA;\r\né;-1.200,0;1\r\n"),
        ('x,t\n-.5,"a, ""b"""\n 2 ,"c\nd"\n', 'x,t,cluster\n-.5,"a, ""b""",0\n 2 ,"c\nd",1\n'),
        ('"x","t"\n"1","a"\n"2",""\n', '"x","t","cluster"\n"1","a","0"\n"2","","1"\n'),
        ('"x" "t"\n"a" 1 NA\n"b" NA "c"\n"d" 3 "e"\n', '"x" "t" "cluster"\n"a" 1 NA 0\n"b" NA "c" ""\n"d" 3 "e" 1\n'),
        ("x\tx\t\tCluster\n1\t2\t\t5\n3\t4\t\t6\n", "x\tx\t\tCluster\tcluster_2\n1\t2\t\t5\t0\n3\t4\t\t6\t1\n"),
        ("Title\nt,x\n,cm\na,1\n,\nb,2\nTotal,3\n\n\n", "t,x,cluster\n,cm,\na,1,0\n,,\nb,2,1\nTotal,3,\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_goes_back_as_it_came(before, after, encoding):
    assert exported(labelled_csv, before.encode(encoding)) == after.encode(encoding)


def test_no_header_is_invented():
    table = load_table(b"1.5\t2\n3\t4.5\n")
    assert labelled_csv(table, prepare(table.frame), [1, 0]) == b"1.5\t2\t1\n3\t4.5\t0\n"


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1+1", "-1e3+cmd|x"]
HARMLESS = ["-3", "-.18", "-1,5", "-1 200,5", "-1e-05", "+4", "-5%", "-$3.00", "-inf", "-", "a=b"]


def with_cells(cells):
    csv.writer(text := io.StringIO()).writerows([["x", "=name"], *([row, cell] for row, cell in enumerate(cells))])
    return text.getvalue().encode()


def test_formulas_stay_text_and_numbers_stay_as_they_are():
    cells = FORMULAS + HARMLESS
    expected = ["'=name", *(f"'{cell}" for cell in FORMULAS), *HARMLESS]
    for raw in (exported(labelled_csv, with_cells(cells)), frame_csv(pd.DataFrame({"x": 1, "=name": cells}))):
        assert [row[1] for row in csv.reader(io.StringIO(raw.decode()))] == expected


def test_an_apostrophe_is_announced_only_when_it_is_added():
    for cell in FORMULAS + HARMLESS:
        assert needs_apostrophes(load_table(with_cells(["a", cell]).replace(b"=name", b"n"))) == (cell in FORMULAS)
    assert needs_apostrophes(load_table(with_cells(["a", "b"])))


def test_a_telephone_number_stays_text_in_xlsx():
    raw = b"x,phone\n1.5,+491733447799\n2.5,491733447700\n"
    assert sheet_of(exported(labelled_xlsx, raw))["B2"].value == "+491733447799"


def test_names_in_a_result_table_never_collide():
    assert frame_csv(pd.DataFrame([[1, 2]], columns=["size", "size"])).startswith(b"size,size (2)\r\n")


def test_xlsx_text_is_text():
    cells = [*FORMULAS, "<b>&amp;</b>", "http://example.com", "007", "two\nlines", "東京"]
    column = sheet_of(exported(labelled_xlsx, with_cells(cells)))["B"]
    assert [(cell.value, cell.data_type) for cell in column] == [(cell, "s") for cell in ["=name", *cells]]


def test_xlsx_holds_characters_that_xml_cannot():
    cells = ["bell\x07", "_x0041_", "plain"]
    assert load_table(exported(labelled_xlsx, with_cells(cells))).frame["=name"].tolist() == cells


def test_xlsx_numbers_are_numbers_unless_they_say_more():
    raw = b"zip;x;p\n01234;1.200,5;5%\n90210;NA;6%\n00501;-3;\n"
    assert list(sheet_of(exported(labelled_xlsx, raw)).values) == [
        ("zip", "x", "p", "cluster"),
        ("01234", 1200.5, "5%", 0),
        ("90210", "NA", "6%", None),
        ("00501", -3, None, 1),
    ]


@pytest.mark.parametrize(
    ("export", "read"), [(labelled_csv, pd.read_csv), (labelled_xlsx, partial(pd.read_excel, engine="openpyxl"))]
)
def test_a_sample_is_exported_whole(export, read):
    table = load_sample("penguins")
    prepared = prepare(table.frame)
    frame = read(io.BytesIO(export(table, prepared, prepared.rows)))
    pd.testing.assert_frame_equal(frame.iloc[:, :-1], table.frame)
    pd.testing.assert_series_equal(frame.cluster, frame.index.to_series(name="cluster").where(frame.body_mass_g > 0))


@pytest.mark.parametrize("export", [labelled_csv, labelled_xlsx])
def test_labels_stay_with_their_rows_across_blocks(export):
    table = table_from_frame(pd.DataFrame({"x": np.arange(140_000)}), "long")
    frame = load_table(export(table, prepare(table.frame), np.arange(140_000) % 7)).frame
    assert len(frame) == 140_000
    assert (frame.cluster == frame.x % 7).all()


def test_result_tables_lose_no_digits():
    frame = pd.DataFrame({"step": [0, 1], "score": [0.1 + 0.2, np.nan], "ch": [np.inf, -1e-300], "é": [True, False]})
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(frame_csv(frame)), engine="pyarrow"), frame, check_exact=True)
    assert frame_csv(frame[:0]).decode("utf-8-sig") == "step,score,ch,é\r\n"


def test_what_cannot_be_exported_is_refused():
    table = table_from_frame(pd.DataFrame({"x": np.arange(1_048_576)}), "long")
    prepared = prepare(table.frame)
    with pytest.raises(ValueError, match=r"at most 1,048,576 rows.*CSV"):
        labelled_xlsx(table, prepared, prepared.rows)
    with pytest.raises(ValueError, match="label for each"):
        labelled_csv(table, prepared, [0, 1])
    with pytest.raises(ValueError, match="another table"):
        labelled_csv(load_sample("iris"), prepared, prepared.rows)
    with pytest.raises(ValueError, match="32,767 characters"):
        exported(labelled_xlsx, with_cells(["a", "b" * 40_000]))


@pytest.mark.parametrize(
    ("name", "suffix", "expected"),
    [
        ("penguins_raw.csv", "-clusters.csv", "penguins_raw-clusters.csv"),
        ("Größe 2.5.xlsx", "py", "Größe_2.5.py"),
        ('..\\../a"\r\n<b>.csv', ".png", "a_b.png"),
        ("Donne\u0301es e\u0301te\u0301.csv", ".csv", "Données_été.csv"),
        ("ข้อมูล.csv", ".csv", "ข้อมูล.csv"),
        ("आँकड़े.xlsx", ".csv", "आँकड़े.csv"),
        ("NUL.txt", ".csv", "_NUL.csv"),
        ("...", ".csv", "table.csv"),
    ],
)
def test_file_names(name, suffix, expected):
    assert safe_file_name(name, suffix) == expected
