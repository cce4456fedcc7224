import io
import json

import pytest

from llmcalc.cli.app import run

GROUPS = "/sql SELECT shop, sum(n) AS s FROM t WHERE n > 1 GROUP BY 1 ORDER BY 1"


@pytest.fixture
def replies_to(tmp_path, capsys, monkeypatch):
    path = tmp_path / "t.csv"
    path.write_text("shop,n\n" + "".join(f"{'ab'[n > 5]},{n}\n" for n in range(1, 61)))

    def replies(*lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
        run(["chat", "-f", str(path), "--json"])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return replies


def test_rows_come_a_page_at_a_time_and_those_left_out_say_why(replies_to):
    *_, first, second, left_out = replies_to(GROUPS, "/rows", "/rows r1 page 2", "/rows left-out")
    assert (first["columns"], len(first["rows"]), first["row_count"]) == (["shop", "n"], 50, 59)
    assert "Next: /rows r1 page 2" in first["text"]
    assert second["rows"] == [["b", str(n)] for n in range(52, 61)]
    assert (left_out["rows"], left_out["reasons"]) == ([["a", "1"]], ["n is at most 1"])


def test_a_figure_or_a_calculation_leads_to_its_own_rows(replies_to):
    *_, figure, _, variable = replies_to(GROUPS, "/rows 14", "x = r1.s[1] * 2", "/rows x")
    assert figure["rows"] == variable["rows"] == [["a", str(n)] for n in range(2, 6)]


def test_what_has_no_rows_gets_the_cause(replies_to):
    replies = replies_to("/rows", "y = 2", "/rows y", GROUPS, "/rows 777", "/rows page 9")
    errors = [reply["error"] for reply in replies if reply["status"] == "error"]
    causes = ["No result has come", "not worked out from the rows", "is no result", "only 2 pages"]
    assert all(cause in error for cause, error in zip(causes, errors, strict=True))
