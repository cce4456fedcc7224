"""Whether a figure is called by the name of another column, as a cost under "Revenue" is."""

import re
from collections.abc import Iterable

from llmcalc.core.kinds import SHARES
from llmcalc.figures.clauses import Passage, Span
from llmcalc.figures.mention import Mention
from llmcalc.figures.units import currencies_of
from llmcalc.tracing.binding import Binder
from llmcalc.tracing.result_tables import Cell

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


def rival_column(mention: Mention, cell: Cell, passage: Passage, binder: Binder) -> str:
    """The column whose name, and nothing more, stands with the figure; empty if there is none."""
    table = cell.table
    is_share = mention.readings[0].sense == "ratio"
    others = [
        column
        for column, cells in table.columns.items()
        if column != cell.column
        and not table.is_label(column)
        and (cells[0].kind in SHARES) == is_share
    ]
    numbers = table.numbers(cell.column)
    is_a_total = len(numbers) > 1 and len(set(numbers)) == 1  # repeated in each row
    if not others or table.is_label(cell.column) or is_a_total:
        return ""

    def words_in(*spans: Span) -> set[str]:
        """Without the row's labels, which are checked apart."""
        keys = {key for dimension in table.dimensions for key in dimension.keys}
        labels = (each for span in spans for each in binder.labels(table, span) if each.keys & keys)
        return _words(passage.text[slice(*span)] for span in spans) - _words(
            passage.text[label.start : label.end] for label in labels
        )

    own = _words([cell.column])
    said = _said(mention, own, passage)
    words = words_in(*said)
    written = " ".join(passage.text[slice(*span)] for span in said).lower()
    for column in others:
        if (
            all("total" in each for each in (written, cell.column.lower()))
            and "total" not in column
        ):
            continue
        theirs = _words([column])
        stored = _words(name.partition(".")[2] for name in table.columns[column][0].columns)
        is_named = theirs - own and theirs - own <= words <= theirs | own | stored
        if is_named and not words & (own - theirs):
            return column
    return ""


def _said(mention: Mention, own: set[str], passage: Passage) -> list[Span]:
    """The stretches of text that say what the figure is."""
    text = passage.text
    sentence = passage.sentence_at(mention.start)
    if place := passage.table_place(mention.start):
        is_alone = len(passage.amounts_in(*sentence)) == 1
        names = [cell for cell in place.row[:1] if re.search("[A-Za-z]", text[slice(*cell)])]
        if names and text[slice(*place.heading)].strip().lower() in ("value", "result", "figure"):
            return names
        return [place.heading, *names] if is_alone else []
    clause = passage.clause_at(mention.start)
    if "respectively" in text[slice(*sentence)] or _shares_its_subject(mention, passage):
        return []
    amounts = passage.amounts_in(clause.start, clause.end)
    start = max((m.end for m in amounts if m.end <= mention.start), default=None)
    end = min((m.start for m in amounts if m.start >= mention.end), default=clause.end)
    before = (clause.start if start is None else mention.start, mention.start)
    after = (mention.end, end)
    if end < clause.end and _LEADS_ON.search(text, *after):  # "$5 on costs of $3"
        after = (end, end)
    # In "12 orders", the noun may be a unit, and the column a count of late ones.
    is_unit = not currencies_of(mention, text) and _A_NOUN.match(text, *after)
    counted = (_WORD.search(text, m.end, m.end + 20) for m in passage.amounts_in(*sentence))
    if is_unit and not own & _words(w[0] for w in counted if w):
        return []
    return [before, after]


def _shares_its_subject(mention: Mention, passage: Passage) -> bool:
    """Whether a neighbouring clause is a bare figure: "revenue and cost were $5 and $3"."""
    for clause in passage.clauses_of(passage.sentence_at(mention.start)):
        amounts = passage.amounts_in(clause.start, clause.end)
        if len(amounts) == 1 and amounts[0] != mention:
            rest = passage.text[clause.start : clause.end].replace(amounts[0].text, "")
            if not _words([rest]) - {"vs", "versus", "against"}:
                return True
    return False


def _words(texts: Iterable[str]) -> set[str]:
    words = {word.lower() for text in texts for word in _WORD.findall(text)} - set(_FILLERS.split())
    return {_SYNONYMS.get(word, word).removesuffix("s") for word in words}
