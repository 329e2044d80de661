"""Encodings, ARFF and Parquet."""

import datetime
import decimal
import io

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from meanshift_lab.data import ENCODINGS, labelled_csv, labelled_xlsx, load_table, prepare, read_table

NUMBERS = "\n1.5,2.5\n3.5,1.5\n7.5,4.5\n"


def exported(table):
    prepared = prepare(table.frame)
    return labelled_csv(table, prepared, np.zeros(len(prepared.rows), int))


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("身長,体重", "cp932"),
        ("ポイント,表示…", "cp932"),
        ("身長,体重", "gb18030"),
        ("身長,體重", "cp950"),
        ("Źródło,x", "cp1250"),
        ("Brücke,x", "cp850"),
        ("Рост,Вес", "koi8-r"),
        ("身長,体重", "iso2022_jp"),
        ("é,x", "utf-32"),
    ],
)
def test_any_encoding_gives_the_numbers_and_choosing_it_gives_the_names(header, encoding):
    raw = (header + NUMBERS).encode(encoding)
    guessed, chosen = load_table(raw), load_table(raw, encoding=encoding)
    assert list(chosen.frame) == header.split(",")
    for table in (guessed, chosen):
        assert table.frame.to_numpy().tolist() == [[1.5, 2.5], [3.5, 1.5], [7.5, 4.5]]
        assert exported(table).decode(encoding).splitlines()[0] == f"{header},cluster"


def test_every_encoding_of_the_menu_is_reported_by_its_key():
    for encoding in ENCODINGS:
        assert load_table(f"x,y{NUMBERS}".encode(encoding), encoding=encoding).report.encoding == encoding


@pytest.mark.parametrize("encoding", ["klingon", "base64", "", 5])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(ValueError, match="no encoding"):
        read_table(b"x\n1\n2\n", encoding=encoding)


@pytest.mark.parametrize(("mark", "encoding"), [(b"\xef\xbb\xbf", None), (b"\xef\xbb\xbf", "utf-8"), (b"", "utf-8")])
def test_a_stray_byte_is_read_and_exported(mark, encoding):
    table = load_table(mark + "n,Größe\na,1.5\n".encode() + b"b\x81,2.5\n", encoding=encoding)
    assert table.frame.to_dict("list") == {"n": ["a", "b\ufffd"], "Größe": [1.5, 2.5]}
    assert "1 character could not be read as UTF-8" in table.report.notes[0]
    assert exported(table) == mark + "n,Größe,cluster\na,1.5,0\nb\ufffd,2.5,0\n".encode()


def test_a_byte_that_the_chosen_encoding_lacks_is_exported():
    assert exported(load_table(b"n,x\na\x81,1.5\nb,2.5\n", encoding="cp1252")).splitlines()[1] == b"a?,1.5,0"


def test_arff():
    raw = b"@relation r\n@attribute x real\n@attribute y real\n@attribute class {a,b}\n@data\n"
    raw += b"1.5,2.5,a\n3.5,1.5,b\n7.5,4.5,a"
    table = load_table(raw)
    assert prepare(table.frame).columns == ("x", "y")
    assert exported(table).split() == [b"x,y,class,cluster", b"1.5,2.5,a,0", b"3.5,1.5,b,0", b"7.5,4.5,a,0"]
    with pytest.raises(ValueError, match="ARFF file cannot be read at line 7"):
        load_table(raw.replace(b"3.5,1.5", b"3.5"))


def test_arff_in_all_its_forms():
    text = (
        "% Größen, 3\n\n@RELATION 'my data'\n@ATTRIBUTE\t'body mass'\tNUMERIC % kg\n@attribute n integer [0,9]\n"
        "@attribute who string\n@attribute day date 'yyyy-MM-dd'\n@attribute k{1,2}\n\n@DATA\n% first\n"
        "1.5, 2.5, 'Zoë, B', 2020-01-02, 2\n?,3,Al,?,1\n{0 4, 2 Cy, 3 2021-03-04, 4 1}\n"
    )
    frame = read_table(text.replace("\n", "\r\n").encode())
    np.testing.assert_array_equal(frame[["body mass", "n"]], [[1.5, 2.5], [np.nan, 3], [4, 0]])
    assert (frame.who.tolist(), frame.k.tolist(), frame.day[0]) == (
        ["Zoë, B", "Al", "Cy"],
        ["2", "1", "1"],
        "2020-01-02",
    )


def test_parquet():
    columns = {
        "x": pa.array([0.1, None, 3], pa.float32()),
        "price": [decimal.Decimal("1.25")] * 2 + [decimal.Decimal("2.50")],
        "key": [2**60 + 1, None, 5],
        "day": [datetime.date(1850, 3, 4)] * 3,
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "tags": [[1], [], None],
    }
    pyarrow.parquet.write_table(pa.table(columns), output := io.BytesIO())
    table = load_table(output.getvalue())
    prepared = prepare(table.frame, ["x", "price"])
    assert labelled_csv(table, prepared, [0, 1]).splitlines()[1] == b"0.1,1.25,1152921504606846977,1850-03-04,a,[1],0"
    assert read_table(labelled_xlsx(table, prepared, [0, 1])).price.tolist() == [1.25, 1.25, 2.5]
    with pytest.raises(ValueError, match="Parquet file is damaged"):
        load_table(output.getvalue()[:-20])


def test_a_column_named_like_parquets_signature():
    assert list(read_table(f"PAR1,PAR2{NUMBERS}".encode())) == ["PAR1", "PAR2"]
