"""Find the equations in prose whose left side is plain arithmetic, and evaluate that side."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.digits import EXACT
from llmcalc.figures.arithmetic import Number, last_place, parse, shifted, size
from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import is_year
from llmcalc.tracing.context import sentence_around
from llmcalc.tracing.sources import EITHER, RATIO, Source

_DIGITS = 60
_WIDEST_GAP = 40  # characters between two figures of one equation
_MOST_OPERANDS = 200
_SHORT_DECIMAL = re.compile(r"\d{1,30}(?:\.\d{1,30})?")
_MAKES_A_RATIO = re.compile("[/%]")
_TIMES_100 = re.compile(r"\*[ (]*100(?![\d%])|(?<![\d.])100[ )]*\*")

# The text between figures is first respelled in the calculator's signs.
_SIGNS = {"*": r"[×·⋅∗]|\b(?:x|X|times|multiplied by)\b|\\\*", "+": r"\bplus\b"}
_SIGNS |= {"/": r"÷|\bdivided by\b", "-": r"[−–]|\bminus\b", "≈": "~"}
_SIGNS |= {"(": r"\[", ")": r"\]", "": rf"[`_\\{CURRENCY_SIGNS}]"}
_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _SIGNS.values()))
_CLOSING = "[ )!]*"
_JOINT = re.compile(rf"{_CLOSING}(?:\*\*|//|[-+*/^]|of)[ (]*")
_RELATION = re.compile(
    rf"(?P<closing>{_CLOSING})(?:(?:\n *)?[=≈]|(?P<word>is equal to|equals|is|gives))"
    r" *(?:about|approximately|roughly|exactly|≈)?[ (]*"
)

# What shows that the arithmetic is only a piece of something longer.
_CONTINUES_BEFORE = re.compile(
    r"""(?: [-−–+×÷/^·√%!<>)\]}] | (?<!\*)\* | \d,? | \\[a-z]+ | (?<!total\ )\bof
        | \b(?:x|by|than|times|plus|minus|less|mod|modulo|over|from|to|twice|half|double|triple
              |log|ln|sin|cos|tan|sqrt|root|choose)
        )\ *\Z | \w\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTINUES_AFTER = re.compile(
    r"""(?:\*\*)?(?:
        \ *(?:[-−–+×÷/^·x]|\*\*?|times|plus|minus)\ *[\d($√] | \ *[×+÷^]
      | \ ?[π√] | [!(²³] | [a-z]\b(?<![gmsh])
      | ,?\ *\(?(?:with\ (?:a\ )?)?(?:remainder|rem\b|[rR]\ ?\d|mod\b)
    )""",
    re.VERBOSE,
)
_STARTS_AFRESH = re.compile(r"(?:\n[ \t>]*(?:[-*+•]|\d+[.)])?|\d, ) *\Z")
_STARTS_A_SENTENCE = re.compile(r"\W*(?:(?:so|and|then|thus|therefore),? *)?", re.IGNORECASE)
_LABEL_WORD = re.compile(r"\b(?:Day|Week|Month|Year|Quarter|Item|Row|Option|Plan|Customer) \Z")
_IN_WHOLE_NUMBERS = re.compile(r"\bround\w* (?:up|down)|\b(?:whole|full|mod|left over)\b")


@dataclass(frozen=True)
class Equation:
    text: str  # of the left side
    operands: tuple[Mention, ...]
    joints: tuple[str, ...]  # what stands before, between and after the operands
    right: Mention
    runs_on: bool  # there is more to the right side than that figure
    is_sure: bool  # nothing around it could change its meaning, so it may be called false

    @property
    def reducer(self) -> str | None:
        """The number that its only operation divides by or subtracts."""
        if len(self.operands) == 1 and self.operands[0].form == "calculation":
            return next((part.text for part in self.operands[0].parts[1:]), None)
        reduces = len(self.operands) == 2 and self.joints[1].strip() in ("/", "-")
        return self.operands[1].text if reduces else None

    @cached_property
    def outcomes(self) -> list[Source]:
        """What the left side may come to."""
        return self.outcomes_with([operand.value for operand in self.operands])

    def outcomes_with(self, values: Sequence[Number | str]) -> list[Source]:
        """3/4 may be one number or a division, and 15% a share of what it is added to."""
        spellings: dict[str, None] = {}
        for literally in (False, True):
            terms = [_term(*pair, literally) for pair in zip(self.operands, values, strict=True)]
            spellings["".join(map(str.__add__, self.joints, [*terms, ""]))] = None
        outcomes = [outcome for spelling in spellings if (outcome := _evaluate(spelling))]
        spelled = next(iter(spellings))  # 45/60 is not 0.75%, nor is 12% - 6% 0.06%
        if _MAKES_A_RATIO.search(spelled) and not _TIMES_100.search(spelled):
            return [_as_ratio(outcome) for outcome in outcomes]
        return outcomes


def equations_in(text: str, mentions: Sequence[Mention]) -> Iterator[Equation]:
    operands: list[Mention] = []
    joints: list[str] = []
    for left, right in pairwise(mentions):
        operands.append(left)
        is_near = right.start - left.end <= _WIDEST_GAP and not isinstance(right.value, str)
        gap = _in_signs(text[left.end : right.start]) if is_near else "\n"
        if joint := _joint(gap, left):
            joints.append(joint)
            continue
        if (relation := _RELATION.fullmatch(gap)) and len(operands) <= _MOST_OPERANDS:
            joints.append(relation["closing"].rstrip())
            if equation := _equation(text, operands, joints, right, bool(relation["word"])):
                yield equation
        operands, joints = [], []


def _in_signs(gap: str) -> str:
    if gap.strip(" ()") != "**":
        gap = gap.replace("**", "")  # bold
    return _SPELLING.sub(lambda spelling: list(_SIGNS)[(spelling.lastindex or 1) - 1], gap)


def _joint(gap: str, left: Mention) -> str | None:
    """The operator and brackets between two figures; None if anything else is there."""
    if re.fullmatch(r"\)*\(+", gap):
        return gap.replace("(", "*(", 1)
    is_share = left.readings[0].sense == "ratio" or isinstance(left.value, Fraction)
    return (
        gap.replace("of", "*") if _JOINT.fullmatch(gap) and (is_share or "of" not in gap) else None
    )


def _equation(
    text: str, operands: list[Mention], joints: list[str], right: Mention, in_words: bool
) -> Equation | None:
    first = operands[0]
    has_operator = len(operands) > 1 or first.form == "calculation" or joints[0].strip(")")
    unopened = sum(joint.count(")") - joint.count("(") for joint in joints)
    opening = re.search(
        rf"(?:[(\[] ?){{{unopened}}}\Z", text[max(0, first.start - 20) : first.start]
    )
    if isinstance(first.value, str) or not has_operator or not opening:
        return None
    start = first.start - len(opening[0])
    closing = re.split(r"[=≈a-z\\]", text[operands[-1].end : right.start])[0].rstrip(" *`\n")
    left = text[start : operands[-1].end] + closing
    is_sure = _stands_alone(text, start, operands, right, in_words) and not _is_idiom(
        left, operands, right
    )
    runs_on = bool(_CONTINUES_AFTER.match(text, right.end))
    return Equation(left, tuple(operands), ("(" * unopened, *joints), right, runs_on, is_sure)


def _stands_alone(
    text: str, start: int, operands: list[Mention], right: Mention, in_words: bool
) -> bool:
    before = re.sub(r"(?:[(`$]|\*\*)+\Z", "", ("\n" + text[max(0, start - 40) : start])[-40:])
    if _CONTINUES_BEFORE.search(before) and not _STARTS_AFRESH.search(before):
        return False
    if "\n" in text[start : right.start] and before.rstrip().endswith(("+", "-", "*")):
        return False  # the last line of a sum in a column
    if _LABEL_WORD.search(before):  # "Week 2 - 3 × 5 = 15"
        return False
    lead, rest = sentence_around(text, operands[0])[0], sentence_around(text, right)[1]
    if in_words:  # "the last digit of 7^100 is 1", "2 + 3 is 1 more than 4"
        return bool(_STARTS_A_SENTENCE.fullmatch(lead)) and not re.search(r"\w", rest)
    divides = re.search(r"[/÷]|div", text[start : right.start])
    return not (divides and _IN_WHOLE_NUMBERS.search(lead + rest))


def _is_idiom(left: str, operands: list[Mention], right: Mention) -> bool:
    """Whether it is like "1/3 = 20 pupils" or "days 1-5 = 200", which calculate nothing."""
    if re.fullmatch(r"\d{1,4}[-–]\d{1,4}", left) and not right.text.startswith(("-", "−")):
        low, high = map(int, re.split("[-–]", left))
        return low < high
    if len(operands) > 1 and all(map(is_year, operands)) and re.search("[/÷]", left):
        return True  # "(2025 − 2024) / 2024" names the years' figures
    share = operands[0].value
    is_proper = len(operands) == 1 and isinstance(share, Fraction) and share < 1
    return is_proper and isinstance(right.value, Decimal) and right.value > 1


def _term(mention: Mention, value: Number | str, literally: bool) -> str:
    if literally and re.fullmatch(r"-?\d+/\d+", mention.text):
        return mention.text
    if isinstance(value, Decimal) and mention.readings[0].sense == "ratio" and not literally:
        return f"{shifted(value, 2)}%"
    is_bare = isinstance(value, Decimal) and (literally or value >= 0)
    return str(value) if is_bare else f"({value})"


def _evaluate(expression: str) -> Source | None:
    number, is_exact = _sum_or_product(expression), True
    if number is None:
        number, is_exact = _calculated(expression)
    if number is None:
        return None
    certified = last_place(number) if isinstance(number, Decimal) and not is_exact else None
    return Source(number, "equation", "", certified=certified, shares=EITHER)


def _as_ratio(outcome: Source) -> Source:
    is_small = not isinstance(outcome.value, str) and size(outcome.value) < 1
    return replace(outcome, sense="ratio", shares=RATIO) if is_small else outcome


def _sum_or_product(expression: str) -> Number | None:
    """The commonest equations, without the cost of parsing them."""
    for sign, operation in (("+", EXACT.add), ("*", EXACT.multiply)):
        terms = [term.strip() for term in expression.split(sign)]
        if all(map(_SHORT_DECIMAL.fullmatch, terms)):
            return reduce(operation, map(Decimal, terms))
    return None


def _calculated(expression: str) -> tuple[Number | None, bool]:
    """The calculator's value, and whether it is exact."""
    from llmcalc.calc import CalcError, Calculator

    try:
        result = Calculator(digits=_DIGITS).evaluate(expression)
    except CalcError:
        return None, False
    return parse(str(result.value)), result.exact
