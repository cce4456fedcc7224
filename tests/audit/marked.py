"""Reports in which `{right|wrong}` marks a figure, or a word, and a slip of it."""

import re

import llmcalc

_MARK = re.compile(r"\{([^{}|]+)\|([^{}]+)\}")


def assert_slips_are_caught(marked):
    """The right report raises no alarm and has its marked figures confirmed. Each slip does."""
    report = llmcalc.check(text=_MARK.sub(r"\1", marked))
    assert not report.contradicted, report.contradicted[0].working
    confirmed = [figure.text for figure in report.figures if figure.verdict == "confirmed"]
    for mark in _MARK.finditer(marked):
        right, wrong = mark.groups()
        text = _MARK.sub(r"\1", marked[: mark.start()] + wrong + marked[mark.end() :])
        alarms = llmcalc.check(text=text).contradicted
        assert alarms, f"{wrong} is not caught"
        if re.search(r"\d", right):
            assert any(right in figure for figure in confirmed), f"{right} is not confirmed"
            named = [f.text for alarm in alarms for f in (alarm.stated, *alarm.others)]
            assert any(wrong in figure for figure in named), f"{wrong} is not named"


def verdict_of(figure, text):
    return [f.verdict for f in llmcalc.check(text=text).figures if figure in f.text][-1]
