import gzip

import numpy as np
import pytest

from meanshift_lab.data import MAX_BYTES, labelled_csv, labelled_xlsx, load_table, prepare, read_table


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n,,\n", "empty"),
        ("\u2003".encode(), "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "picture"),
        (b"\xff\xd8\xff\xe0" + bytes(50), "picture"),
        (b"%PDF-1.7\n1 0 obj\n2 0 obj\n", "PDF"),
        (gzip.compress(b"x\n1\n2\n"), "compressed"),
        (b'[{"x": 1,\n"y": 2,\n"z": 3}]', "JSON"),
        (np.random.default_rng(0).bytes(5_000), "not text"),
        (b"a,b\nx,y\nz,w\n", "no column of numbers"),
        (b"a,b\n", "0 rows"),
        (b'name,x\nA,4\n"Ann,1\nBo,2\nCy,3\n', "never closed, at “Ann,1”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_message_names_the_cause(raw, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(raw)


@pytest.mark.parametrize("option", [{"separator": "ab"}, {"separator": "\n"}, {"decimal": ";"}, {"header": "yes"}])
def test_bad_options(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        read_table(b"x\n1\n2\n", **option)


def test_a_path_that_is_missing_or_too_large(tmp_path):
    path = tmp_path / "big.csv"
    with pytest.raises(ValueError, match="cannot be opened"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 200 MB"):
        read_table(path)


def test_the_limits_on_shape():
    assert len(read_table(b"x\n" + b"1\n" * 2_000_000)) == 2_000_000
    for n_rows in (2_000_001, 9_000_000):
        with pytest.raises(ValueError, match="limit of 2,000,000 rows"):
            read_table(b"x\n" + b"1\n" * n_rows)
    with pytest.raises(ValueError, match="limit of 16,384 columns"):
        read_table((b"1," * 17_000 + b"\n") * 3)


@pytest.mark.parametrize("seed", range(5))
def test_a_mangled_file_is_read_and_exported_or_refused_in_words(seed):
    random = np.random.default_rng(seed)
    pieces = [*",;\t |\n\r\"#-.='\0", "\n\n", "é", "NA", "1e9", "  ", "Total"]
    outcomes = set()
    for _ in range(40):
        text = list("name,x,y\nAnn,1.5,2\nBo,3,-4\nCy,5,6.25\n".replace(",", random.choice(list(",;\t "))))
        for _ in range(random.integers(1, 12)):
            text[random.integers(len(text))] = pieces[random.integers(len(pieces))]
        try:
            table = load_table("".join(text).encode())
            prepared = prepare(table.frame)
        except ValueError as error:
            outcomes.add(
                "refused" if str(error).endswith(".") and type(error).__module__[:7] != "pyarrow" else repr(error)
            )
        else:
            labels = np.full(len(prepared.rows), 777)
            assert labelled_csv(table, prepared, labels).count(b"777") == len(labels)
            assert labelled_xlsx(table, prepared, labels).startswith(b"PK")
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_one_row_loads_so_that_it_can_be_labelled():
    assert load_table(b"a,b\n1,2\n").frame.to_numpy().tolist() == [[1, 2]]
