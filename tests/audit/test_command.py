from pathlib import Path

import openpyxl
import pytest

import llmcalc
from tests.ui.piped import chat, run

REPORT = """\
# Sales

| Region | 2023 | 2024 |
|---|---|---|
| North | 1,204 | 1,377 |
| South | 2,318 | 2,441 |
| Total | 3,522 | 3,881 |

We have 14 shops, <script>alert("x")</script> and =1+1.
"""


@pytest.fixture(autouse=True)
def files(home):
    Path("bad.md").write_text(REPORT)
    Path("good.md").write_text(REPORT.replace("3,881", "3,818"))


def test_contradictions_come_first_and_the_exit_code_is_3():
    ran = run("check", "bad.md")
    assert ran.code == 3
    assert ran.out.startswith("✗ line 7: 3,881 should be 3,818\n")
    assert "1,377 (North, 2024; line 5) or 2,441 (South, 2024; line 6)" in ran.out


def test_a_report_with_unchecked_figures_is_not_called_right():
    ran = run("check", stdin=Path("good.md").read_text())
    assert ran.code == 0
    assert "0 contradicted, 6 confirmed" in ran.out
    assert ran.out.endswith("An unchecked figure may be wrong.\n")


def test_json_has_one_object_for_each_report():
    good, bad = run("check", "good.md", "bad.md", "--json").objects
    assert (good["report"], bad["report"]) == ("good.md", "bad.md")
    total, shops = bad["figures"][5:7]
    assert total.items() >= {"text": "3,881", "line": 7, "page": None, "lines": [5, 6]}.items()
    assert (total["verdict"], total["computed"]) == ("contradicted", "3,818")
    assert (shops["verdict"], shops["computed"], shops["working"]) == ("unchecked", None, None)
    assert bad == llmcalc.check("bad.md").to_dict()


def test_the_page_is_the_report_as_text_and_loads_nothing():
    run("check", "bad.md", "-o", "out.html")
    page = Path("out.html").read_text()
    assert 'class="contradicted" popovertarget="w6" title="contradicted">3,881<' in page
    assert "1,377 + 2,441 = 3,818" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "http" not in page.replace("http-equiv", "")


def test_the_workbook_lists_the_contradicted_figures_first():
    run("check", "bad.md", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert list(sheet.values)[1][:5] == ("contradicted", "3,881", "3,818", None, 7)
    assert not any(cell.data_type == "f" for row in sheet for cell in row)


def test_the_sheet_fails_until_the_figure_is_mended():
    run("check", "bad.md", "-o", "out.calc")
    assert run("run", "out.calc").code == 3
    assert run("run", "out.calc", "--set", "figure6=3818").code == 0


def test_a_chat_checks_a_report():
    ran = chat("/check bad.md")
    assert (ran.code, ran.out) == (3, run("check", "bad.md").out)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["gone.md"], 1, "cannot read gone.md"),
        (["."], 1, "cannot read ."),
        (["picture.png"], 1, "it is not Markdown, text, HTML, Word or PDF"),
        (["cut.pdf"], 1, "cannot read cut.pdf"),
        (["bad.md", "-o", "out.doc"], 2, "end the name in .html"),
        (["page.html", "-o", "page.html"], 2, "one of the files that are being checked"),
        (["-", "-"], 2, "only once"),
    ],
)
def test_bad_input_is_named(arguments, code, message):
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    Path("cut.pdf").write_bytes(b"%PDF-1.4\n")
    ran = run("check", *arguments)
    assert ran.code == code
    assert message in ran.err
