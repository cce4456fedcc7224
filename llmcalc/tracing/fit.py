"""Whether a source that has a figure's value also fits where the figure stands."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from llmcalc.core.answer import Fault
from llmcalc.figures.arithmetic import size
from llmcalc.figures.clauses import Passage
from llmcalc.figures.mention import COUNTS, Mention
from llmcalc.figures.periods import is_amount
from llmcalc.tracing.binding import Binder, Spellings
from llmcalc.tracing.bounds import stated_bound
from llmcalc.tracing.columns import rival_column
from llmcalc.tracing.facts import disputable
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.result_tables import WORD, Cell, spellings_of
from llmcalc.tracing.sources import Source
from llmcalc.tracing.units import clash

_SUMMARY = re.compile(r"\b(?:total\w*|sum|average\w*|mean|median|altogether)\b", re.IGNORECASE)
_EXTREME = re.compile(
    r"\b(?:\w{3,}est(?<!interest)(?<!request)|best|worst|most|least|peak|max\w*|minimum)\b",
    re.IGNORECASE,
)
_RANGING = re.compile(r"\b(?:rang\w+|between|from|up to)\b", re.IGNORECASE)


class Fit:
    def __init__(self, passage: Passage, evidence: Evidence) -> None:
        self._passage = passage
        self._text = passage.text
        self._evidence = evidence
        self._binder = Binder(passage, self._cells_of)

    def objection(self, source: Source, mention: Mention) -> tuple[Fault, str] | None:
        if self._is_rounded_past_its_bound(source, mention):
            return "false bound", f"the bound does not hold: {source.origin} is {source.text}"
        return self.misfit(source, mention)

    def misfit(self, source: Source, mention: Mention) -> tuple[Fault, str] | None:
        """An objection that has nothing to do with the figure's size."""
        if not is_amount(mention):
            return None
        if sort := clash(source, mention, self._text):
            return "wrong unit", f"its source ({source.origin}: {source.text}) is {sort}"
        if whose := self._owner(source, mention):
            return "misplaced", f"it is {whose}"
        return None

    def confirming(self, given: Source, mention: Mention) -> Source | None:
        """This turn's result for a figure that the user also typed: it was worked out."""
        # A short number such as 5 is too easily what some result rounds to.
        is_precise = sum(map(str.isdigit, mention.text.strip("0"))) > 2 or "%" in mention.text
        for source in Evidence(self._evidence.results).results_for(mention, self._text):
            is_sound = not disputable(source.lineage, self._evidence.facts)
            is_same = source.value == given.value or (is_precise and source.sense not in COUNTS)
            is_input = any(parent.value == given.value for parent in source.lineage.parents)
            if is_sound and is_same and not is_input and not self.objection(source, mention):
                return source
        return None

    def _owner(self, source: Source, mention: Mention) -> str:
        """Whose figure it is, if the text gives it to something else."""
        if (cell := source.cell) and len(cell.table.columns) > 1:
            row = cell.table.row_name(cell.row)
            whose = f"the {cell.column}{f' of {row}' if row else ''} ({source.origin})"
            if rival := self._binder.rival(mention, cell):
                return f"{whose}, not of {rival}"
            if rival := rival_column(mention, cell, self._passage, self._binder):
                return f"{whose}, not the {rival}"
        return self._misused(source, mention) if source.is_described else ""

    def _misused(self, source: Source, mention: Mention) -> str:
        """A table's description has sample cells, and the range of each whole column."""
        clause = self._passage.clause_at(mention.start)
        words = self._text[clause.start : clause.end]
        if source.cell:
            is_misused = _SUMMARY.search(words) or _EXTREME.search(words)
            return f"only a sample cell ({source.origin})" if is_misused else ""
        if _SUMMARY.search(words) and not (_EXTREME.search(words) or _RANGING.search(words)):
            return f"only an end of a column's range ({source.origin})"
        category = self._binder.category_beside(mention, self._categories)
        return category and f"of the whole table ({source.origin}), not of {category}"

    def _is_rounded_past_its_bound(self, source: Source, mention: Mention) -> bool:
        """317,800 rounds to 318K, but is not over it."""
        if source.value == mention.value or isinstance(source.value, str):
            return False
        if not (bound := stated_bound(self._text, mention)):
            return False
        value = size(source.value)
        limits = (r.value for r in mention.readings if isinstance(r.value, Decimal))
        limit = next((each for each in limits if each / 2 <= value <= each * 2), None)
        return limit is not None and not bound.holds(value, limit)

    def _cells_of(self, mention: Mention) -> Iterator[Cell]:
        sources = self._evidence.results_for(mention, self._text)
        return (source.cell for source in sources if source.cell)

    @cached_property
    def _categories(self) -> Spellings:
        labels = (label for each in self._evidence.categories.values() for label in each)
        return spellings_of([" ".join(words) for label in labels if (words := WORD.findall(label))])
