from decimal import Decimal

import pytest

from llmcalc.core.answer import Answer
from llmcalc.core.transcript import Citation, Reply, Step, Usage
from llmcalc.events import Progress, Replied
from llmcalc.ui.display import Display
from llmcalc.ui.live_screen import LiveScreen


def test_searches_are_shown_and_citations_follow_the_answer(capsys):
    citation = Citation("https://example.com/a", "Tides")
    reply = Reply("High.", searches=("tide today",), citations=(citation, citation))
    display = Display()
    display.on_event(Replied(reply))
    display.answer(Answer("High.", "ok", steps=(Step(reply),)))
    assert capsys.readouterr() == (
        "High.\n",
        "web search:\n  tide today\n[1] Tides https://example.com/a\n",
    )


@pytest.mark.parametrize(
    ("cost", "shown"),
    [
        (None, "cost unknown"),
        (Decimal(0), "$0.00"),
        (Decimal("0.00001"), "under $0.0001"),
        (Decimal("0.01234"), "$0.0123"),
        (Decimal("12.5"), "$12.50"),
    ],
)
def test_an_answer_ends_with_its_cost(capsys, cost, shown):
    Display().answer(Answer("Hello.", "ok", usage=Usage(1, 1000, 234, cost_usd=cost)))
    assert capsys.readouterr().err == f"1,234 tokens · {shown}\n"


def test_progress_in_a_log_is_a_few_lines(capsys):
    display = Display()
    for done in range(1001):
        display.on_event(Progress("Downloading", done, 1000))
    assert capsys.readouterr().err.splitlines() == [f"Downloading: {n}%" for n in range(0, 101, 10)]


def test_progress_on_a_terminal_is_a_bar(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    screen = LiveScreen()
    screen.progress(Progress("Downloading", 250, 1000))
    screen.settle()
    shown = capsys.readouterr().err
    assert "Downloading  25%" in shown
    assert "━" in shown
