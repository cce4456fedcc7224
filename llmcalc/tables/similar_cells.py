"""The text cells that a question names, even loosely, for a model that is shown no rows."""

import re
from collections import Counter
from collections.abc import Iterable

from llmcalc.core.question import CellName
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableInfo
from llmcalc.tables.names import identifier

_LONGEST_CELL = 80  # characters
_CANDIDATES = 200  # of each column
_MOST_WORDS = 60
_MOST_CELLS = 6
_MOST_ALIKE = 3  # a word that is part of more cells than this names none of them


def similar_cells(db: Connection, tables: Iterable[TableInfo], question: str) -> list[CellName]:
    """The best match first. Case, accents and a plural's "s" are ignored."""
    [(plain,)] = db.execute("SELECT strip_accents(?)", [question]).fetchall()
    asked = _words(plain)
    pattern = "|".join(sorted(asked, key=len, reverse=True)[:_MOST_WORDS])
    found: dict[CellName, frozenset[str]] = {}  # each with the words that it shares
    for table in tables:
        headings = _words(" ".join(column.name for column in table.columns))
        for column in (column.name for column in table.columns if column.type == "VARCHAR"):
            for cell, words in _candidates(db, table.name, column, pattern):
                shared = words & asked
                telling = [word for word in shared - headings if len(word) > 3]
                if len(shared) == 1 and shared <= _words(" ".join(re.findall(r"\b[a-z]+", cell))):
                    telling = []  # one word must be a name: "which film?" is not 'Debut film'
                is_whole = shared == words
                if is_whole:  # 'A' or 'No' is named only if it is written so
                    is_named = bool(
                        len(cell) > 2 or re.search(rf"\W{re.escape(cell)}(?!\w)", question)
                    )
                else:
                    is_named = bool(telling) and 2 * len(shared) >= len(words)
                if is_named:
                    start, end = _place(cell, shared, plain)
                    name = CellName(
                        question[start:end], start, end, table.name, column, cell, is_whole
                    )
                    found[name] = shared
    alike = Counter((cell.column, shared) for cell, shared in found.items())
    wholly = {shared for cell, shared in found.items() if cell.is_whole}
    best = [
        cell
        for cell, shared in found.items()
        if cell.is_whole or (shared not in wholly and alike[cell.column, shared] <= _MOST_ALIKE)
        if not any(shared < other for other in found.values())
    ]
    return sorted(best, key=lambda cell: (not cell.is_whole, -len(found[cell])))[:_MOST_CELLS]


def _place(cell: str, words: frozenset[str], question: str) -> tuple[int, int]:
    """Where the question has the cell as it is written, or else the first run of these words."""
    if verbatim := re.search(rf"(?<!\w){re.escape(cell)}(?!\w)", question):
        return verbatim.span()
    run: list[re.Match[str]] = []
    for word in re.finditer(r"[^\W_]+", question):
        if _words(word[0]) <= words:
            run.append(word)
        elif run:
            break
    return run[0].start(), run[-1].end()


def _candidates(
    db: Connection, table: str, column: str, pattern: str
) -> list[tuple[str, frozenset[str]]]:
    """The cells that hold most of the question's words."""
    name = identifier(column)
    rows = db.execute(
        f"""SELECT cell, plain FROM (
            SELECT cell, lower(strip_accents(cell)) AS plain FROM (
                SELECT DISTINCT {name} AS cell FROM {identifier(table)}
                WHERE length({name}) <= {_LONGEST_CELL}))
        WHERE regexp_matches(plain, $words)
        ORDER BY len(regexp_extract_all(plain, $words)) DESC, length(cell), cell
        LIMIT {_CANDIDATES}""",
        {"words": rf"(?:^|[^\pL\pN])(?:{pattern})s?(?:\b|[^\pL\pN]|$)"},
    ).fetchall()
    return [(cell, words) for cell, plain in rows if (words := _words(plain))]


def _words(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in words)
