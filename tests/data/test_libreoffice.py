"""An independent spreadsheet program saves the workbooks that we read, and reads what we export."""

import csv
import datetime
import io
import shutil
import subprocess

import openpyxl
import pytest

from meanshift_lab.data import labelled_csv, labelled_xlsx, load_table, prepare

CELLS = [
    ["site", "x", "twice", "day", "postcode", "phone", "note"],
    ["north", "1.5", "3", "1850-03-04", "01067", "+491733447799", "=1+1"],
    ["", "-2.25", "-4.5", "1900-01-01", "80331", "+491733447701", "Zoë, 東京"],
    ["", "7", "14", "2022-03-16", "04109", "+491733447702", "007"],
]
AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76"


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    if not (program := shutil.which("soffice") or shutil.which("libreoffice")):
        pytest.skip("LibreOffice is not on the PATH")
    profile = tmp_path_factory.mktemp("profile")

    def run(files, target, *options):
        folder = tmp_path_factory.mktemp("books")
        for name, raw in files.items():
            (folder / name).write_bytes(raw)
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", *options, "--convert-to", target]
        subprocess.run([*command, "--outdir", "out", *files], cwd=folder, check=True, capture_output=True, timeout=120)
        return [(folder / "out" / name).with_suffix(f".{target.split(':')[0]}").read_bytes() for name in files]

    return run


def workbook():
    book = openpyxl.Workbook(iso_dates=True)
    sheet = book.active
    sheet.append(CELLS[0])
    for row, (site, x, _, day, postcode, phone, note) in enumerate(CELLS[1:], 2):
        sheet.append(
            [site or None, float(x), f"=2*B{row}", datetime.date.fromisoformat(day), int(postcode), phone, note]
        )
        sheet[f"E{row}"].number_format, sheet[f"G{row}"].data_type = "00000", "s"
    sheet.merge_cells("A2:A4")
    book.save(output := io.BytesIO())
    return output.getvalue()


def rows_of(raw):
    return list(csv.reader(io.StringIO(raw.decode("utf-8-sig"))))


def exported(export, raw):
    table = load_table(raw)
    return export(table, prepare(table.frame, ["x"]), [0, 1, 0])


def labelled(rows):
    return [[*row, label] for row, label in zip(rows, ["cluster", "0", "1", "0"], strict=True)]


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_a_workbook_that_it_saved_is_exported_as_it_showed(convert, kind):
    [raw] = convert({"book.xlsx": workbook()}, kind)
    expected = [[row[0] or "north", *row[1:-1], row[-1].replace("=", "'=")] for row in CELLS]
    assert rows_of(exported(labelled_csv, raw)) == labelled(expected)


def test_it_reads_our_exports_back_unchanged(convert):
    csv.writer(text := io.StringIO()).writerows(CELLS)
    raw = text.getvalue().encode()
    files = {
        "from_text.xlsx": exported(labelled_xlsx, raw),
        "from_book.xlsx": exported(labelled_xlsx, workbook()),
        "text.csv": exported(labelled_csv, raw),
    }
    from_text, from_book, from_csv = map(rows_of, convert(files, AS_CSV))
    assert from_text == labelled(CELLS)
    assert [row[3:] for row in from_book] == [row[3:] for row in labelled(CELLS)]
    assert (from_csv[1][1], from_csv[1][6]) == ("1.5", "'=1+1")
