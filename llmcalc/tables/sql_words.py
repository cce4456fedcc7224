"""The words of a query, for code that must find names in it without loading DuckDB."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""(?P<skipped> --[^\n]* | /\*.*?\*/ | \$(?P<tag>\w*)\$.*?\$(?P=tag)\$
        | \b[eE]'(?:[^'\\]|\\.|'')*' | '(?:[^']|'')*' )
    | \$(?P<parameter> [^\W\d]\w* )
    | "(?P<quoted> (?:[^"]|"")* )"
    | (?P<number> (?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)? )
    | (?P<word> \w+ )
    | (?P<symbol> \S )""",
    re.VERBOSE | re.DOTALL,
)
_FENCE = re.compile(
    r"```(?:(?:sql|duckdb|sqlite|postgres(?:ql)?|mysql|trino)\b)?(.*?)```", re.S | re.I
)
_ENDS_FROM = {"select", "where", "group", "order", "having", "qualify", "window", "limit"}


@dataclass(frozen=True)
class Word:
    name: str
    start: int
    end: int
    is_parameter: bool = False  # written as $name; `start` is after the sign


def unwrapped(sql: str) -> str:
    """`sql` without the Markdown that models put around it."""
    sql = sql.strip()
    if fenced := _FENCE.fullmatch(sql):
        return fenced[1].strip()
    return sql.strip("`").strip() if sql.startswith("`") else sql


def sql_names(sql: str) -> list[Word]:
    """Each `$name`, and each place where a table is named: after FROM or JOIN, or as in `t.x`."""
    tokens = [token for token in _TOKEN.finditer(sql) if token.lastgroup != "skipped"]
    texts = [token[0].lower() for token in tokens]
    in_from = [False]  # for each open bracket
    found: list[Word] = []
    qualifiers: list[Word] = []
    for token, before, after in zip(tokens, ["", *texts], [*texts[1:], ""], strict=False):
        kind, text = token.lastgroup or "", token[0].lower()
        if kind == "parameter":
            found.append(Word(token[kind], *token.span(kind), is_parameter=True))
        elif text == "(":
            in_from.append(False)
        elif text == ")":
            in_from = in_from[:-1] or [False]
        elif text == "from" or text in _ENDS_FROM:
            in_from[-1] = text == "from"
        elif kind in ("word", "quoted"):
            word = Word(token[kind], *token.span(kind))
            if before in ("from", "join") or (before == "," and in_from[-1]):
                found.append(word)
            elif after == "." and before != ".":
                qualifiers.append(word)
    tables = {word.name.lower() for word in found if not word.is_parameter}
    found += [word for word in qualifiers if word.name.lower() in tables]
    return sorted(found, key=lambda word: word.start)


def sql_tokens(sql: str) -> list[re.Match[str]]:
    """Its words, numbers, strings and single signs, without comments."""
    return [token for token in _TOKEN.finditer(sql) if not token[0].startswith(("--", "/*"))]


def sql_numbers(sql: str) -> Iterator[Word]:
    for token in _TOKEN.finditer(sql):
        if token.lastgroup == "number":
            yield Word(token[0], *token.span())
