"""What tracing says, to the model and to the user. All of it is plain text."""

import re
from collections.abc import Iterable, Sequence

from llmcalc.core.answer import Figure
from llmcalc.core.graph import Graph
from llmcalc.figures.arithmetic import brief
from llmcalc.tracing.operands import value_of
from llmcalc.tracing.sources import Lineage, Source

_BOLD = re.compile(r"(?<!\d)\*\*|\*\*(?![-\d(])")  # "1.7** million" has half of a pair
_MOST_NAMED = 8
_LONGEST_CHAIN = 60  # lines
_ORIGINS = {
    "user": "from you",
    "memory": "from your saved memory",
    "today": "from today's date",
    "assumption": "assumed by the model",
    "constant": "a constant of the working",
}


def warnings(lineages: Sequence[Lineage], echoed: Sequence[str]) -> list[str]:
    """The lines that are added to a tool's result, so that the model can mend its call."""
    lines = []
    if assumed := [number for lineage in lineages for number in lineage.assumptions]:
        lines.append(f"Assumed (not from the user or a result): {_listed(assumed)}.")
    slips = {typed: meant for lineage in lineages for typed, meant in lineage.slips.items()}
    for typed, meant in list(slips.items())[-_MOST_NAMED:]:
        lines.append(f"Did you mean {brief(meant)} where you typed {brief(typed)}? If so, redo it.")
    if echoed and assumed:
        lines.append(f"Not evidence, as it only repeats a number you typed: {_listed(echoed)}.")
    return lines


def correction(figures: Sequence[Figure]) -> str:
    """The note that asks the model to try once more."""
    faults = dict.fromkeys(
        f"- {brief(figure.text)}: {figure.reason}"
        for figure in figures
        if figure.verdict == "untraced"
    )
    return "\n".join(
        [
            "These figures in your answer could not be traced:",
            *faults,
            "Compute each with a tool from the user's numbers, copy it exactly from a result, or "
            "leave it out. Then give the whole answer again, without mentioning this note.",
        ]
    )


def summary(figures: Sequence[Figure]) -> list[str]:
    """How many figures were traced, then what is untraced or assumed."""
    if not figures:
        return []
    untraced = [figure.text for figure in figures if figure.verdict == "untraced"]
    count = f"{len(figures)} figure{'s' if len(figures) > 1 else ''} traced"
    if untraced:
        parts = [f"{len(figures) - len(untraced)} of {count}", f"untraced: {_listed(untraced)}"]
    else:
        parts = [count]
    if assumed := [number for figure in figures for number in figure.disputable]:
        parts.append(f"assumed: {_listed(assumed)}")
    slips = (slip for figure in figures for slip in figure.slips)
    return [*parts, *dict.fromkeys(slips)]


def mark(text: str, figures: Sequence[Figure]) -> str:
    """`text` with "[untraced]" after each such figure. Nothing else in it changes."""
    pieces, position = [], 0
    for figure in figures:
        if figure.verdict == "untraced":
            pieces += [text[position : figure.end], " [untraced]"]
            position = figure.end
    return "".join(pieces) + text[position:]


def chain(figure: str, source: Source, graph: Graph) -> str:
    """A figure's source, and under each result its reading and what went into it."""
    lines: list[str] = []
    explained: set[Lineage] = set()
    pending: list[tuple[int, Source | str]] = [(0, source)]
    while pending and len(lines) < _LONGEST_CHAIN:
        depth, item = pending.pop()
        lines.append("  " * min(depth, 10) + (item if isinstance(item, str) else _described(item)))
        if isinstance(item, str) or item.origin in _ORIGINS or item.lineage in explained:
            continue
        explained.add(lineage := item.lineage)
        inherited = {value for parent in lineage.parents for value in parent.lineage.unsourced}
        own = [a for a in lineage.assumptions if value_of(a) not in inherited]
        below: list[Source | str] = [*_reading(item, graph), *lineage.parents]
        below += (_assumed(a, lineage) for a in own)
        pending += [(depth + 1, each) for each in reversed(below)]
    if figure not in (source.text, source.origin) and source.origin not in _ORIGINS:
        lines[0] = f"{brief(_BOLD.sub('', figure))} is from {lines[0]}"
    return "\n".join([*lines, "… and earlier steps"] if pending else lines)


def _described(source: Source) -> str:
    if source.origin in _ORIGINS:
        return f"{source.text}: {_ORIGINS[source.origin]}"
    expression = brief(" ".join(source.lineage.expression.split()))
    if source.origin == "equation":
        return f"{expression} = {source.text}, an equation in the answer that was checked"
    if expression in ("", source.origin):
        return f"{source.origin}: {source.text}"
    sign = "" if source.text.startswith("≈") else "= "
    return f"{source.origin}: {expression}" + (
        f" {sign}{brief(source.text)}" if source.text else ""
    )


def _reading(source: Source, graph: Graph) -> list[str]:
    value = graph.values.get(source.origin)
    named = graph.results.get(value.result if value else source.origin)
    return named.table.reading.splitlines() if named and named.table else []


def _assumed(number: str, lineage: Lineage) -> str:
    slip = f", perhaps a slip for {brief(lineage.slips[number])}" if number in lineage.slips else ""
    return f"{brief(number)}: {_ORIGINS['assumption']}{slip}"


def _listed(items: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(_BOLD.sub("", item) for item in items))
    more = len(distinct) - _MOST_NAMED
    return ", ".join(map(brief, distinct[:_MOST_NAMED])) + (f" and {more} more" if more > 0 else "")
