from datetime import date, datetime

import openpyxl

import termsift
from tests.support import PETS, class_sizes, refusal, terms_by_class, write

ROWS = [("Label", "Text "), *((label, text) for [label], text in PETS)]


def workbook(path="a.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_sheet_as_users_lay_it_out():
    shifted = [(), (), *((None, *row) for row in ROWS[:3]), (), *((None, *row) for row in ROWS[3:])]
    path = workbook("A.XLSX", notes=[("about these pets",)], empty=[], pets=shifted)
    assert terms_by_class(path) == terms_by_class(PETS)
    assert terms_by_class(
        path, record="PETS", no_header=True, skip_lines=3, label_field=2, text_field=3
    ) == terms_by_class(PETS)


def test_a_title_row_is_named_by_its_number():
    path = workbook(pets=[(), ("Our pets",), *ROWS])
    assert "sheet 'pets': the header is on line 3" in refusal(termsift.score, path)
    assert terms_by_class(path, skip_lines=2) == terms_by_class(PETS)


def test_cells_are_what_they_show():
    labels = [1, 1.0, "1", 2.5, True, date(2024, 3, 31), datetime(2024, 4, 1, 9, 30), "007", None]
    path = workbook(a=[("label", "text"), *((label, 'two\nlines, "quoted" é') for label in labels)])
    assert class_sizes(path) == {
        "1": 3,
        "2.5": 1,
        "true": 1,
        "2024-03-31": 1,
        "2024-04-01 09:30:00": 1,
        "007": 1,
    }
    assert terms_by_class(path)["007"] == {"two": 1, "lines": 1, "quoted": 1, "é": 1}


def test_several_sheets_of_records():
    path = workbook(first=ROWS, second=[ROWS[0], ("birds", "tweet")])
    assert "'first', 'second'; choose one with `record`" in refusal(termsift.score, path)
    assert class_sizes(path, record="*") == {"birds": 1, "cats": 2, "dogs": 2}
    assert class_sizes(path, record="first") == {"cats": 2, "dogs": 2}
    assert "has no sheet 'third'" in refusal(termsift.score, path, record="third")
    assert "no record has the field 'body'" in refusal(termsift.score, path, text_field="body")


def test_merged_labels_hidden_sheets_and_the_mark_of_an_open_file():
    book = openpyxl.load_workbook(workbook(pets=ROWS, old=ROWS))
    book["old"].sheet_state = "veryHidden"
    for cells in ("A2:A3", "A4:A5"):
        book["pets"].merge_cells(cells)
    book.save(write("folder/a.xlsx", ""))
    write("folder/~$a.xlsx", "who has it open")
    assert terms_by_class("folder") == terms_by_class("folder", record="old") == terms_by_class(PETS)


def test_a_stray_cell_far_out():
    book = openpyxl.load_workbook(workbook(pets=ROWS, notes=[]))
    book["pets"]["XFD1048576"].number_format = "0.0"
    book.save("a.xlsx")
    assert terms_by_class("a.xlsx") == terms_by_class(PETS)
    book["notes"]["A1"] = book["notes"]["CV900000"] = "stray"
    book.save("a.xlsx")
    assert "'notes' has cells as far as column CV and row 900,000" in refusal(
        termsift.score, "a.xlsx", memory="300MB"
    )
    assert terms_by_class("a.xlsx", record="pets", memory="300MB") == terms_by_class(PETS)


def test_a_damaged_workbook():
    with open(workbook(a=ROWS), "rb") as file:
        assert "cut off" in refusal(termsift.score, write("b.xlsx", file.read()[:900]))
