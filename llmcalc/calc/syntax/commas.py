"""Tells what a comma or a space in a number is: a group mark, a decimal mark or a separator."""

import re

from llmcalc.calc import functions
from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.work import note
from llmcalc.core.currencies import CURRENCY_SIGNS

_SPACES = " \u00a0\u2009\u202f"
_GROUP_MARKS = frozenset(f",'{_SPACES}")
# Most inputs need none of these patterns, so each is compiled on first use.
_GROUPED = (
    rf"[1-9][0-9]{{0,2}}([,'{_SPACES}])(?:[0-9]{{3}}\1)*[0-9]{{3}}(?![0-9]|\1[0-9])"
    r"|[1-9][0-9]?(,)(?:[0-9]{2},)+[0-9]{3}(?![0-9]|,[0-9])"  # lakhs and crores
)
_CONTINENTAL_GROUPS = rf"[1-9][0-9]{{0,2}}([.'{_SPACES}])(?:[0-9]{{3}}\1)*[0-9]{{3}}"
_CONTINENTAL = rf"(?:{_CONTINENTAL_GROUPS}(?:,[0-9]+)?|[0-9]+,[0-9]+)(?![0-9]|[.,][0-9])"


class Bracket:
    """An open bracket. In a call or a list, its commas separate items."""

    def __init__(self, start: int, *, separates: bool, function: functions.Function | None) -> None:
        self.start = start
        self.separates = separates
        self.function = function
        self.spaced = False
        self.lookalike: re.Match[str] | None = None  # such as "1,200"

    @property
    def holds_a_list(self) -> bool:
        return self.separates and (not self.function or self.function.lists)

    def close(self, end: int, *, nested: bool) -> None:
        if not (found := self.lookalike):
            return
        if not self.separates:  # as in sum((100,200)): a number, or a Python tuple?
            doubtful = found.span() == (self.start + 1, end) and nested
        else:
            name = self.function.name if self.function else ""
            doubtful = self.spaced or ",0" in found[0] or name in ("round", "log")
            if name != "range" and self.holds_a_list:
                note(f"{excerpt(found[0])} is read as separate numbers")
        if doubtful:
            raise _doubtful_commas(found)


def digit_groups(text: str, at: int, bracket: Bracket | None) -> re.Match[str] | None:
    """The start of a number such as 1,234,567, unless those commas separate items."""
    if _GROUP_MARKS.isdisjoint(text[at : at + 4]):
        return None
    grouped = re.compile(_GROUPED).match(text, at)
    if grouped and " " in grouped[0]:
        return _spaced_groups(grouped, bracket)
    if not (grouped and bracket and "," in grouped[0]):
        return grouped
    whole_call = (at - 2, text[grouped.end() : grouped.end() + 1]) == (bracket.start, ")")
    if text[at - 1] in CURRENCY_SIGNS:
        if whole_call and bracket.function and bracket.function.lists:  # max($100,200)
            raise _doubtful_commas(grouped)
        return grouped
    bracket.lookalike = bracket.lookalike or grouped
    return None if bracket.separates else grouped


def _spaced_groups(found: re.Match[str], bracket: Bracket | None) -> re.Match[str] | None:
    text, (start, end) = found.string, found.span()
    first, *groups = found[0].split()
    pads = any(group.startswith("0") for group in groups)  # no number on its own starts so
    below = re.compile(r"/([0-9]+)").match(text, end)
    if below and len(groups) == 1 and not pads and (3, groups[0]) < (len(below[1]), below[1]):
        return None  # the mixed number 2 125/1000
    if text[:start].rstrip().endswith("^"):
        return None
    if bracket and bracket.separates:
        if re.compile(r",[0-9]").match(text, end):
            raise _doubtful_commas(found)
        opens, closes = not text[bracket.start + 1 : start].strip(), text[end : end + 1] in ")]"
        if bracket.holds_a_list and opens and closes and not pads:
            one, several = (excerpt(gap.join([first, *groups])) for gap in ("", ", "))
            raise CalcError(
                f"{excerpt(found[0])} could be one number or several; write {one} or {several}",
                start,
            )
    note("spaces in a number are read as thousands separators")
    return found


def has_decimal_commas(text: str) -> bool:
    """Whether the line shows that its commas are decimal: 1 234,5 or round(2,75; 1)."""
    code = text.partition(" #")[0]
    if "," not in code or not re.search(r"[0-9],[0-9]", code):
        return False
    if re.search(r";.*\)", code):
        return "[" not in code or bool(re.search(r"[a-zA-Z]\(", code))
    has_items = "[" in code or re.search(r"[a-zA-Z]\(", code)
    return not has_items and bool(re.search(rf"(?<![0-9.,]){_CONTINENTAL_GROUPS},[0-9]", code))


def continental(text: str, at: int) -> tuple[str, str, int] | None:
    """In a line with decimal commas: a number's whole digits, its decimals, and where it ends."""
    if not (found := re.compile(_CONTINENTAL).match(text, at)):
        return None
    if re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", found[0]):
        digits = found[0][:-4], found[0][-3:]
        raise CalcError(
            f"{found[0]} could hold a decimal or thousands; write {''.join(digits)} for thousands, "
            f"or {digits[0]},{digits[1]}0 for the decimal",
            at,
        )
    note("commas are read as decimal marks")
    whole, _, decimals = found[0].partition(",")
    return "".join(filter(str.isdigit, whole)), decimals, found.end()


def _doubtful_commas(found: re.Match[str]) -> CalcError:
    return CalcError(
        f"{excerpt(found[0])} could be one number or several; write numbers without commas, "
        "and put a space after each comma that separates",
        found.start(),
    )
