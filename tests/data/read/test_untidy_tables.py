"""Headers, flags, gap codes and totals, each told by its evidence in the cells."""

import numpy as np
import pandas as pd
import pytest

from meanshift_lab.data import labelled_csv, left_out_line, load_table, prepare, read_table

NAN = np.nan
THREE = "1.5 2.5 3.1\n3.5 1.5 0.2\n7.5 4.5 1.8\n"
FIVE = "a,1.5,0.1,20.5,2\nb,2.5,0.3,22.5,3\nc,1.9,0.2,25.5,1\n"
STACKED = ["site", "Length mean", "Length sd", "Mass mean", "Mass sd"]
NUMBERED = ["column 1", "column 2", "column 3"]

HEADERS = {
    "short": ("x,y\n1.5,2.5,a\n3.5,1.5,b\n7.5,4.5,a", ["x", "y", "column 3"]),
    "short, over whole numbers": ("x,y\n15,25,a\n35,15,b\n75,45,a", ["x", "y", "column 3"]),
    "short, over row names": ("x,y\na,1.5,2.5\nb,3.5,1.5\nc,7.5,4.5", ["row names", "x", "y"]),
    "falling years": ("geo,2018,2017\nAA,70.2,79.7\nBB,81.2,80.5\nCC,77.3,76.4", ["geo", "2018", "2017"]),
    "years in no order": ("geo,2010,2018,1995\nAA,70,79,3\nBB,81,80,4\nCC,77,76,9", ["geo", "2010", "2018", "1995"]),
    "years over thousands": ("geo,2018,2017\nAA,1702,1797\nBB,2812,805\nCC,773,764", ["geo", "2018", "2017"]),
    "every fifth year": (
        "geo,2020,2015,2010\nAA,1702,1797,2011\nBB,2812,805,3\nCC,773,764,9",
        ["geo", "2020", "2015", "2010"],
    ),
    "one year": ("geo,2018\nAA,70.2\nBB,81.2\nCC,77.3", ["geo", "2018"]),
    "a flagged year": ("geo,2017,2018*\nAA,70.2,79.7\nBB,81.2,80.5\nCC,77.3,76.4", ["geo", "2017", "2018*"]),
    "prose": ("# Daily mean values\n# made by the station\n" + THREE, NUMBERED),
    "a sentence": ("# Daily mean values\n" + THREE, NUMBERED),
    "prose as wide as the table": ("% Daily mean values\n% made by me\n" + THREE, NUMBERED),
    "two words": ("# daily values\n" + THREE, NUMBERED),
    "prose with commas": ("# Rain, wind, sun\n# by Ann\n" + THREE.replace(" ", ","), NUMBERED),
    "names after prose": ("# Daily mean values\n# t rain wind\n#\n" + THREE, ["t", "rain", "wind"]),
    "names over units": ("# t rain wind\n# (s) (mm) (m/s)\n" + THREE, ["t", "rain", "wind"]),
    "merged groups": ("site,Length,,Mass,\n,mean,sd,mean,sd\n" + FIVE, STACKED),
    "groups above": ("Survey\n,Length,,Mass,\nsite,mean,sd,mean,sd\n" + FIVE, STACKED),
    "pandas' levels": (",Length,Length,Mass,Mass\n,mean,sd,mean,sd\nsite,,,,\n" + FIVE, STACKED),
    "one group": ("site,age,Length,,n\n,,min,max,\n" + FIVE, ["site", "age", "Length min", "Length max", "n"]),
    "years under groups": ("geo,A,,B,\n,2019,2020,2019,2020\n" + FIVE, ["geo", "A 2019", "A 2020", "B 2019", "B 2020"]),
    "years as groups": (",2019,,2020,\ngeo,m,f,m,f\n" + FIVE, ["geo", "2019 m", "2019 f", "2020 m", "2020 f"]),
    "three levels": (
        "site,A,,B,\n,x,,y,\n,m,f,m,f\n" + FIVE,
        ["site", "A x m", "A x f", "B y m", "B y f"],
    ),
    "Orange": ("a\tb\tk\nc\tc\td\n\t\tclass\n1.5\t2.5\tu\n3.5\t1.5\tv\n7.5\t4.5\tu", ["a", "b", "k"]),
    "Orange with one number": ("a\tk\nc\td\n\tclass\n1.5\tu\n3.5\tv\n7.5\tu", ["a", "k"]),
    "a survey": (
        'Id,Q1,Q2\nResponse,How old are you?,Rate us from 1 to 5\n"{""ImportId"":""r""}","{""ImportId"":""QID1""}",'
        '"{""ImportId"":""QID2""}"\nR_a,31,4\nR_b,45,2\nR_c,28,5\n',
        ["Id", "Q1", "Q2"],
    ),
    "a narrow survey": ("Q1,Q2\nHow old are you?,How tall are you?\n31,174\n45,182\n28,165\n", ["Q1", "Q2"]),
}


@pytest.mark.parametrize("kind", HEADERS)
def test_headers(kind):
    text, names = HEADERS[kind]
    table = load_table(text.encode())
    assert (list(table.frame), len(table.frame)) == (names, 3)
    assert not table.frame.isna().any(axis=None)
    exported = read_table(labelled_csv(table, prepare(table.frame), [7, 9, 8]))
    np.testing.assert_array_equal(exported.iloc[:, -1], [7, 9, 8])


def test_names_in_a_comment_can_be_asked_for_or_refused():
    raw = f"# Time flux error\n{THREE}".encode()
    assert load_table(raw).report.questions[0].option == "header"
    assert list(read_table(raw, header=True)) == ["Time", "flux", "error"]
    assert read_table(raw.lower(), header=False).shape == (3, 3)


def column(*cells):
    return load_table("\n".join(["n;x", *(f"r{row};{cell}" for row, cell in enumerate(cells))]).encode())


@pytest.mark.parametrize(
    "cells",
    [
        ["81.2 e", "61.7", "70", "55.5"],
        ["81.2#", "61.7#", "70#", "55.5"],
        ["81.2*", "61.7*", "70 **", "55.5*"],
        ["81,2 bp", "61,7 (p)", "70 s", "55,5r"],
        ["81.2†", "61.7[1]", "70", "55.5"],
    ],
)
def test_flagged_numbers(cells):
    table = column(*cells)
    assert table.frame.x.tolist() == [81.2, 61.7, 70, 55.5]
    assert "flag" in table.report.notes[0]


@pytest.mark.parametrize("cell", ["5 k", "5M", "5 m", "12b", "3 (4)"])
def test_a_multiplier_is_no_flag(cell):
    assert np.isnan(column(1.5, cell, 2, 7, 4, 9, 3).frame.x[1])


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("has_header", [True, False])
def test_a_late_row_that_ends_in_a_word(separator, has_header):
    lines = ["x,y"] * has_header + [f"{row % 7}.5,{row % 11}.25" for row in range(500)] + ["8.5,9.25,Provisional"]
    table = load_table("\n".join(lines).replace(",", separator).encode())
    assert table.frame.iloc[-1].tolist() == [8.5, 9.25, "Provisional"]
    assert "Provisional" in " ".join(table.report.notes)


@pytest.mark.parametrize(
    ("others", "codes", "are_gaps"),
    [
        ([0.2, 0.5, 0.3, 0.4], [-9.99, -9.99], True),
        ([0.2, 0.5, 0.3, 0.4], [-999, -888, -888], True),
        ([1, 5, 3, 4], [99, 98, 99], True),
        ([18, 90, 45, 33], [999, 999], True),
        ([280.5, 290.1, 285], [9.96921e36], True),
        ([0.2, 5e9, 3], [1.6e27], False),
        ([-12.5, 3, 8], [-9.99, -9.99], False),
        ([5.5, 60, 30], [99.99, 99.99], False),
        ([0.2, 0.5, 0.3, 0.4], [-7.31, -7.31], False),
        ([0, 1, 0, 1], [-1, -1], False),
        ([4, 4, 4], [9, 9, 9], False),
    ],
)
def test_gap_codes(others, codes, are_gaps):
    table = column(*codes, *others)
    np.testing.assert_array_equal(table.frame.x, ([NAN] * len(codes) if are_gaps else codes) + others)
    assert ("gap code" in table.report.skipped) == are_gaps


@pytest.mark.parametrize(
    ("text", "gaps"),
    [
        ("r,x\nEU,1.5\nNA,2\nAS,3", 0),
        ("r,x\nEMEA,1.5\nNA,2\nAPAC,3", 0),
        ('"r","x"\n"Europe",1.5\n"NA",2\n"Asia",3', 0),
        ('"r","x"\n"EU",1.5\nNA,2\n"AS",3', 1),
        ("r,x\nEU,1.5\nNA,NA\nAS,3", 1),
        ("r,x\nM,1.5\nNA,2\nF,3", 1),
        ("r,x\nAdelie,1.5\nNA,2\nGentoo,3", 1),
    ],
)
def test_na_is_a_category_among_codes(text, gaps):
    table = load_table(text.encode())
    assert table.columns[0].gaps == gaps
    exported = labelled_csv(table, prepare(table.frame.fillna({"x": 0})), [0, 0, 0]).decode()
    assert [line.rpartition(",")[0] for line in exported.splitlines()] == text.splitlines()


def test_german_dates_make_a_point_a_thousands_mark():
    raw = b"Datum\tUmsatz\tKunden\n16.03.2022\t22.354\t12\n17.03.2022\t19.870\t9\n"
    table = load_table(raw)
    assert table.frame.Umsatz.tolist() == [22354, 19870]
    assert table.report.questions[0].choices[0][0] == ","
    assert read_table(raw, decimal=".").Umsatz[0] == 22.354


CUSTOMERS = "name,a,b\nAnn,12,3.5\nBo,30,1.25\nCy,17,2\n"


@pytest.mark.parametrize(
    ("last", "is_data"),
    [
        ("Gesamtergebnis,59,6.75", False),
        ("合計,59,6.8", False),
        (",59,6.75", False),
        ("Razem,59,6.75\nMax,30,3.5\nMin,12,1.25", False),
        ("Średnia,19.6667,2.25", False),
        ("Yhteensä,59,6.75\nSource: our own books", False),
        ("Max,25,3", True),
        ("Sum,25,3", True),
        ("SD,25,3", True),
        ("Di,59,1", True),
    ],
)
def test_totals_are_told_by_their_arithmetic(last, is_data):
    table = load_table((CUSTOMERS + last).encode())
    assert len(table.frame) == 3 + is_data
    assert ("of totals" in table.report.skipped) != is_data


def test_rows_of_one_kind_are_data_though_they_equal_a_statistic():
    text = "kind,p,q\n" + "mean,0.333333333,0.25\n" * 12
    assert len(read_table(text.encode())) == 12


def test_a_sum_of_round_numbers_needs_a_label_that_says_so():
    assert [len(read_table(f"n,x\nA,10\nB,20\n{label},30".encode())) for label in ("C", "Gesamtergebnis")] == [3, 2]


def test_a_total_on_top_and_subtotals():
    assert read_table(CUSTOMERS.replace("Ann", "World,59,6.75\nAnn").encode()).name.tolist() == ["Ann", "Bo", "Cy"]
    text = CUSTOMERS + "Nord,59,6.75\nDi,5,1\nEd,5,2.5\nSüd,10,3.5\nAlle,69,10.25"
    assert read_table(text.encode()).name.tolist() == ["Ann", "Bo", "Cy", "Di", "Ed"]


def test_no_random_table_loses_a_row_or_a_cell():
    random = np.random.default_rng(0)
    for _ in range(60):
        shape = random.integers(4, 15), random.integers(1, 4)
        frame = pd.DataFrame(random.integers(random.choice([-5, 0]), random.choice([3, 10, 100]), shape)).add_prefix(
            "x"
        )
        frame.insert(0, "who", [f"p{row}" for row in frame.index])
        pd.testing.assert_frame_equal(read_table(frame.to_csv(index=False).encode()), frame)


def test_one_line_names_what_is_not_clustered():
    table = load_table(f"Sales\n{CUSTOMERS}Di,lots,1\nSumma,59,7.75".encode())
    assert table.report.skipped == "Skipped: 1 line above the table; 1 row of totals; 1 odd cell in “a”."
    assert left_out_line(table, prepare(table.frame)).startswith("Left out: the column “name”; 1 row of data; 1 line")
    clean = load_table(b"x\n1.5\n2.5\n")
    assert clean.report.skipped == left_out_line(clean, prepare(clean.frame)) == ""


@pytest.mark.parametrize("row", [1, 600])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_long_cell_is_read_or_refused_as_long(row, quote):
    def with_cell(length):
        lines = ["x,note", *(f"{number % 9}.5,a" for number in range(700))]
        lines[row] = f"1.5,{quote}{'z' * length}{quote}"
        return "\n".join(lines).encode()

    assert len(read_table(with_cell(300_000)).note[row - 1]) == 300_000
    with pytest.raises(ValueError, match=f"Line {row + 1} is over the limit of 4 MB"):
        read_table(with_cell(20_000_000))
