"""The question that a query is compared with, and what the conversation adds to it."""

from collections.abc import Iterator
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.core.graph import Graph
from llmcalc.core.question import Cue, Question
from llmcalc.figures.question import parse_question

_EARLIER_QUESTIONS = 6
_EARLIER_RESULTS = 20
# For these, a calculation or the answer's own words are the usual remedy.
_ALWAYS_LEFT = ("unused_number", "unfinished_measure", "assumed_period")


def in_context(text: str, graph: Graph) -> Question:
    if not text:
        return Question()
    question = parse_question(text)
    earlier = [*graph.remembered, *graph.questions[:-1][-_EARLIER_QUESTIONS:]]
    refers_back = bool(question.cues & {Cue.FOLLOWS_UP, Cue.REFERS_BACK})
    found = tuple(_found(graph, refers_back))
    return replace(question, earlier=tuple(map(parse_question, earlier)), found=found)


def is_gap(doubt: Doubt, question: Question, graph: Graph) -> bool:
    """Whether another step may well supply what is missing, so that only the answer can tell."""
    if not doubt.words:
        return False
    tables = (named.table for named in graph.results.values() if named.question == question.text)
    typed = " ".join(text for table in tables if table for text in table.texts).lower()
    return question.has_parts or doubt.kind in _ALWAYS_LEFT or doubt.words.lower() in typed


def _found(graph: Graph, refers_back: bool) -> Iterator[frozenset[str]]:
    """A column counts as a whole. After "those" or "her", so does each cell of an answer."""
    for named in list(graph.results.values())[-_EARLIER_RESULTS:]:
        if named.doubts or (named.table and named.table.gaps and not named.table.texts):
            continue
        columns: dict[str | None, set[str]] = {}
        for value in named.values:
            if (value.row or value.is_result) and not value.disputable:
                text = value.number or value.text.strip().lower()
                is_padded = value.number and "." in text
                plain = text.rstrip("0").removesuffix(".") if is_padded else text
                columns.setdefault(value.column, set()).add(plain)
        for cells in columns.values():
            yield frozenset(cells)
            if refers_back and named.name in graph.answers:
                yield from (frozenset([cell]) for cell in cells)
