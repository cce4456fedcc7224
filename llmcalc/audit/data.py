"""Checks figures against data. The model writes the query, and never sees the figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from llmcalc.audit.findings import CheckedFigure
from llmcalc.audit.questions import Blank
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import HUNDRED, ONE, Tie
from llmcalc.chat.conversation import Conversation
from llmcalc.checks import Working
from llmcalc.checks.agreement import final_values
from llmcalc.core.answer import Answer
from llmcalc.core.digits import significant
from llmcalc.core.errors import ProviderError
from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue
from llmcalc.events import Emit, Notice, Progress
from llmcalc.figures.arithmetic import parse
from llmcalc.figures.question import parse_question
from llmcalc.sheet.sheet import Sheet, sheet_of_chat

_MOST_FAILURES = 3  # of the model, one after another
_DIGITS = 24
_FAR = Decimal(10)  # times the figure


@dataclass(frozen=True)
class Lookup:
    """What the data gave for a figure, and how."""

    blank: Blank
    value: ResultValue
    sheet: Sheet  # its last step holds the value
    factor: Decimal = ONE  # brings the value to the figure's scale and sign


Answering = Callable[[Blank], Lookup | str]  # a string says why there is none


def against_data(
    blanks: Sequence[Blank], source: Answering, emit: Emit
) -> dict[Stated, CheckedFigure]:
    """Ctrl-C keeps what has been found so far."""
    found: dict[Stated, CheckedFigure] = {}
    try:
        for done, blank in enumerate(blanks):
            emit(Progress("checking against the data", done, len(blanks)))
            answer = source(blank)
            if isinstance(answer, str):
                found[blank.figure] = CheckedFigure(blank.figure, reason=answer)
            else:
                found[blank.figure] = _compared(answer)
    except KeyboardInterrupt:
        emit(Notice(f"Stopped: {len(blanks) - len(found)} figures were not held against the data."))
    emit(Progress("checking against the data", len(blanks), len(blanks)))
    return found


class ModelSource:
    """Asks each question in a chat of its own, so that no answer colours the next."""

    def __init__(self, chat: Conversation) -> None:
        self._chat = chat
        self._failures = 0
        self._answer = cache(self._ask)

    def __call__(self, blank: Blank) -> Lookup | str:
        """After "Leeds did well.", sales may be those of Leeds. Both readings must then fail."""
        question = self._narrowed(blank.question, blank.setting)
        first = self._looked_up(blank, question)
        narrower = self._narrowed(question, blank.before)
        if isinstance(first, str) or narrower == question or _is_confirmed(first):
            return first
        second = self._looked_up(blank.in_its_paragraph, narrower)
        if isinstance(second, str):
            return replace(first, blank=replace(blank, is_whole=False))
        return second if _is_confirmed(second) and blank.figure.precision > 2 else first

    def _narrowed(self, question: str, context: str) -> str:
        """With the values and the period that `context` names, where it has none of its own."""
        own, wider = (
            self._chat.workspace.database.named(parse_question(text))
            for text in (question, context)
        )
        taken = {cell.column for cell in own.cells}
        cells = {c.column: c.text for c in wider.cells if c.is_whole and c.column not in taken}
        additions = [f" for {text}" for text in cells.values()]
        if wider.periods and not own.periods:
            additions.append(f" in {wider.periods[-1].text}")
        return f"{question.removesuffix('?')}{''.join(additions)}?"

    def _looked_up(self, blank: Blank, question: str) -> Lookup | str:
        answer = self._answer(question)
        if isinstance(answer, str):
            return f"The data was asked “{question}” {answer}"
        return Lookup(blank, *answer)

    def _ask(self, question: str) -> tuple[ResultValue, Sheet] | str:
        chat = self._chat
        chat.clear()
        answer = chat.ask(question)
        self._failures = self._failures + 1 if answer.status == "error" else 0
        if answer.status == "error" and (self._failures == _MOST_FAILURES or not answer.steps):
            raise ProviderError(answer.error or "the model gave no reply")
        if reason := _objection(answer):
            return reason
        results = [result for step in answer.steps for result in step.results]
        finals = final_values(Working(question, results, answer, chat.graph))
        numbers = [value for value in finals if parse(value.number or "") is not None]
        if len({value.number for value in numbers}) != 1 or not numbers[0].tables:
            return "The data gave no single number for it."
        value = numbers[0]
        return value, sheet_of_chat(chat.graph, chat.workspace.calculator, value.result)


def _is_confirmed(lookup: Lookup) -> bool:
    return _compared(lookup).verdict == "confirmed"


def _objection(answer: Answer) -> str:
    if answer.status != "ok" or not answer.is_computed:
        return "The model found no query for it."
    if answer.doubts:
        return f"Its query is in doubt: {answer.doubts[0].text}"
    if not answer.verified:
        return "A second working did not agree with the first."
    if assumed := [number for figure in answer.figures for number in figure.disputable]:
        return f"Its working assumes {assumed[0]}, which neither the report nor the data gives."
    return "" if answer.has_tick else "Its working could not be accounted for."


def _compared(lookup: Lookup) -> CheckedFigure:
    blank, figure = lookup.blank, lookup.blank.figure
    exact = parse(lookup.value.number or "")
    assert exact is not None
    truth = replace(figure, value=significant(exact, _DIGITS), half=Decimal(0), play=Decimal(0))
    if abs(truth.value.adjusted()) > _DIGITS:
        return CheckedFigure(figure, reason="The data gave a number of quite another size.")
    ties = [
        Tie("sum", figure, (truth,), factor=factor, basis="quoted") for factor in _factors(lookup)
    ]
    tie = min(ties, key=lambda tie: tie.gap)
    steps = [
        step.table.reading or step.text if step.table else step.text for step in lookup.sheet.steps
    ]
    how = "; ".join(line.strip(" .") for step in steps for line in step.splitlines())
    right = tie.computed * (blank.direction or 1)
    shown = figure.written_like(right)
    working = f"The data gives {lookup.value.text}. {how}."
    found = CheckedFigure(
        figure,
        "confirmed",
        figure.rounded(right),
        shown,
        working,
        lookup=replace(lookup, factor=tie.factor),
    )
    if tie.confirms(figure):
        return found
    others = (truth.value * tie.factor * Decimal(k) for k in ("-1", "0.001", "0.000001"))
    is_respelled = [abs(other - figure.value) <= figure.half + figure.room for other in others]
    if tie.holds:
        return CheckedFigure(figure, reason=f"It is loosely put. {working}")
    # Money out is negative in many a file, and a table may be in thousands without saying so.
    if (is_respelled[0] and not blank.direction) or (any(is_respelled[1:]) and blank.scale is None):
        return CheckedFigure(figure, reason=f"It differs only in sign or scale. {working}")
    is_far = not tie.computed or not 1 / _FAR < abs(figure.value / tie.computed) < _FAR
    is_rescaled = f"{abs(tie.computed):f}".replace(".", "").lstrip("0")[:2] == figure.digits[:2]
    if not blank.is_whole or (is_far and not (is_rescaled or blank.direction)):
        return CheckedFigure(figure, reason=f"The query may be about something else. {working}")
    if blank.direction and tie.computed < 0:
        working += (
            f" That is a {'rise' if right > 0 else 'fall'}, where the report has the opposite."
        )
    return replace(found, verdict="contradicted", working=working)


def _factors(lookup: Lookup) -> list[Decimal]:
    blank, kind = lookup.blank, lookup.value.kind
    sign = blank.direction if blank.direction and blank.figure.value > 0 else 1
    if blank.figure.measured == "amount":
        return [sign / (blank.scale or ONE)]
    scales = {Kind.RATIO: [HUNDRED], Kind.PERCENTAGE: [ONE]}.get(kind, [ONE, HUNDRED])
    return [sign * scale for scale in scales]
