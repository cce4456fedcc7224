from pathlib import Path

import pytest

import llmcalc
from tests.support.printing import Printer, word_paragraph, word_table, write_word

ROWS = [
    ("Region", "2023", "2024"),
    ("North", "1,204", "1,377"),
    ("South", "2,318", "2,441"),
    ("Total", "3,522", "3,881"),
]
SENTENCE = "North rose to 1,377 in 2024."


def alarms(name):
    report = llmcalc.check(name)
    assert report.figures[-1].text == "1,377"
    return [(figure.text, figure.computed, figure.line) for figure in report.contradicted]


@pytest.mark.parametrize("row", ["{}\t{}\t{}", "{:10}{:>8}{:>8}", "| {} | **{}** | {} |"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text(row, encoding):
    lines = [*(row.format(*cells) for cells in ROWS), "", SENTENCE]
    Path("report.txt").write_bytes("\r\n".join(lines).encode(encoding))
    assert alarms("report.txt") == [("3,881", "3,818", 4)]


def test_a_page_without_what_it_hides():
    rows = "\n".join("<tr><td>{}<td>{}<td><b>{}</b>".format(*cells) for cells in ROWS)
    Path("report.html").write_text(f"<table>\n{rows}</table><p>{SENTENCE}<script>x = 55</script>")
    assert alarms("report.html") == [("3,881", "3,818", 5)]


def test_a_word_file():
    write_word(Path("report.docx"), word_table(ROWS), word_paragraph(SENTENCE))
    assert alarms("report.docx") == [("3,881", "3,818", 4)]


def test_a_pdf_has_pages():
    printer = Printer()
    printer.text(50, 50, "Our year in review")
    printer.new_page()
    printer.rows(50, [50, -250, -350], ROWS)
    printer.text(50, 150, SENTENCE)
    printer.save(Path("report.pdf"))
    assert alarms("report.pdf") == [("3,881", "3,818", 4)]
    assert {figure.page for figure in llmcalc.check("report.pdf").figures} == {2}


def test_each_figure_of_a_wrapped_paragraph_has_its_own_line():
    figures = llmcalc.check(text="# Title\n\nWe sold 120 hats\nand 45 coats.").figures
    assert [(figure.text, figure.line) for figure in figures] == [("120", 3), ("45", 4)]
