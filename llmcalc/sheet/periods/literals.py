"""The dates, months and years typed in a query's text, with what each is compared to.

It reads the text and not the typed query, as each has to be replaced where it stands.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from llmcalc.tables.sql_words import sql_tokens

_STOPS = {"and", "or", "not", "where", "when", "then", "else", "on", "having", "select", ","}
_SIGNS = ("<=", ">=", "<>", "!=", "==", "<", ">", "=")
_TYPES = ("date", "timestamp")


@dataclass(frozen=True)
class Literal:
    start: int  # with any DATE before it
    end: int
    text: str  # without quotes
    is_quoted: bool
    sign: str  # =, <, <=, > or >=; empty if it is in no test. IN and LIKE count as =.
    tested: str  # the SQL on the other side, in lower case
    tested_at: tuple[int, int]
    sign_start: int | None  # of a plain =
    group: int  # tests that AND joins have the same
    around: str  # the SQL just before and after it, in lower case, with ? in its place


def literals_in(sql: str) -> Iterator[Literal]:
    tokens = sql_tokens(sql)
    words = [token[0].lower() for token in tokens]
    for place, (token, group) in enumerate(zip(tokens, _groups(words), strict=True)):
        first = last = place
        text, is_quoted = token[0].strip("'"), token[0].startswith("'")
        if words[place] == "make_date":
            day = re.fullmatch(r"\((\d{4}),(\d\d?),(\d\d?)\)", "".join(words[place + 1 :][:7]))
            if not day:
                continue
            text, is_quoted, last = f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", True, place + 7
        elif not (is_quoted or text.isdecimal()) or "make_date" in words[max(place - 6, 0) : place]:
            continue
        elif is_quoted and words[place - 1] in _TYPES:
            first -= 1
        elif words[place - 2 : place] == ["cast", "("] and words[place + 2 :][:2] == ["date", ")"]:
            first, last = place - 2, place + 3
        elif words[place + 1 : place + 4] == [":", ":", "date"]:
            last = place + 3
        sign, at = _sign_before(words, first)
        begin = _operand_start(words, at) if sign else at
        span = (tokens[begin].start(), tokens[at - 1].end()) if begin < at else (0, 0)
        yield Literal(
            tokens[first].start(),
            tokens[last].end(),
            text,
            is_quoted,
            sign,
            sql[span[0] : span[1]].lower(),
            span,
            tokens[at].start() if words[at] == "=" else None,
            group,
            " ".join([*words[max(first - 4, 0) : first], "?", *words[last + 1 : last + 5]]),
        )


def _groups(words: list[str]) -> Iterator[int]:
    """A bracket that holds only a call's arguments or a list belongs to the test around it."""
    numbers, open_groups = count(1), [0]
    for word in words:
        if word == "(":
            open_groups.append(open_groups[-1])
        elif word == ")":
            open_groups = open_groups[:-1] or [0]
        elif word in ("or", "where", "when", "then", "else", "on", "having", "select"):
            open_groups[-1] = next(numbers)
        yield open_groups[-1]


def _sign_before(words: list[str], place: int) -> tuple[str, int]:
    """The comparison whose right side starts at `place`, and where its own words start."""
    before = words[place - 1]
    for sign in _SIGNS:
        if words[place - len(sign) : place] == list(sign):
            return sign if sign in ("<=", ">=", "<", ">") else "=", place - len(sign)
    if before in ("like", "ilike"):
        return "=", place - 1
    if before == "between":
        return ">=", place - 1
    if before == "and":
        earlier = (
            at for at in range(place - 2, 0, -1) if words[at] in ("between", *_STOPS - {","})
        )
        at = next(earlier, 0)
        return ("<=", at) if words[at] == "between" else ("", place)
    at = place - 1
    while at > 1 and (words[at] in (",", *_TYPES) or words[at][0] in "'0123456789"):
        at -= 1
    return ("=", at - 1) if words[at - 1 : at + 1] == ["in", "("] else ("", place)


def _operand_start(words: list[str], end: int) -> int:
    depth = 0
    for place in range(end - 1, -1, -1):
        depth += (words[place] == ")") - (words[place] == "(")
        if depth < 0 or (not depth and words[place] in _STOPS):
            return place + 1
    return 0
