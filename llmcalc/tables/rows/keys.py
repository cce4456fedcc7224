"""Keys that are matched with each other, but share no value or are spelt in two ways."""

import re
from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.names import literal
from llmcalc.tables.probes.subject import Subject, quoted
from llmcalc.tables.query.expressions import Column, Expression, Stored
from llmcalc.tables.query.shapes import is_text
from llmcalc.tables.query.writing import all_of, sql
from llmcalc.tables.rows.partners import (
    Pairing,
    is_costly,
    meeting,
    met,
    name_of,
    pairings,
    sides_of,
)

_MOST_CANDIDATES = 5000
_SEPARATORS = " -_./#,'"


def unrelated_keys(subject: Subject) -> Iterator[Doubt]:
    pairs: dict[frozenset[Stored], tuple[Stored, Stored]] = {}
    for pairing in _by_key(subject):
        for test in (test for test in pairing.tests if not subject.some_row_passed(test)):
            match sides_of(test, pairing.own):
                case Column(stored=Stored() as one), _, Column(stored=Stored() as other):
                    pairs.setdefault(frozenset([one, other]), (one, other))
    for one, other in pairs.values():
        if one != other and not _overlap(subject, one, other):
            yield subject.doubt(
                "join_no_match",
                f"{one} and {other} are matched with each other, but share no value.",
                "Join on columns that hold the same keys, through another table if need be.",
            )


def near_keys(subject: Subject) -> Iterator[Doubt]:
    """A row with no partner, though the other side has its key in another spelling."""
    told: set[frozenset[str]] = set()
    for pairing in _by_key(subject):
        sides = [sides_of(test, pairing.own) for test in pairing.tests]
        texts = [(mine, theirs) for mine, _, theirs in sides if is_text(mine) and is_text(theirs)]
        if not texts or (is_costly(subject) and pairing.is_from_smaller):
            continue
        if not meeting(subject, pairing).lonely:
            continue
        for mine, theirs in texts:
            pair = _near_pair(subject, pairing, mine, theirs)
            if pair and frozenset(pair) not in told:
                told.add(frozenset(pair))
                own, other = name_of(pairing.own), name_of(pairing.other)
                yield subject.doubt(
                    "near_keys",
                    f"{quoted(pair[0])} in {own} finds no partner, though {other} has"
                    f" {quoted(pair[1])}.",
                    "If they are the same, match on keys in lower case, with & as 'and', and"
                    " without spaces, punctuation or leading zeros.",
                    discreet=f"Some keys of {own} are spelt a little differently in {other}.",
                )


def _by_key(subject: Subject) -> Iterator[Pairing]:
    return (p for query in subject.queries for p in pairings(query) if p.is_by_key)


def _near_pair(
    subject: Subject, pairing: Pairing, mine: Expression, theirs: Expression
) -> tuple[str, str] | None:
    """SQL that any server takes finds the candidates, and `_spelling` judges them."""
    other = pairing.other
    lonely = f"SELECT DISTINCT {sql(mine)} AS _key {met(pairing)} AND _all IS NULL"
    known = f"SELECT DISTINCT {sql(theirs)} AS _key FROM {sql(other)}"
    candidates = subject.fetch(
        f"SELECT _a._key, _b._key FROM ({lonely}) AS _a"
        f" JOIN ({known} WHERE {all_of(pairing.filters(other))}) AS _b"
        f" ON {_squeezed('_a._key')} = {_squeezed('_b._key')} AND _a._key <> _b._key"
        f" LIMIT {_MOST_CANDIDATES}"
    )
    return min(((a, b) for a, b in candidates if _spelling(a) == _spelling(b)), default=None)


def _squeezed(key: str) -> str:
    text = f"replace(lower(CAST({key} AS VARCHAR)), '&', 'and')"
    for dropped in f"{_SEPARATORS}0":
        text = f"replace({text}, {literal(dropped)}, '')"
    return text


def _spelling(key: str) -> list[str]:
    """INV-002 is inv 2, but 1.05 is not 1.5, and A- is not A."""
    text = key.lower().replace("&", " and ").strip(" .#")
    text = re.sub(rf"(?<=[^\W\d_])[{re.escape(_SEPARATORS)}]+(?=\w)", "", text)
    text = re.sub(r"(?<![\d.])0+(?=\d)", "", text)
    return re.split(r"(?<=\d)[ \-_/]+(?=\w)", text)


def _overlap(subject: Subject, one: Stored, other: Stored) -> bool:
    small, large = sorted((one, other), key=lambda stored: stored.table.rows)
    is_mixed = (one.info.type == "VARCHAR") != (other.info.type == "VARCHAR")
    form = "CAST({} AS VARCHAR)" if is_mixed else "{}"
    keys = f"SELECT {form.format(small.sql)} FROM {small.table_sql}"
    shared = f"SELECT 1 FROM {large.table_sql} WHERE {form.format(large.sql)} IN ({keys}) LIMIT 1"
    is_empty = not small.table.rows and not small.table.estimated
    return is_empty or bool(subject.fetch(shared))
