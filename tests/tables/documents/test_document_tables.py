import pytest

from llmcalc.tables import TableError
from tests.support.printing import Printer, word_paragraph, word_table, write_word

HEAD = ["Region", "Shops", "Sales"]
COLUMNS = [40, -250, -350]
ROWS = [["North coast", "12", "1,408.90"], ["South", "7", "91.10"], ["East", "30", "500.25"]]
PROSE = "In 2024 the company opened 3 shops, and sales rose by 4.5% on those of the year before."


def load(reader, printer, folder):
    return reader.load(printer.save(folder / "a.pdf").read_bytes()).loaded.tables


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize(("total", "proof"), [("2,000.25", "balances"), ("2,100.25", "differs")])
def test_a_table_amid_prose_is_checked_by_its_total(reader, tmp_path, is_ruled, total, proof):
    page = Printer()
    page.rows(60, [40], [[PROSE]] * 3)
    page.rows(130, COLUMNS, [HEAD, *ROWS, ["Total", "49", total]])
    page.rows(230, [40], [[PROSE]] * 2)
    for y in range(120, 191, 14) if is_ruled else ():
        page.rule(36, y, 354, y)
    for x in (36, 200, 254, 354) if is_ruled else ():
        page.rule(x, 120, x, 190)
    [table] = load(reader, page, tmp_path)
    assert reader.rows("SELECT sum(shops), sum(sales), max(page) FROM t") == [
        ["49", "2000.25", "1"]
    ]
    assert table.proof == proof
    assert ("a gap of 100.00" in reader.warnings()) == (proof == "differs")


@pytest.mark.parametrize("repeated", [[], [HEAD]])
def test_a_table_runs_over_pages(reader, tmp_path, repeated):
    rows = [[f"Town {chr(65 + n % 26)}{n}", str(n * 7 % 31), f"{n}.50"] for n in range(60)]
    pages = Printer()
    pages.rows(60, COLUMNS, [HEAD, *rows[:52]])
    pages.new_page()
    pages.rows(60, COLUMNS, [*repeated, *rows[52:]])
    load(reader, pages, tmp_path)
    sums = "SELECT page, count(*), sum(sales) FROM t GROUP BY 1 ORDER BY 1"
    assert reader.rows(sums) == [["1", "52", "1352.00"], ["2", "8", "448.00"]]


def test_a_title_close_above_the_headings_does_not_split_a_table(reader, tmp_path):
    pages = Printer()
    pages.rows(60, COLUMNS, [["Shops"], HEAD, *ROWS], 11)
    pages.new_page()
    pages.rows(60, COLUMNS, [HEAD, *ROWS])
    [table] = load(reader, pages, tmp_path)
    assert (table.rows, reader.names[0]) == (6, "region")


def test_two_years_are_headings_and_the_pages_header_is_none(reader, tmp_path):
    page = Printer()
    page.rows(40, [40], [["Printed today"]])
    page.rows(60, COLUMNS, [["", "2024", "2023"], *ROWS])
    load(reader, page, tmp_path)
    assert reader.names == ["column_1", "_2024", "_2023", "page"]
    assert reader.cells("SELECT sum(_2024) FROM t") == ["49"]


def test_a_row_is_not_lost_below_a_note_or_alone_on_the_next_page(reader, tmp_path):
    pages = Printer()
    pages.rows(60, COLUMNS, [HEAD, ROWS[0], ["Notes: rebuilt"], ROWS[1]])
    pages.new_page()
    pages.rows(60, COLUMNS, ROWS[2:])
    load(reader, pages, tmp_path)
    assert reader.cells("SELECT sum(sales) FROM t") == ["2000.25"]


@pytest.mark.parametrize("count", [1, 2])
def test_rows_that_stand_apart_are_a_doubt(reader, tmp_path, count):
    page = Printer()
    page.rows(60, COLUMNS, [HEAD, *ROWS])
    page.rows(300, COLUMNS, ROWS[:count])
    load(reader, page, tmp_path)
    assert f"left out {count} line" in reader.warnings()


def test_a_scan_is_never_an_empty_or_a_short_table(reader, tmp_path):
    scan = Printer()
    scan.picture()
    with pytest.raises(TableError, match="no text, such as a scan"):
        load(reader, scan, tmp_path)
    partly = Printer()
    partly.rows(60, COLUMNS, [HEAD, *ROWS])
    partly.new_page()
    partly.picture()
    load(reader, partly, tmp_path)
    assert "could not read 1 page (2)" in reader.warnings()


def test_prose_and_damage_are_refused_in_words(reader, tmp_path):
    letter = Printer()
    letter.rows(60, [40], [[PROSE]] * 5)
    with pytest.raises(TableError, match="no table of figures"):
        load(reader, letter, tmp_path)
    with pytest.raises(TableError, match="damaged or cut short"):
        reader.load((tmp_path / "a.pdf").read_bytes()[:200])


def test_word_has_its_changes_accepted_and_a_merged_number_once(reader, tmp_path):
    changed = (
        "<w:p><w:del><w:r><w:delText>5</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>8</w:t></w:r></w:ins></w:p>"
    )
    merged = "<w:tcPr><w:vMerge/></w:tcPr><w:p/>"
    small = word_table([["Staff", "Count"], ["Paid", "4"], ["Unpaid", "2"]])
    main = word_table([HEAD, *ROWS[:2], [merged, changed, merged]])
    path = write_word(tmp_path / "a.docx", small, word_paragraph(PROSE), main)
    assert [table.name for table in reader.load(path.read_bytes()).loaded.tables] == ["t", "t_1"]
    assert reader.rows()[1:] == [["South", "7", "91.10"], ["South", "8", None]]


def test_word_is_refused_with_entities_or_past_its_unpacked_size(reader, tmp_path):
    path, table = tmp_path / "a.docx", word_table([HEAD, *ROWS])
    with pytest.raises(TableError, match="entities"):
        reader.load(write_word(path, table, start="<!DOCTYPE d [<!ENTITY a 'b'>]>").read_bytes())
    with pytest.raises(TableError, match="max_file_mb"):
        reader.load(write_word(path, table, " " * 2**20).read_bytes(), max_file_mb=1)
