"""The text cells that a question names, even loosely, for a model that is shown no rows."""

import re
from collections import Counter
from collections.abc import Iterable

from llmcalc.core.question import CellName
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import TableInfo
from llmcalc.tables.named import COMMON, singular
from llmcalc.tables.names import identifier

_LONGEST_CELL = 80  # characters
_CANDIDATES = 200  # of each column
_MOST_WORDS = 60
_MOST_CELLS = 16
_MOST_ALIKE = 2  # of the cells that share the same words; two show that there are several
_WHICH = re.compile(r"(?i)\b(?:which|what) \Z")
_WORD = re.compile(r"[^\W_]+")


def similar_cells(db: Connection, tables: Iterable[TableInfo], question: str) -> list[CellName]:
    """The best match first. Case, accents and a plural's "s" are ignored."""
    [(plain,)] = db.execute("SELECT strip_accents(?)", [question]).fetchall()
    asked = list(_WORD.finditer(plain))[:_MOST_WORDS]
    typed = [word[0].lower() for word in asked]
    pattern = "|".join({*typed, *map(singular, typed), *(re.sub("y$", "ies", w) for w in typed)})
    found: list[CellName] = []
    for table in tables:
        headings = set(_words(" ".join([table.name, *(column.name for column in table.columns)])))
        for column in (column.name for column in table.columns if column.type == "VARCHAR"):
            for cell, plain_cell in _candidates(db, table.name, column, pattern):
                words = _words(plain_cell)
                run = _longest_run(asked, words, cell)
                is_whole = {_stem(word[0]) for word in run} >= set(words) - {"and"}
                if not is_whole:
                    is_asked_for = run and _WHICH.search(plain, 0, run[0].start())
                    run = [] if is_asked_for and not run[1:] else _telling(run, cell, headings)
                elif run and not _is_named(
                    cell, column, plain[run[0].start() : run[-1].end()], plain
                ):
                    continue
                if run:
                    start, end = run[0].start(), run[-1].end()
                    text = question[start:end]
                    found.append(CellName(text, start, end, table.name, column, cell, is_whole))
    return _best(found)


def _longest_run(asked: list[re.Match[str]], words: list[str], cell: str) -> list[re.Match[str]]:
    """The most words in a row of the question that are all in the cell."""
    runs: list[list[re.Match[str]]] = [[]]
    for word in asked:
        if _stem(word[0]) in words or (word[0] == "and" and runs[-1] and len(words) > 1):
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
    for run in runs:
        if run and run[-1][0] == "and":
            run.pop()
    return max(runs, key=lambda run: (len(run), sum(word[0] in cell for word in run)))


def _is_named(cell: str, column: str, typed: str, question: str) -> bool:
    """'A', 'No' or 'First' is named only as it is written, or beside the name of its column."""
    if len(cell) > 2 and typed.lower() not in COMMON:
        return True
    name, value = column.replace("_", " ").lower(), typed.lower()
    pairs = (f" {name} {value} ", f" {value} {name} ") if value != "a" else (f" {name} a ",)
    spaced = f" {' '.join(_WORD.findall(question.lower()))} "
    is_beside = value != "no" and any(pair in spaced for pair in pairs)
    return is_beside or (typed == cell and not cell.islower() and not question.startswith(typed))


def _telling(run: list[re.Match[str]], cell: str, headings: set[str]) -> list[re.Match[str]]:
    """A part of a cell names it by its uncommon words. "Which film?" is not 'Debut film'."""
    places = [
        place
        for place, word in enumerate(run)
        if len(word[0]) > 2 and word[0].isalpha() and word[0].lower() not in COMMON
    ]
    run = run[places[0] : places[-1] + 1] if places else []
    stems = {_stem(word[0]) for word in run}
    is_plain = len(run) == 1 and stems <= set(_words(" ".join(re.findall(r"\b[a-z]+", cell))))
    return [] if stems <= headings or (is_plain and not cell.islower()) else run


def _best(found: list[CellName]) -> list[CellName]:
    """More words beat fewer, and a whole cell beats a part of one."""

    def fit(cell: CellName) -> tuple[int, bool]:
        return cell.end - cell.start, cell.is_whole

    fits = {(cell.start, cell.end, fit(cell)) for cell in found}
    alike = Counter[tuple[str, str, int]]()
    best = []
    for cell in sorted(found, key=lambda cell: (not cell.is_whole, cell.start - cell.end)):
        if not any(a < cell.end and cell.start < b and other > fit(cell) for a, b, other in fits):
            alike[cell.table, cell.column, cell.start] += 1
            if cell.is_whole or alike[cell.table, cell.column, cell.start] <= _MOST_ALIKE:
                best.append(cell)
    return best[:_MOST_CELLS]


def _candidates(db: Connection, table: str, column: str, pattern: str) -> list[tuple[str, str]]:
    """The cells that hold most of the question's words, each also without its accents."""
    name = identifier(column)
    return db.execute(
        f"""SELECT cell, plain FROM (
            SELECT cell, lower(strip_accents(cell)) AS plain FROM (
                SELECT DISTINCT {name} AS cell FROM {identifier(table)}
                WHERE length({name}) <= {_LONGEST_CELL}))
        WHERE regexp_matches(plain, $words)
        ORDER BY len(regexp_extract_all(plain, $words)) DESC, length(cell), cell
        LIMIT {_CANDIDATES}""",
        {"words": rf"(?:^|[^\pL\pN])(?:{pattern})(?:e?s)?(?:\b|[^\pL\pN]|$)"},
    ).fetchall()


def _words(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text)]


def _stem(word: str) -> str:
    return singular(word.lower())
