"""The text cells that a question names, for a model that is shown no rows."""

import re
from collections import Counter
from collections.abc import Iterable

from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableInfo
from llmcalc.tables.names import identifier

_LONGEST_CELL = 80  # characters
_CANDIDATES = 200  # of each column
_MOST_WORDS = 60
_MOST_CELLS = 6
_MOST_ALIKE = 3  # a word that is part of more cells than this names none of them


def named_cells(
    db: Connection, tables: Iterable[TableInfo], question: str
) -> list[tuple[str, str]]:
    """Columns and values, the best match first. Case, accents and a plural's "s" are ignored."""
    [(plain,)] = db.execute("SELECT strip_accents(?)", [question]).fetchall()
    asked = _words(plain)
    pattern = "|".join(sorted(asked, key=len, reverse=True)[:_MOST_WORDS])
    found: dict[tuple[str, str], tuple[frozenset[str], bool]] = {}
    for table in tables:
        headings = _words(" ".join(column.name for column in table.columns))
        for column in (column.name for column in table.columns if column.type == "VARCHAR"):
            for cell, words in _candidates(db, table.name, column, pattern):
                shared = words & asked
                telling = [word for word in shared - headings if len(word) > 3]
                if len(shared) == 1 and shared <= _words(" ".join(re.findall(r"\b[a-z]+", cell))):
                    telling = []  # one word must be a name: "which film?" is not 'Debut film'
                if shared == words:
                    # 'A' or 'No' is named only if it is written so.
                    if len(cell) > 2 or re.search(rf"\W{re.escape(cell)}(?!\w)", question):
                        found[column, cell] = shared, True
                elif telling and 2 * len(shared) >= len(words):
                    found[column, cell] = shared, False
    alike = Counter((column, shared) for (column, _), (shared, _) in found.items())
    wholly = {shared for shared, whole in found.values() if whole}
    best = [
        (column, cell)
        for (column, cell), (shared, whole) in found.items()
        if (whole or (shared not in wholly and alike[column, shared] <= _MOST_ALIKE))
        and not any(shared < other for other, _ in found.values())
    ]
    return sorted(best, key=lambda key: (not found[key][1], -len(found[key][0])))[:_MOST_CELLS]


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
