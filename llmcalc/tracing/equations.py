"""Find the equations in prose whose left side is plain arithmetic, and evaluate that side."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from llmcalc.tracing.context import sentence_around
from llmcalc.tracing.mention import Mention
from llmcalc.tracing.numbers import Number, last_place, parse, shifted
from llmcalc.tracing.numerals import CURRENCY, SUPERSCRIPTS

_DIGITS = 60
_LONGEST = 4000  # characters of a left side

_RELATION = re.compile(
    r" *(?:(?P<sign>[=≈])|(?P<word>is equal to|equals|is|gives))"
    r" *(?:(?:about|approximately|roughly|exactly|[~≈]) *)?"
)
_OPERATOR = re.compile(r"[ )]*(?:\*\*|//|[-+*/^]|of)[ (]*")
_SPELLINGS = {
    r"\times": "*",
    r"\cdot": "*",
    r"\div": "/",
    r"\approx": "≈",
    r"\left": "",
    r"\right": "",
}
_SPELLINGS |= {"multiplied by": "*", "divided by": "/", "times": "*", "plus": "+", "minus": "-"}
_SYMBOLS = str.maketrans("×·⋅∗xX÷−–[]", "******/--()", f"`_\\{CURRENCY}")
_RAISED = re.compile("⁻?[⁰¹²³⁴-⁹]+")
# What shows that the arithmetic is only a piece of something longer.
_CONTINUES_BEFORE = re.compile(
    r"(?:[-−–+×÷/^·√%!<>)\]}]|(?<!\*)\*|\d[,:]?|\\[a-z]+|(?<!total )\bof|\b(?:x|by|than|times|plus|minus"
    r"|mod|modulo|over|from|twice|half|double|triple|log|ln|sin|cos|tan|sqrt|root|choose|to|less)) *\Z",
    re.IGNORECASE,
)
_STARTS_A_LINE = re.compile(r"(?:\A|\n)[ \t>]*(?:[-*+•]|\d+[.)])? *\Z")
_STARTS_A_SENTENCE = re.compile(r"\W*(?:(?:so|and|then|thus|therefore),? *)?", re.IGNORECASE)
_LABELLED = re.compile(r"(?:[A-Za-z] \d+|\d[A-Za-z]+)[:,] *\Z")
_CONTINUES_AFTER = re.compile(
    r"(?:\*\*)?(?: *(?:[-−–+×÷/^·]|\*\*?|x|\\times|\\div|times|plus|minus) *[\d($√]|[!(²³π√]|[a-z]\b(?<![gmshx])"
    r"|,? *\(?(?:with (?:a )?)?(?:remainder|rem\b|[rR] ?\d|mod\b)| *[×+÷^])"
)


@dataclass(frozen=True)
class Equation:
    operands: tuple[Mention, ...]
    joints: tuple[str, ...]  # what stands before, between and after them, in the calculator's signs
    right: Mention | None  # None where the right side is more than one figure
    follows: Mention  # the first figure after the sign
    is_sure: bool  # nothing around it could change its meaning, so it can be called false
    text: str

    def values(self, operands: Sequence[Number] = ()) -> Iterator[tuple[Number, int | None]]:
        """What the left side may come to, each with its last certified place if inexact.

        `operands` stand in for those written.
        """
        for expression in dict.fromkeys(self._spellings(operands)):
            if outcome := _evaluate(expression):
                yield outcome

    def _spellings(self, operands: Sequence[Number]) -> Iterator[str]:
        """Whether 3/4 is one number or a division, and 15% a share of what it is added to."""
        for literally in (False, True):
            terms = [
                _spelled(mention, operands[i] if operands else mention.value, literally)
                for i, mention in enumerate(self.operands)
            ]
            yield "".join(j + t for j, t in zip(self.joints, [*terms, ""], strict=True))


def equations_in(text: str, mentions: Sequence[Mention]) -> Iterator[Equation]:
    for index in range(1, len(mentions)):
        last, follows = mentions[index - 1], mentions[index]
        if follows.start - last.end > 40 or isinstance(follows.value, str):
            continue
        gap = _in_signs(text[last.end : follows.start]).replace("**", "")
        closing = re.match(r"(?:[ )!]|\^\(-?\d+\))*", gap)
        assert closing
        relation = _RELATION.fullmatch(gap.rstrip("( "), closing.end())
        if relation and (
            equation := _read(text, mentions, index, closing[0], bool(relation["word"]))
        ):
            yield equation


def _read(
    text: str, mentions: Sequence[Mention], index: int, closing: str, in_words: bool
) -> Equation | None:
    first = index - 1
    joints = [closing]
    while first and (joint := _joint(text, mentions[first - 1], mentions[first])):
        joints.insert(0, joint)
        first -= 1
    operands, follows = tuple(mentions[first:index]), mentions[index]
    is_fraction = isinstance(operands[0].value, Fraction) and "/" in operands[0].text
    if len(operands) == 1 and not (is_fraction or closing.strip(" )")):
        return None
    if any(isinstance(operand.value, str) for operand in operands):
        return None

    start = operands[0].start
    unopened = sum(joint.count(")") - joint.count("(") for joint in joints)
    for _ in range(unopened):
        if not (bracket := re.search(r"[(\[] *\Z", text[max(0, start - 4) : start])):
            return None
        start -= len(bracket[0])
    end = operands[-1].end
    end += len(re.split(r"[=≈a-z\\]", text[end : follows.start])[0].rstrip(" *`"))
    before = text[max(0, start - 40) : start].rstrip("(*`$") if unopened >= 0 else "+"
    if end - start > _LONGEST:
        return None
    is_sure = _stands_alone(text, before, operands, follows, in_words)
    right = None if _CONTINUES_AFTER.match(text, follows.end) else follows
    return Equation(operands, ("(" * unopened, *joints), right, follows, is_sure, text[start:end])


def _joint(text: str, left: Mention, right: Mention) -> str | None:
    """The operator and brackets between two figures; None if anything else is there."""
    if right.start - left.end > 30:
        return None
    gap = _in_signs(text[left.end : right.start])
    if gap.strip(" ()") != "**":
        gap = gap.replace("**", "")
    suffix = re.match(r"(?:\)*(?:!|\^\(-?\d+\)))?", gap)
    assert suffix
    if re.fullmatch(r"\)* ?\(+", gap) and " " not in gap:
        return gap.replace("(", "*(", 1)
    if not _OPERATOR.fullmatch(gap, suffix.end()):
        return None
    if "of" in gap and not (left.readings[0].sense == "ratio" or isinstance(left.value, Fraction)):
        return None
    return gap.replace("of", "*")


def _in_signs(gap: str) -> str:
    for spelling, sign in _SPELLINGS.items():
        gap = gap.replace(spelling, sign)
    gap = _RAISED.sub(lambda raised: f"^({raised[0].translate(SUPERSCRIPTS)})", gap)
    return gap.translate(_SYMBOLS).replace("appro*", "approx").replace("e*act", "exact")


def _stands_alone(
    text: str, before: str, operands: Sequence[Mention], follows: Mention, in_words: bool
) -> bool:
    opens = _STARTS_A_LINE.search(before) or _LABELLED.search(before)
    if not opens and (_CONTINUES_BEFORE.search(before) or re.search(r"\w\Z", before)):
        return False
    lead, rest = sentence_around(text, operands[0])[0], sentence_around(text, follows)[1]
    if re.search(r"round\w* (?:up|down)|\b(?:whole|full|mod)\b", lead + rest):
        return False
    if in_words and not (_STARTS_A_SENTENCE.fullmatch(lead) and not re.search(r"\w", rest)):
        return False  # "the last digit of 7^100 is 1", "2 + 3 is 1 more than 4"
    left = text[operands[0].start : operands[-1].end]
    first, last = operands[0].value, operands[-1].value
    assert not isinstance(first, str) and not isinstance(last, str)
    if len(operands) == 1:  # "1/3 = 20 pupils" says what a third comes to
        return not (
            isinstance(first, Fraction) and first < 1 and follows.text.strip(CURRENCY).isdigit()
        )
    return not (re.fullmatch(r"\d+[-–]\d+", left) and first < last)  # a range: "days 1-5 = 200"


def _spelled(mention: Mention, value: Number | str, literally: bool) -> str:
    assert not isinstance(value, str)
    if literally and re.fullmatch(r"-?\d+/\d+", mention.text):
        return mention.text
    if mention.readings[0].sense == "ratio" and not literally and isinstance(value, Decimal):
        return f"{shifted(value, 2)}%"
    return str(value) if literally and isinstance(value, Decimal) else f"({value})"


def _evaluate(expression: str) -> tuple[Number, int | None] | None:
    from llmcalc.calc import CalcError, Calculator

    try:
        result = Calculator(digits=_DIGITS).evaluate(expression)
    except CalcError:
        return None
    number = parse(result.value or "")
    if number is None:
        return None
    return number, last_place(number) if isinstance(number, Decimal) and not result.exact else None
