"""Writes out a query, and the label of its answer, from its value, groups and filters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from llmcalc.core.question import Ranking
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.conditions import Filter, all_of
from llmcalc.providers.modes.worksheet.grammar.groups import Group
from llmcalc.providers.modes.worksheet.grammar.request import Request
from llmcalc.providers.modes.worksheet.grammar.wording import OutsideGrammarError

_PREPOSITION = re.compile(r"(?i)\b(?:in|on|at|for|from|by|with|to|during)(?: the)? \Z")


@dataclass(frozen=True)
class LabelledQuery:
    sql: str
    label: str  # what its one row gives: "total revenue in March"


class QueryDraft:
    def __init__(self, request: Request, groups: list[Group], filters: list[Filter]) -> None:
        self._request, self._wording = request, request.wording
        self.groups, self.filters = groups, filters
        self.tests: list[str] = []  # those that a value brings with it

    def for_groups(self, sql: str, label: str, alias: str = "") -> LabelledQuery:
        alias, ranking = alias or alias_of(label), self._request.ranking
        columns = ", ".join([*(group.selected for group in self.groups), f"{sql} AS {alias}"])
        if not self.groups:
            return self.select(columns, label)
        keys = ", ".join(group.sql for group in self.groups)
        order = ", ".join(group.order or group.sql for group in self.groups)
        asked = [group for group in self.groups if group.is_asked]
        if ranking and asked:
            if len(self.groups) > 1:
                raise OutsideGrammarError  # the best of each group needs a window
            order = f"{alias}{' DESC' if is_highest(ranking) else ''}"
            if ranking.count or not asked[0].is_plural:
                order += f" LIMIT {ranking.count or 1}"
            extreme = "highest" if is_highest(ranking) else "lowest"
            label = f"{asked[0].label} with the {extreme} {label.removeprefix(f'{extreme} ')}"
            label = label.replace("highest number of", "most").replace("lowest number of", "fewest")
            return self.select(columns, label, f"GROUP BY {keys} ORDER BY {order}")
        label += f" for each {self.groups[0].label}"
        return self.select(columns, label, f"GROUP BY {keys} ORDER BY {order}")

    def select(self, columns: str, label: str, tail: str = "") -> LabelledQuery:
        tests = " AND ".join(filter(None, dict.fromkeys([*self.tests, all_of(self.filters)])))
        where = f"WHERE {tests}" if tests else ""
        parts = ("SELECT", columns, "FROM", self._wording.table.name, where, tail)
        return LabelledQuery(" ".join(filter(None, parts)), label + self.said())

    def said(self, filters: Sequence[Filter] | None = None) -> str:
        """The filters in the question's own words."""
        phrases = []
        for one in sorted(self.filters if filters is None else filters, key=lambda f: f.start):
            before = _PREPOSITION.search(self._wording.text[: one.start])
            lead = before[0].lower() if before else "for "
            if not before and self._wording.text[: one.start].endswith((" and ", " or ")):
                lead = "and "
            elif not before and one.values and english.STATE.search(one.tested.replace("_", " ")):
                lead = f"with {one.tested.replace('_', ' ')} "
            phrases.append(one.said or lead + one.text)
        return "".join(f" {phrase}" for phrase in dict.fromkeys(phrases))


def is_highest(ranking: Ranking) -> bool:
    if ranking.highest is None and ranking.text.split()[0].lower() not in english.GOOD_OR_BAD:
        raise OutsideGrammarError
    return english.GOOD_OR_BAD.get(ranking.text.split()[0].lower(), bool(ranking.highest))


def alias_of(label: str) -> str:
    name = "_".join(re.findall(r"[^\W\d_]+", label.lower())[:5])
    return f"{name}_value" if "_" not in name else name
