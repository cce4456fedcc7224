"""A query for a server as sqlglot's tree, and the check that it only reads."""

import logging
from collections.abc import Collection, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError
from sqlglot.optimizer.scope import traverse_scope
from sqlglot.tokenizer_core import Token, TokenType

from llmcalc.tables.model import TableError
from llmcalc.tables.remote.driver import Dialect, one_line
from llmcalc.tables.sql_words import sql_names

logging.getLogger("sqlglot").addHandler(logging.NullHandler())  # or it warns on the screen

ONLY_SELECT = "only one SELECT statement can be run: the tables are read-only"
# Each of these only computes. A read-only transaction would still let a query take locks, end
# other sessions, change settings, read the server's files or run SQL that is held in a string.
_FUNCTIONS = """abs acos array array_agg asin atan atan2 avg bool_and bool_or cbrt ceil ceiling
    char_length coalesce concat concat_ws corr cos count covar_pop covar_samp cume_dist date
    date_trunc degrees dense_rank exp first_value floor greatest grouping lag last_value lead least
    length ln log log10 lower lpad ltrim max min mod now nth_value ntile nullif percent_rank pi pow
    power radians rank regexp_like regexp_replace regr_intercept regr_slope replace reverse round
    row row_number rpad rtrim sign sin split_part sqrt starts_with stddev stddev_pop stddev_samp
    strpos substr sum tan translate unnest upper var_pop var_samp variance width_bucket"""
# Operators, and the functions that have a syntax of their own.
_FORMS = (
    *(exp.Binary, exp.Case, exp.If, exp.Cast, exp.Extract, exp.Exists, exp.Array, exp.Unnest),
    *(exp.Substring, exp.Trim, exp.StrPosition, exp.Overlay, exp.GroupConcat, exp.Chr, exp.Try),
    *(exp.Ceil, exp.Floor, exp.ArgMax, exp.ArgMin, exp.Initcap, exp.TimeToStr, exp.Sqrt),
    *(exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtimestamp, exp.Grouping),
)
_WRITING = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock)
# PostgreSQL reads (x).f as a call of f. The strings' escapes may not survive being rewritten.
_UNAVAILABLE = (
    *(exp.Dot, exp.Operator, exp.Parameter, exp.TableSample, exp.BitwiseXor, exp.IntDiv),
    *(exp.ByteString, exp.UnicodeString),
)


def parse(sql: str, dialect: str) -> exp.Expr:
    """One statement. A `$name` becomes a placeholder, and DESC puts NULL last, as it does here.

    Calls stay as they were written, as sqlglot would translate some and change their meaning.
    """
    for word in reversed(sql_names(sql)):
        if word.is_parameter:
            sql = f'{sql[: word.start - 1]} :"{word.name}"{sql[word.end :]}'
    reader = sqlglot.Dialect.get_or_raise(dialect)
    try:
        trees = reader.parser().parse(list(_prepared(reader.tokenize(sql))), sql)
    except ParseError as error:
        near = error.errors[0]["highlight"] if error.errors else ""
        raise TableError(f"syntax error at or near {one_line(near) or 'the end'}") from None
    except SqlglotError:
        raise TableError("syntax error: a quote or a comment is not closed") from None
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise TableError(ONLY_SELECT if statements else "the query is empty")
    return statements[0]


def written(tree: exp.Expr, dialect: str) -> str:
    try:
        return tree.sql(dialect, comments=False, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise TableError(f"this query cannot be sent to the server: {one_line(error)}") from None


def check_reads_only(tree: exp.Expr) -> None:
    if not isinstance(tree, exp.Query | exp.Values) or tree.find(*_WRITING):
        raise TableError(ONLY_SELECT)


def check_calls(tree: exp.Expr, dialect: Dialect) -> None:
    allowed = {*_FUNCTIONS.split(), *dialect.functions}
    for node in tree.walk():
        if isinstance(node, exp.Anonymous):
            is_plain = isinstance(node.this, str) and not _has_schema(node)
            is_allowed = is_plain and call_name(node) in allowed
        else:
            is_allowed = isinstance(node, _FORMS) or not isinstance(node, exp.Func)
        if not is_allowed:
            name = call_name(node) or node.key
            hint = "it only estimates" if name.startswith("approx") else ""
            hint = hint or f"only {dialect.title}'s usual, computing functions are, with no schema"
            raise TableError(f"{name}() is not available: {hint}")
        if isinstance(node, _UNAVAILABLE):
            raise TableError(f"{one_line(node.sql(dialect.name))} is not available on a server")


def check_qualified_columns(tree: exp.Expr) -> None:
    """If t is what a function returns, PostgreSQL reads t.f as a call of f."""
    returned, others = [], set()
    for source in tree.find_all(exp.Table, exp.Subquery, exp.Lateral, exp.Unnest, exp.Values):
        if isinstance(source, exp.Unnest) or isinstance(source.this, exp.Func):
            returned.append((source.alias.lower(), {source.alias, *source.alias_column_names}))
        others.add(source.alias_or_name.lower())
    for column in tree.find_all(exp.Column):
        qualifier = column.table.lower()
        is_call = any(qualifier == alias and column.name not in own for alias, own in returned)
        if qualifier and not column.is_star and (is_call or qualifier not in others):
            raise TableError(f"there is no column {column.table}.{column.name}")


def tables_in(tree: exp.Expr) -> list[exp.Table]:
    """Each place that names a stored table, and not a common table expression."""
    defined = {_folded(cte.args["alias"].this) for cte in tree.find_all(exp.CTE)}
    try:
        own = {
            id(table)
            for scope in traverse_scope(tree)
            for table in scope.tables
            if not table.db and table.name.lower() in map(str.lower, scope.cte_sources)
            if _folded(table.this) in defined
        }
    except SqlglotError as error:
        raise TableError(one_line(error)) from None
    named = (table for table in tree.find_all(exp.Table) if not isinstance(table.this, exp.Func))
    return [table for table in named if id(table) not in own]


def call_name(node: exp.Expr) -> str:
    if isinstance(node, exp.Ceil | exp.Floor | exp.Sqrt):
        return node.key
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


def filled(template: str, dialect: str, *operands: exp.Expr) -> exp.Expr:
    """The tree of `template`, with the operands in place of :a and :b."""
    tree = parse(template, dialect)
    for slot in list(tree.find_all(exp.Placeholder)):
        operand = operands["ab".index(slot.name)].copy()
        slot.replace(exp.Paren(this=operand) if _needs_brackets(operand) else operand)
    return tree


def respell(tree: exp.Expr, names: Collection[str]) -> None:
    """Write these columns as the server spells them, so that `unitprice` finds "UnitPrice"."""
    spellings: dict[str, set[str]] = {}
    for name in names:
        spellings.setdefault(name.lower(), set()).add(name)
    for word in tree.find_all(exp.Identifier):
        found = spellings.get(word.name.lower(), set())
        if len(found) == 1 and not isinstance(word.parent, exp.Placeholder):
            word.set("this", min(found))
            word.set("quoted", True)


def _prepared(tokens: list[Token]) -> Iterator[Token]:
    """The comment after a call tells sqlglot to leave that call as it was written."""
    for token, after in zip(tokens, [*tokens[1:], None], strict=False):
        token.comments = ["sqlglot.anonymous"] if token.token_type is TokenType.R_PAREN else []
        yield token
        is_descending = token.token_type is TokenType.DESC and token is not tokens[0]
        if is_descending and (after is None or after.text.upper() != "NULLS"):
            yield from (Token.var("NULLS"), Token.var("LAST"))


def _folded(word: exp.Expr) -> str:
    return word.name if word.args.get("quoted") else word.name.lower()


def _has_schema(call: exp.Expr) -> bool:
    return isinstance(call.parent, exp.Dot) or bool(call.parent and call.parent.args.get("db"))


def _needs_brackets(node: exp.Expr) -> bool:
    return not isinstance(node, exp.Column | exp.Literal | exp.Paren | exp.Anonymous | exp.Cast)
