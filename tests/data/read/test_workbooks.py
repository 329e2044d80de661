import datetime
import io
import struct
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from meanshift_lab.data import labelled_csv, labelled_xlsx, load_table, prepare, read_table

ROWS = [["x", "y"], [1.5, 2], [-3, 4.5], [1.234, 7]]
EXPECTED = {"x": [1.5, -3, 1.234], "y": [2, 4.5, 7]}


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(output := io.BytesIO())
    return output.getvalue()


def archive(parts):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return output.getvalue()


def ods(rows):
    def cell(value):
        kind = 'value-type="string"' if isinstance(value, str) else f'value-type="float" office:value="{value}"'
        return f"<table:table-cell office:{kind}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


@pytest.mark.parametrize("raw", [xlsx(a=ROWS), ods(ROWS)], ids=["xlsx", "ods"])
def test_formats(raw):
    assert read_table(raw).to_dict("list") == EXPECTED


def test_the_old_excel_format(request):
    assert read_table(request.path.parent / "small.xls").to_dict("list") == EXPECTED


def test_a_table_in_the_middle_of_a_sheet():
    rows = [["Survey", 2021], [], *([None, None, *row] for row in ROWS), [], [None, None, "Mean", 4.5]]
    assert read_table(xlsx(a=rows)).to_dict("list") == EXPECTED


def test_the_sheet_with_the_table_is_found_and_another_can_be_chosen():
    raw = xlsx(empty=[], cover=[["Report"], ["Year", 2020]], table=ROWS, more=[["z"], [1], [5]])
    report = load_table(raw).report
    assert (report.sheet, report.sheets) == ("table", ("empty", "cover", "table", "more"))
    assert read_table(raw, sheet="more").z.tolist() == [1, 5]
    with pytest.raises(ValueError, match="“empty” is empty"):
        read_table(raw, sheet="empty")
    with pytest.raises(ValueError, match="no sheet “nope”"):
        read_table(raw, sheet="nope")


def test_numbers_stored_as_text_do_not_change_the_others():
    frame = read_table(xlsx(a=[["x"], ["1,5"], [1.234], ["2.000,5"], ["#DIV/0!"]]))
    np.testing.assert_array_equal(frame.x, [1.5, 1.234, 2000.5, np.nan])


def test_an_export_keeps_every_cells_type():
    rows = [
        ["code", "x", "when", "ok", "at"],
        ["007", 0.1 + 0.7, datetime.datetime(2020, 1, 2, 3, 4, 5), True, datetime.time(6, 30)],
        ["008", "2", datetime.datetime(1999, 12, 31), False, datetime.timedelta(hours=30)],
        ["009", None, None, None, "soon"],
    ]
    table = load_table(xlsx(a=rows))
    prepared = prepare(table.frame)
    sheet = openpyxl.load_workbook(io.BytesIO(labelled_xlsx(table, prepared, [1, 0]))).active
    assert list(sheet.values) == [(*row, label) for row, label in zip(rows, ["cluster", 1, 0, None], strict=True)]
    assert (
        labelled_csv(table, prepared, [1, 0]).splitlines()[1]
        == b"007,0.7999999999999999,2020-01-02 03:04:05,TRUE,06:30:00,1"
    )


def claiming(raw, size):
    """The archive, with its first part claiming this unpacked size."""
    place = raw.index(b"PK\x01\x02") + 24
    return raw[:place] + struct.pack("<I", size) + raw[place + 4 :]


def with_a_stray_cell(column):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[f"{column}1000000"] = 1
    book.save(output := io.BytesIO())
    return output.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: xlsx(a=ROWS)[:900], "damaged"),
        (lambda: archive({"xl/workbook.xml": "<oops"}), "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged"),
        (lambda: archive({"word/document.xml": "<a/>"}), "not a workbook"),
        (lambda: xlsx(a=[], b=[]), "workbook is empty"),
        (lambda: claiming(xlsx(a=ROWS), 2**30), "limit of 500 MB"),
        (lambda: claiming(xlsx(a=ROWS), 5), "damaged"),
        (lambda: with_a_stray_cell("XFD"), "limit of 20,000,000 cells"),
    ],
)
def test_bad_workbooks_are_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(make())


def edited(rows, edit):
    book = openpyxl.load_workbook(io.BytesIO(xlsx(a=rows)))
    edit(book.active)
    book.save(output := io.BytesIO())
    return output.getvalue()


@pytest.mark.parametrize("address", ["CV900000", "S1048576", "XFD1048576"])
def test_a_stray_cell_is_skipped(address):
    table = load_table(edited(ROWS, lambda sheet: sheet.__setitem__(address, 1)))
    assert table.frame.to_dict("list") == EXPECTED
    assert table.report.notes == (f"Skipped 1 stray cell far from the table: “{address}”.",)


def test_merged_cells_name_their_columns_and_label_their_rows():
    rows = [["site", "Length", None], [None, "min", "max"], *([None, row + 0.5, 20 - row] for row in range(12))]
    rows[2][0], rows[12][0] = "north", "south"
    frame = read_table(edited(rows, lambda sheet: [sheet.merge_cells(span) for span in ("A1:A2", "B1:C1", "A3:A12")]))
    assert list(frame) == ["site", "Length min", "Length max"]
    assert frame.site.fillna("").tolist() == ["north"] * 10 + ["south", ""]


def test_formulas_that_were_never_calculated_are_named():
    rows = [["x", "twice"], [1.5, "=2*A2"], [2.5, "=2*A3"]]
    with xlsxwriter.Workbook(with_zeros := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    for raw in (xlsx(a=rows), with_zeros.getvalue()):
        table = load_table(raw)
        assert table.frame.twice.isna().all()
        assert table.report.skipped == "Skipped: 2 formulas with no stored value."
    with pytest.raises(ValueError, match="no stored value"):
        load_table(xlsx(a=[["x"], ["=1+1"], ["=2+2"]]))


def test_early_dates_and_padded_numbers_are_exported_as_shown():
    rows = [["x", "day", "zip"], [1.5, datetime.date(1850, 3, 4), 1067], [2.5, datetime.date(1900, 1, 1), 80331]]
    table = load_table(edited(rows, lambda sheet: [setattr(cell, "number_format", "00000") for cell in sheet["C"]]))
    prepared = prepare(table.frame)
    expected = [b"x,day,zip,cluster", b"1.5,1850-03-04,01067,0", b"2.5,1900-01-01,80331,1"]
    assert labelled_csv(table, prepared, [0, 1]).split() == expected
    assert (
        labelled_csv(load_table(labelled_xlsx(table, prepared, [0, 1])), prepared, [0, 1])
        .split()[2]
        .startswith(expected[2])
    )
