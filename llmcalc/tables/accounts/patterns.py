"""Question to working, for a pattern such as '%oak%': it has all that the question names."""

import re
from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Words
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.accounts.wording import MONEY
from llmcalc.tables.named import stems
from llmcalc.tables.names import literal
from llmcalc.tables.query.conditions import Condition
from llmcalc.tables.query.expressions import Stored
from llmcalc.tables.query.writing import sql

_JOINED = re.compile(r"(?i),? (?:and|or|plus)(?: on| at| for)? |, ")


def whole_names(tally: Tally) -> Iterator[Doubt]:
    """'%oak%' is not "Oak Market", and '%rail%' is not "rail and rent"."""
    text = tally.asked.text
    patterns = [c for c in tally.conditions if c.operator in ("LIKE", "ILIKE") and c.text]
    for condition in patterns:
        typed, stored = (condition.text or "").strip("% "), condition.stored
        said = re.search(rf"(?i)\b{re.escape(typed)}\b", text)
        if not (typed and said and stored and stored.info.type == "VARCHAR"):
            continue
        for word in filter(lambda word: _may_be_a_name(tally, word), tally.spare_words()):
            gap = text[min(word.end, said.end()) : max(word.start, said.start())]
            start, end = min(word.start, said.start()), max(word.end, said.end())
            name = Words(text[start:end], start, end)
            if gap == " " and _is_in(tally, stored, name) and _is_wider(tally, condition, name):
                fault = f'The question names "{name.text}", but "{typed}" matches other rows too.'
                yield tally.missing(name, fault, "Match the whole name.")
            elif _JOINED.fullmatch(gap) and _is_in(tally, stored, word):
                fault = f'The question also names "{word.text}", but the query does not use it.'
                yield tally.missing(word, fault, f"Test {stored.info.name} for that too.")


def _may_be_a_name(tally: Tally, word: Words) -> bool:
    return word.text.isalpha() and (MONEY | tally.known_words).isdisjoint(stems(word.text))


def _is_in(tally: Tally, stored: Stored, words: Words) -> bool:
    """Whether a cell has these as whole words."""
    spaced = literal(f"% {words.text.lower()} %")
    test = f"' ' || lower({stored.sql}) || ' ' LIKE {spaced}"
    return bool(tally.subject.fetch(f"SELECT 1 FROM {stored.table_sql} WHERE {test} LIMIT 1"))


def _is_wider(tally: Tally, condition: Condition, name: Words) -> bool:
    has_it = f"lower({sql(condition.tested)}) LIKE {literal(f'%{name.text.lower()}%')}"
    link = "AND" if condition.is_negative == condition.is_under_not else "OR NOT"
    return tally.subject.matters(condition.test, f"({sql(condition.test)} {link} {has_it})")
