import numpy as np
import pandas as pd
import pytest

from meanshift_lab.data import AmbiguousTable, load_table, read_table

NAN = np.nan
XY = {"x": [1.5, -3, 1200.25], "y": [2, 4.5, 7]}
NUMBERED = {"column 1": XY["x"], "column 2": XY["y"]}

SAME_TABLE = {
    "clean": "x,y\n1.5,2\n-3,4.5\n1200.25,7\n",
    "no last line end": "x,y\r\n1.5,2\r\n-3,4.5\r\n1200.25,7",
    "carriage returns": "x,y\r1.5,2\r-3,4.5\r1200.25,7\r",
    "doubled returns": "x,y\r\r\n1.5,2\r\r\n-3,4.5\r\r\n1200.25,7\r\r\n",
    "decimal commas": "x;y\n1,5;2\n-3;4,5\n1200,25;7\n",
    "points for thousands": "x;y\n1,5;2\n-3;4,5\n1.200,25;7\n",
    "spaces for thousands": "x\ty\n1,5\t2\n−3\t4,5\n1\u202f200,25\t7\n",
    "apostrophes for thousands": "x;y\n1.5;2\n-3;4.5\n1'200.25;7\n",
    "commas for thousands": 'x,y\n1.5,2\n-3,4.5\n"1,200.25",7\n',
    "quoted decimal commas": '"x","y"\n"1,5","2"\n"-3","4,5"\n"1200,25","7"\n',
    "both decimal marks": "x;y\n1,5;2\n-3;4.5\n1200.25;7\n",
    "accounts": 'x,y\n$1.50,2%\n($3.00),4.5%\n"$1,200.25",7%\nTotal,13.5%\n',
    "units in cells": "x;y\n1,5 kg;2 €\n-3 kg;4,5 €\n1 200,25 kg;7 €\n",
    "exponents and signs": "x,y\n15e-1,+2\n3-,4.5E0\n1.20025e+03,7.\n",
    "padding": 'x, y\n 1.5, "2"\n -3 , "4.5"\n1200.25, "7"\n',
    "aligned": "      x     y\n    1.5     2  \n     -3   4.5\n1200.25     7\n",
    "aligned with tabs": "x\t\ty\n1.5\t\t2\n-3\t\t4.5\n1200.25\t7\n",
    "spaces and decimal commas": "x y\n1,5 2\n-3 4,5\n1200,25 7\n",
    "numpy": "# run 3\n# x y\n1.5 2\n-3 4.5\n1200.25 7\n",
    "markdown": "```\n| x | y |\n|--:|--:|\n| 1.5 | 2 |\n| -3 | 4.5 |\n| 1200.25 | 7 |\n```\n",
    "separator line": "sep=;\nx;y\n1.5;2\n-3;4.5\n1200.25;7\n",
    "title": "Results, spring 2020\nx,y\n1.5,2\n-3,4.5\n1200.25,7\n",
    "settings": "Serial:;10442\nInterval;60\n\nx;y\n1,5;2\n-3;4,5\n1200,25;7\n\nEnd of log\n",
    "prose": 'A survey of 3 plots, by "Ann\n\nSee page 12 of 40.\n\nx  y\n1.5  2\n-3  4.5\n1200.25  7\n',
    "units row": "x,y\n(cm),kg\n1.5,2\n-3,4.5\n1200.25,7\n",
    "empty rows and columns": ",,,\n,x,,y\n,1.5,,2\n,,,\n \n,-3,,4.5\n,1200.25,,7\n,,,\n",
    "separator after each row": "x,y\n1.5,2,\n-3,4.5,\n1200.25,7,\n",
    "remarks": "x,y\n1.5,2\n# moved, then reset\n-3,4.5\nAfternoon\n1200.25,7\nSource: our own survey\n",
    "page break": "x,y\n1.5,2\n-3,4.5\n\f\n1200.25,7\n",
    "two files joined": "x,y\n1.5,2\nx,y\n-3,4.5\n1200.25,7\n",
    "saved as one column": '"x,y";\n"1.5,2";\n"-3,4.5";\n"1200.25,7";\n',
    "R's row names": '"x" "y"\n"101" 1.5 2\n"102" -3 4.5\n"103" 1200.25 7\n',
    "pandas' index": ",x,y\n0,1.5,2\n1,-3,4.5\n2,1200.25,7\n",
    "single quotes": "'name','x','y'\n'a, b',1.5,2\n'c',-3,4.5\n'd',1200.25,7\n",
    "lists in cells": "tags,x,y\na;b;c,1.5,2\n1;2;3,-3,4.5\n4;5,1200.25,7\n",
    "lines in cells": 'note,x,y\n"one\ntwo",1.5,2\n5" nail,-3,4.5\n#3\0,1200.25,7\n',
    "commas in the last cell": "x,y,note\n1.5,2,fine\n-3,4.5,wet, windy\n1200.25,7,dry\n",
}

OTHER_TABLES = {
    "no header": ("1.5,2\n-3,4.5\n1200.25,7\n", NUMBERED),
    "title and no header": ("My data\n1.5,2\n-3,4.5\n1200.25,7\n", NUMBERED),
    "pasted": ("1,5\t2\r\n-3\t4,5\r\n1200,25\t7\r\n", NUMBERED),
    "one pasted column": ("1,5\n-3\n1200,25\n", {"column 1": XY["x"]}),
    "one named column": ("Höhe\n1,5\n2,2\n3,1\n", {"Höhe": [1.5, 2.2, 3.1]}),
    "two whole columns": ("x,y\n1,5\n2,2\n3,1\n", {"x": [1, 2, 3], "y": [5, 2, 1]}),
    "years as names": ("Updated,2023\n\nland,1990,1991\nA,1.5,\nB,3,4\n", {"1990": [1.5, 3], "1991": [NAN, 4]}),
    "positions as names": ("0,1\n1.5,2.5\n4.5,5.5\n", {"0": [1.5, 4.5], "1": [2.5, 5.5]}),
    "counting data": ("1,2,3\n4,5,6\n", {"column 1": [1, 4], "column 2": [2, 5], "column 3": [3, 6]}),
    "marks for missing": (
        "x,y\nn/a,1\n***,2\n#N/A,-\n4,.\n5,?\n6,3\n",
        {"x": [NAN] * 3 + [4, 5, 6], "y": [1, 2, NAN, NAN, NAN, 3]},
    ),
    "a number for missing": ("t,p\n12,-999\n13,1010\n11,1013\n", {"t": [12, 13, 11], "p": [NAN, 1010, 1013]}),
    "a real -999": ("profit\n-999\n-400\n2500\n", {"profit": [-999, -400, 2500]}),
    "an odd first row": ("x,y\nabout 1,2\n3,4\n5,6\n7,9\n", {"x": [NAN, 3, 5, 7], "y": [2, 4, 6, 9]}),
    "another unit": ("m\n5 kg\n300 g\n7 kg\n6 kg\n", {"m": [5, NAN, 7, 6]}),
    "short rows": ("a\tb\tc\n1\t2\t3\n4\t5\n7\t\t9\n", {"a": [1, 4, 7], "b": [2, 5, NAN], "c": [3, NAN, 9]}),
    "gaps between spaces": ("a b c\n1.5  3\n4 5 6\n7 8 \n", {"a": [1.5, 4, 7], "b": [NAN, 5, 8], "c": [3, 6, NAN]}),
    "fixed width": (
        "Name      Height  Body mass\nAnn Lee    170.5       60.1\nBo                     55.0\nCy Young   165.2\n",
        {"Height": [170.5, NAN, 165.2], "Body mass": [60.1, 55, NAN]},
    ),
    "codes": ("zip,card,v\n01234,1234567890123456789,1\n90210,1234567890123456780,inf\n", {"v": [1, np.inf]}),
}


def assert_numbers(frame, expected):
    pd.testing.assert_frame_equal(frame.select_dtypes("number").astype(float), pd.DataFrame(expected, dtype=float))


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_an_untidy_file_reads_as_the_clean_one(kind):
    assert_numbers(read_table(SAME_TABLE[kind].encode()), XY)


@pytest.mark.parametrize("kind", OTHER_TABLES)
def test_other_layouts(kind):
    text, expected = OTHER_TABLES[kind]
    assert_numbers(read_table(text.encode()), expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("word", ["Besançon", "°C", "µg/m³", "±", "naïve – “x”"])
def test_encodings(encoding, word):
    frame = read_table(f"x;{word}\n1,5;{word}\n2;b\n".encode(encoding))
    assert frame.to_dict("list") == {"x": [1.5, 2], word: [word, "b"]}


@pytest.mark.parametrize("seed", range(40))
def test_whatever_pandas_writes_is_read_back(seed):
    random = np.random.default_rng(seed)
    n_rows = int(random.choice([5, 40, 700]))
    frame = pd.DataFrame({f"m {i}": (random.normal(0, 10.0**i, n_rows)).round(2) for i in range(random.integers(2, 6))})
    frame = frame.mask(random.random(frame.shape) < 0.05 * (n_rows > 5))
    frame.insert(
        random.integers(3), "who", random.choice(["Ann", "O'Neil", "a, b", 'say "hi"', "x;y", "Zoë B"], n_rows)
    )
    text = frame.to_csv(
        sep=random.choice(list(",;\t| ")),
        decimal=random.choice(list(".,")),
        na_rep=random.choice(["", "NA", "-"]),
        quoting=seed % 2,
        index=False,
    )
    title = random.choice(["", "Survey of 2021\n", "# by Ann, 3 May\n\n"])
    pd.testing.assert_frame_equal(read_table((title + text).encode()), frame, check_dtype=False)


def test_a_file_of_many_blocks_keeps_its_ragged_rows_in_place():
    lines = [f"{row},{row}.5,some words to fill the line" for row in range(250_000)]
    lines[200_000], lines[240_000] = "200000", "240000,oops,a"
    table = load_table("\n".join(["a,b,c", *lines]).encode())
    assert table.frame.a.tolist() == list(range(250_000))
    assert np.flatnonzero(table.frame.b != table.frame.a + 0.5).tolist() == [200_000, 240_000]
    assert table.columns[1].odd_cells == ((240_000, "oops"),)


@pytest.mark.parametrize(("text", "mark"), [("a;b\n1.234;5\n2.500;7\n", "."), ("a\tb\n1,234\t5\n2,500\t7\n", ",")])
def test_three_digits_after_every_mark_are_asked_about(text, mark):
    with pytest.raises(AmbiguousTable, match="“a”") as caught:
        read_table(text.encode())
    question = caught.value.question
    readings = {value: read_table(text.encode(), **{question.option: value}).a[0] for value, _ in question.choices}
    assert readings == {".": 1234, ",": 1234} | {mark: 1.234}


def test_another_column_settles_the_decimal_mark():
    table = load_table(b"a;b\n1.234;0,5\n2.500;7\n")
    assert table.frame.a.tolist() == [1234, 2500]
    assert not table.report.questions


def test_a_likely_reading_is_taken_and_can_be_overruled():
    raw = b"1,5\n2,2\n3,1\n"
    assert [question.option for question in load_table(raw).report.questions] == ["separator", "header"]
    assert read_table(raw).shape == (3, 2)
    assert_numbers(read_table(raw, separator=";"), {"column 1": [1.5, 2.2, 3.1]})
    assert_numbers(read_table(raw, separator=",", header=True), {"1": [2, 3], "5": [2, 1]})


def test_the_report_tells_what_was_understood():
    raw = (
        "Field work\nsite;day;lead;lead\nA;2020-01-02;<0,5;1\n\nB;2020-01-03;1,2;\n"
        "C;;3,4;2\nD;;2;5;9\nE;;2;5\nSum;;8,6;8\n"
    )
    table = load_table(raw.encode(), name="lead.csv")
    assert (
        table.report.summary
        == "4 rows and 4 columns, from UTF-8 text with semicolons between cells and decimal commas."
    )
    assert [(column.name, column.kind, column.gaps, column.odd_cells) for column in table.columns] == [
        ("site", "text", 0, ()),
        ("day", "date", 2, ()),
        ("lead", "number", 1, ((0, "<0,5"),)),
        ("lead (2)", "number", 1, ()),
    ]
    for told in ("Field work", "1 empty row", "Sum 8,6 8", "D 2 5;9", "lead (2)", "“<0,5” in row 1"):
        assert told in " ".join(table.report.notes)
    assert (table.name, table.raw) == ("lead.csv", raw.encode())


def test_names_are_kept_as_typed_and_told_apart():
    frame = read_table(b"<b>x</b>,a.b,=1+1,x,x,x (2),\n1,2,3,4,5,6,7\n2,5,1,7,0,1,1\n")
    assert list(frame) == ["<b>x</b>", "a.b", "=1+1", "x", "x (3)", "x (2)", "column 7"]


@pytest.mark.parametrize(
    ("name", "shape", "gaps", "total"),
    [
        ("Temp_Tunisie.csv", (16, 14), 0, 4212.9),
        ("ozone.txt", (112, 11), 0, 28408.9044),
        ("airquality.txt", (153, 6), 44, 48960.5),
        ("GLB.Ts+dSST.csv", (143, 19), 2, 279147.03),
        ("faithful.dat", (272, 3), 0, 57360.677),
        ("ENB2012_data.xlsx", (768, 10), 0, 941774.206),
    ],
)
def test_real_files(shared, name, shape, gaps, total):
    numbers = read_table(shared / "tables" / name).select_dtypes("number")
    assert (numbers.shape, numbers.isna().sum().sum()) == (shape, gaps)
    assert numbers.sum().sum() == pytest.approx(total, rel=1e-12)


def test_a_number_typed_in_full_width_digits_is_read_and_a_power_is_not():
    cells = ["1.5", "３９．１", "5²", *["2.5"] * 9]
    values = read_table("\n".join(["x,y", *(f"{cell},1" for cell in cells)]).encode())["x"]
    assert values[1] == 39.1
    assert values.isna().tolist() == [False, False, True] + [False] * 9
