"""How the model has to begin its answer. Some kinds of question leave it little choice."""

import re
from collections.abc import Sequence

from llmcalc.calc import Calculator
from llmcalc.core.transcript import ToolSpec
from llmcalc.providers.local.allowed_numbers import NUMBER, Numbers, dates_spanned
from llmcalc.providers.local.conversions import conversion_in
from llmcalc.providers.local.grammar import Grammar, code_among
from llmcalc.providers.local.worksheet import Turn

_SHORT_WORDS = 22
_TYPED_OUT = re.compile(
    r"(?i)(?:please,? )?(?:calculate|compute|evaluate|work out|how much is|what is|what's):? "
    r"([-+*/×÷^()\d.,% ]*[\d)%]) ?[.?]?"
)
_SPANS = ("", " to weeks", " to months", " to years")


def opening(turn: Turn, grammar: Grammar, numbers: Numbers, functions: Sequence[ToolSpec]) -> str:
    """The grammar for its first words."""
    question = turn.question
    remember = [function for function in functions if function.name == "remember"]
    if remember and re.match(r"(?i)(please,? )?remember\b[^?]*$", question):
        # Or it only says that it will.
        return Grammar(numbers, remember, calculator=False, sql=False).code_only()
    if grammar.only_calculates and (calculations := _evident(question)):
        return code_among(calculations)
    if is_short_sum(question):
        return grammar.formula()
    # Given numbers to work on, it could pass one of them off as the answer.
    return grammar.opening(may_quote=not (numbers.in_question or turn.corrected))


def is_short_sum(question: str) -> bool:
    """A formula suits a short question with numbers; a story goes better in sentences."""
    return len(question.split()) <= _SHORT_WORDS and len(re.findall(NUMBER, question)) > 1


def typed_out(question: str) -> str | None:
    """The arithmetic, if the user wrote all of it. The model would split it up, and run on."""
    found = _TYPED_OUT.fullmatch(question.strip())
    return found[1] if found and Calculator().is_calculation(found[1]) else None


def _evident(question: str) -> list[str]:
    if arithmetic := typed_out(question):
        return [arithmetic]
    if dates := dates_spanned(question):  # left free, it subtracts their days or years
        first, second = dates
        return [
            f"{a} - {b}{span}" for a, b in ((second, first), (first, second)) for span in _SPANS
        ]
    conversion = conversion_in(question)
    return [conversion] if conversion else []
