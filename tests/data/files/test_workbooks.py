import datetime
import re
import zipfile

import openpyxl
import pytest
from sympy import Rational

import rdag_exact as rd

STALE = b'fullCalcOnLoad="1"'
TABLE = [["x", "y"], [1.234, 10], [0.1234567890123456, "20"]]
VALUES = [[Rational("1.234"), Rational("0.1234567890123456")], [10, 20]]


@pytest.fixture
def book(tmp_path):
    def write(**sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return write


def values(path, **options):
    return rd.read_sample(path, "zero", **options).matrix(["x", "y"]).tolist()


def test_a_table_among_titles_gaps_and_notes(book):
    rows = [["Report"], [], *([None, *row] for row in TABLE[:2]), [], [None, *TABLE[2], None, "see note"]]
    assert values(book(cover=[["Survey"], ["Year", 2024]], data=rows, notes=[["none"]])) == VALUES


def test_two_sheets_with_the_same_columns_need_a_choice(book):
    path = book(raw=[["x", "y"], [1, 2]], clean=TABLE)
    with pytest.raises(rd.DataError, match=r"'raw', 'clean'.*sheet="):
        values(path)
    assert values(path, sheet="clean") == VALUES
    with pytest.raises(rd.DataError, match="no sheet 'other'"):
        values(path, sheet="other")


@pytest.mark.parametrize("cell", [datetime.date(2024, 1, 2), True, "#DIV/0!", "=1+1", None])
def test_a_cell_that_is_no_number_is_named(book, cell):
    with pytest.raises(rd.DataError, match="sheet 'data', row 4, column 'y'"):
        values(book(data=[*TABLE, [5, cell]]))


def test_a_row_of_formulas_without_values_is_not_an_empty_row(book):
    with pytest.raises(rd.DataError, match=r"row 4.*formula"):
        values(book(data=[*TABLE, ["=1+1", "=2+2"]]), drop_incomplete=True)


def test_a_stated_size_that_is_too_small_loses_no_row(book, tmp_path):
    with zipfile.ZipFile(book(data=TABLE)) as whole, zipfile.ZipFile(tmp_path / "small.xlsx", "w") as small:
        for name in whole.namelist():
            small.writestr(name, re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B2"', whole.read(name)))
    assert values(tmp_path / "small.xlsx") == VALUES


@pytest.mark.parametrize(
    ("mark", "saved", "read"), [(STALE, 0, False), (b'calcOnSave="0"', 0, False), (STALE, 7, True), (b"", 0, True)]
)
def test_a_zero_is_no_value_in_a_workbook_that_asks_to_be_recalculated(book, tmp_path, mark, saved, read):
    path = tmp_path / "saved.xlsx"
    with zipfile.ZipFile(book(data=[*TABLE, [5, "=A4*2"]])) as whole, zipfile.ZipFile(path, "w") as changed:
        for name in whole.namelist():
            content = re.sub(rb"</f><v ?/?>(</v>)?", b"</f><v>%d</v>" % saved, whole.read(name))
            changed.writestr(name, content.replace(STALE, mark))
    if read:
        assert values(path)[1][2] == saved
    else:
        with pytest.raises(rd.DataError, match=r"row 4, column 'y'.*never calculated"):
            values(path, drop_incomplete=True)


def test_every_cell_of_an_uncalculated_array_formula_is_refused(book):
    formula = openpyxl.worksheet.formula.ArrayFormula("B2:C3", "=A2:A3*{2,3}")
    sample = rd.read_sample(book(data=[["x", "y", "z"], [1, formula, 0], [2, 0, 0], [3, 6, 9]]), mean="zero")
    assert list(sample.matrix(["x"])) == [1, 2, 3]
    with pytest.raises(rd.DataError, match="never calculated"):
        sample.matrix(["z"])
