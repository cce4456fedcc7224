"""Read the one final answer of a reply, by the same rule in every mode, and compare it."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from llmcalc.evals.cases import EvalCase
from llmcalc.figures.dates import is_day
from llmcalc.figures.finder import figures_in
from llmcalc.figures.mention import Mention

INSTRUCTION = 'End your reply with a line of the form "Answer: VALUE", with nothing else on it.'

_MARKER = re.compile(
    r"(?:\banswer[*_]*(?: ?[:=]| is\b:?)|^#### (?=[-$\d][\d,.]*$)|\\boxed\{)[\s*_]*(?=\S)",
    re.IGNORECASE | re.MULTILINE,
)
_ASIDE = re.compile(r" \([^()]*\)\W*$")
_RELATION = re.compile(r"(?<=[\d)%] )[=≈]|(?<=[\d)%])[=≈]")
_LEAD_IN = re.compile(r".*(?:\b(?:is|was|are|were)|:) ")


def grade(case: EvalCase, reply: str) -> tuple[str | None, bool]:
    """The reply's final answer, if it has one, and whether that is right."""
    if isinstance(case.answer, str) and not is_day(case.answer):
        text = final_text(reply)
        # The right answer may itself end in brackets, which `final_text` takes for an aside.
        wordings = _plain(text), _plain(_marked(reply))
        return text or None, bool(text) and _plain(case.answer) in wordings
    figure = final_figure(reply, case.question)
    if not figure:
        return None, False
    # A percentage is right as 60 or as 0.6: questions ask for it both ways.
    readings = figure.readings if figure.readings[0].sense == "ratio" else figure.readings[:1]
    return figure.text, any(is_right(case, reading.value) for reading in readings)


def is_right(case: EvalCase, value: Decimal | Fraction | str) -> bool:
    if isinstance(value, str) or isinstance(case.answer, str):
        return value == case.answer
    return case.answer - case.tolerance <= value <= case.answer + case.tolerance


def final_figure(reply: str, question: str) -> Mention | None:
    """The figure after the last "Answer:"; with none, the last that the question did not give."""
    if marked := _marked(reply):
        result = _RELATION.split(_ASIDE.sub("", marked))[-1]
        if figures := figures_in(result) or figures_in(result, everything=True):
            return figures[0]
        if reply.rstrip().endswith(marked.rstrip()):  # "Answer: unknown"
            return None
    figures = figures_in(reply)
    if not figures:
        return None
    line_start = reply.rfind("\n", 0, figures[-1].start) + 1
    last_line = [figure for figure in figures if figure.start >= line_start]
    if relations := list(_RELATION.finditer(reply, line_start, figures[-1].start)):
        last_line = [figure for figure in last_line if figure.start >= relations[-1].end()]
        if not re.search(r"[.;] ", reply[last_line[0].end : figures[-1].start]):
            return last_line[0]
    given = {figure.value for figure in figures_in(question, everything=True)}
    return next((f for f in reversed(last_line) if f.value not in given), last_line[-1])


def final_text(reply: str) -> str:
    """The words after the last "Answer:"; with none, those that the last line ends in."""
    if marked := _marked(reply):
        return _ASIDE.sub("", marked).strip(" *_.}")
    line = reply.strip().rpartition("\n")[2]
    if line.startswith("|"):
        return line.split("|")[1].strip()
    return _LEAD_IN.sub("", _ASIDE.sub("", line)).strip(" *_.")


def _marked(reply: str) -> str:
    markers = list(_MARKER.finditer(reply))
    return reply[markers[-1].end() :].partition("\n")[0] if markers else ""


def _plain(text: str) -> list[str]:
    """Its words, without case, accents, punctuation or a leading article."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    words = re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    return words[1:] if words[1:] and words[0] == "the" else words
