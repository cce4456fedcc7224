"""Whether a figure is called by the name of another column, as a cost under "Revenue" is."""

import re
from collections.abc import Iterable

from llmcalc.core.kinds import SHARES
from llmcalc.figures.clauses import Layout, Span
from llmcalc.figures.mention import Mention
from llmcalc.tracing.binding import Binder
from llmcalc.tracing.grids import Cell
from llmcalc.tracing.units import currencies_of

_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_]+|\d+")
_A_NOUN = re.compile(r" (?!in |for |on )[a-z]")
_LEADS_ON = re.compile(r"(?:\b(?:of|at|was|were|is)|:) (?:about )?\Z")
_FILLERS = (
    "the a an its their your our s total sum of in for on at with and but while to is was are were "
    "had has have came comes come made brought earned generated totalled totaled reached stood "
    "about roughly around it we you usd eur gbp"
)
_SYNONYMS = {"avg": "mean", "average": "mean", "med": "median", "qty": "quantity"}
_SYNONYMS |= {"minimum": "min", "lowest": "min", "maximum": "max", "highest": "max"}


def rival_column(mention: Mention, cell: Cell, layout: Layout, binder: Binder) -> str:
    """The column whose name, and nothing more, stands with the figure; empty if there is none."""
    grid = cell.grid
    is_share = mention.readings[0].sense == "ratio"
    others = [
        column
        for column, cells in grid.columns.items()
        if column != cell.column
        and not grid.is_label(column)
        and (cells[0].kind in SHARES) == is_share
    ]
    numbers = grid.numbers(cell.column)
    is_a_total = len(numbers) > 1 and len(set(numbers)) == 1  # repeated in each row
    if not others or grid.is_label(cell.column) or is_a_total:
        return ""

    def words_in(*spans: Span) -> set[str]:
        """Without the row's labels, which are checked apart."""
        keys = {key for dimension in grid.dimensions for key in dimension.keys}
        labels = (each for span in spans for each in binder.labels(grid, span) if each.keys & keys)
        return _words(layout.text[slice(*span)] for span in spans) - _words(
            layout.text[label.start : label.end] for label in labels
        )

    own = _words([cell.column])
    said = _said(mention, own, layout)
    words = words_in(*said)
    written = " ".join(layout.text[slice(*span)] for span in said).lower()
    for column in others:
        if (
            all("total" in each for each in (written, cell.column.lower()))
            and "total" not in column
        ):
            continue
        theirs = _words([column])
        stored = _words(name.partition(".")[2] for name in grid.columns[column][0].columns)
        is_named = theirs - own and theirs - own <= words <= theirs | own | stored
        if is_named and not words & (own - theirs):
            return column
    return ""


def _said(mention: Mention, own: set[str], layout: Layout) -> list[Span]:
    """The stretches of text that say what the figure is."""
    text = layout.text
    sentence = layout.sentence_at(mention.start)
    if place := layout.table_place(mention.start):
        is_alone = len(layout.amounts_in(*sentence)) == 1
        names = [cell for cell in place.row[:1] if re.search("[A-Za-z]", text[slice(*cell)])]
        if names and text[slice(*place.heading)].strip().lower() in ("value", "result", "figure"):
            return names
        return [place.heading, *names] if is_alone else []
    clause = layout.clause_at(mention.start)
    if "respectively" in text[slice(*sentence)] or _shares_its_subject(mention, layout):
        return []
    amounts = layout.amounts_in(clause.start, clause.end)
    start = max((m.end for m in amounts if m.end <= mention.start), default=None)
    end = min((m.start for m in amounts if m.start >= mention.end), default=clause.end)
    before = (clause.start if start is None else mention.start, mention.start)
    after = (mention.end, end)
    if end < clause.end and _LEADS_ON.search(text, *after):  # "$5 on costs of $3"
        after = (end, end)
    # In "12 orders", the noun may be a unit, and the column a count of late ones.
    is_unit = not currencies_of(mention, text) and _A_NOUN.match(text, *after)
    counted = (_WORD.search(text, m.end, m.end + 20) for m in layout.amounts_in(*sentence))
    if is_unit and not own & _words(w[0] for w in counted if w):
        return []
    return [before, after]


def _shares_its_subject(mention: Mention, layout: Layout) -> bool:
    """Whether a neighbouring clause is a bare figure: "revenue and cost were $5 and $3"."""
    for clause in layout.clauses_of(layout.sentence_at(mention.start)):
        amounts = layout.amounts_in(clause.start, clause.end)
        if len(amounts) == 1 and amounts[0] != mention:
            rest = layout.text[clause.start : clause.end].replace(amounts[0].text, "")
            if not _words([rest]) - {"vs", "versus", "against"}:
                return True
    return False


def _words(texts: Iterable[str]) -> set[str]:
    words = {word.lower() for text in texts for word in _WORD.findall(text)} - set(_FILLERS.split())
    return {_SYNONYMS.get(word, word).removesuffix("s") for word in words}
