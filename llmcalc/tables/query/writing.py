"""Writes a query, or any part of one, as SQL that can stand alone."""

from collections.abc import Iterable

from llmcalc.tables.names import identifier, literal
from llmcalc.tables.query.expressions import (
    And,
    Between,
    Call,
    Case,
    Cast,
    Column,
    Comparison,
    Constant,
    Expression,
    In,
    IsNull,
    Like,
    Not,
    Or,
    Ordering,
    Subquery,
    Unresolved,
    Verbatim,
    Window,
)
from llmcalc.tables.query.model import Join, Query, Relation

Part = Expression | Relation | Join | Query
Swap = tuple[Part, Part | str]  # a part, and the part or the SQL to write in its place


def sql(part: Part, *swaps: Swap) -> str:
    """A swap applies to that very object, and not to others that are equal to it.

    The SQL for a relation is a query, in which {} stands for the relation as it was.
    """
    return _Writer({id(old): new for old, new in swaps}).write(part)


def all_of(tests: Iterable[Expression | str], *swaps: Swap) -> str:
    written = [f"({test})" if isinstance(test, str) else sql(test, *swaps) for test in tests]
    return " AND ".join(written) or "true"


class _Writer:
    def __init__(self, swaps: dict[int, Part | str]) -> None:
        self._swaps = swaps

    def write(self, part: Part) -> str:
        if id(part) not in self._swaps:
            return self._unswapped(part)
        new = self._swaps[id(part)]
        if not isinstance(new, str):  # which may hold the old part
            return _Writer({k: v for k, v in self._swaps.items() if k != id(part)}).write(new)
        if isinstance(part, Relation):
            return f"({new.replace('{}', self._relation(part))}) AS {identifier(part.alias)}"
        return f"({new})" if isinstance(part, Expression) else new

    def _unswapped(self, part: Part) -> str:
        if isinstance(part, Expression):
            return self._expression(part)
        if isinstance(part, Query):
            return self._query(part)
        return self._join(part) if isinstance(part, Join) else self._relation(part)

    def _each(self, parts: Iterable[Part], separator: str = ", ") -> str:
        return separator.join(map(self.write, parts))

    def _query(self, query: Query) -> str:
        places = {} if query.is_open else {id(v): str(p) for p, v in enumerate(query.values, 1)}
        keys = [places.get(id(key)) or self.write(key) for key in query.groups]
        groups = ", ".join(keys)
        if query.group_sets:
            sets = (self._each(query.groups[p] for p in chosen) for chosen in query.group_sets)
            groups = f"GROUPING SETS (({'), ('.join(sets)}))"
        items = ", ".join(
            f"{self.write(o.value)} AS {identifier(o.name)}" if o.name else self.write(o.value)
            for o in query.outputs
        )
        if query.distinct_on:
            items = f"ON ({self._each(query.distinct_on)}) {items}"
        clauses = {
            "SELECT DISTINCT" if query.distinct else "SELECT": items,
            "FROM": self.write(query.source) if query.source else "",
            "WHERE": self._each(query.conditions, " AND "),
            "GROUP BY": groups,
            "HAVING": self._each(query.having, " AND "),
            "QUALIFY": self._each(query.qualify, " AND "),
            "USING SAMPLE": query.sample,
            "ORDER BY": self._order(query.order, places),
        }
        if (limit := query.limit) and limit.count:
            clauses["LIMIT"] = self.write(limit.count) + ("%" if limit.is_percent else "")
        if limit and limit.offset:
            clauses["OFFSET"] = self.write(limit.offset)
        return " ".join(f"{keyword} {text}" for keyword, text in clauses.items() if text)

    def _order(self, order: Iterable[Ordering], places: dict[int, str] | None = None) -> str:
        return ", ".join(
            ((places or {}).get(id(key.value)) or self.write(key.value))
            + (" DESC" if key.descending else "")
            + (" NULLS FIRST" if key.empties_first else "")
            for key in order
        )

    def _relation(self, relation: Relation) -> str:
        if relation.kind == "other":
            return relation.sql
        name, alias = identifier(relation.name), identifier(relation.alias)
        names = f"({', '.join(map(identifier, relation.columns))})"
        if (relation.is_open or relation.table) and not relation.is_renamed:
            names = ""
        if relation.kind == "result" or not relation.queries:
            return f"{name} AS {alias}{names}"
        body = self._each(relation.queries, f") {relation.operation} (")
        if relation.operation:
            body = f"({body})"
        if relation.kind == "recursive":
            body = f"WITH RECURSIVE {name}{names} AS ({body}) SELECT * FROM {name}"
        return f"({body}) AS {alias}{names}"

    def _join(self, join: Join) -> str:
        left, right = self.write(join.left), self.write(join.right)
        if isinstance(join.right, Join):
            right = f"({right})"
        if join.method == "POSITIONAL":
            return f"{left} POSITIONAL JOIN {right}"
        if join.kind == "INNER" and not join.conditions:
            return f"{left} CROSS JOIN {right}"
        kind = f"{join.method} {join.kind}".strip()
        return f"{left} {kind} JOIN {right} ON {self._each(join.conditions, ' AND ') or 'true'}"

    def _expression(self, part: Expression) -> str:
        match part:
            case Column():
                return part.sql
            case Constant(text, "text"):
                return literal(text)
            case Constant(text):
                return f"({text})" if text.startswith("-") else text
            case Call():
                return self._call(part)
            case Cast(value, kind, is_try):
                return f"{'TRY_CAST' if is_try else 'CAST'}({self.write(value)} AS {kind})"
            case Case(branches, otherwise):
                whens = " WHEN ".join(self._each(branch, " THEN ") for branch in branches)
                return f"CASE WHEN {whens} ELSE {self.write(otherwise)} END"
            case Unresolved(path):
                return ".".join(map(identifier, path))
            case Verbatim(text):
                return text
        return f"({self._test(part)})"

    def _test(self, part: Expression) -> str:
        match part:
            case Comparison(left, operator, right) | Like(left, right, operator):
                return self._each((left, right), f" {operator} ")
            case Between(value, low, high):
                return f"{self.write(value)} BETWEEN {self._each((low, high), ' AND ')}"
            case In(value, options):
                return f"{self.write(value)} IN ({self._each(options)})"
            case IsNull(value):
                return f"{self.write(value)} IS NULL"
            case Not(test):
                return f"NOT {self.write(test)}"
            case And(tests) | Or(tests):
                return self._each(tests, " AND " if isinstance(part, And) else " OR ")
            case Subquery(query, "exists"):
                return f"EXISTS ({self.write(query)})"
            case Subquery(query, "any", Expression() as value, operator):
                relation = "IN" if operator == "=" else f"{operator} ANY"
                return f"{self.write(value)} {relation} ({self.write(query)})"
            case Subquery(query):
                return self.write(query)
        raise TypeError(part)

    def _call(self, call: Call) -> str:
        name, arguments = call.name, call.arguments
        if not name.replace("_", "").isalnum():
            if len(arguments) == 1:
                return f"({name} {self.write(arguments[0])})"
            return f"({self._each(arguments, f' {name} ')})"
        inside = "*" if name == "count" and not arguments else self._each(arguments)
        if call.distinct:
            inside = f"DISTINCT {inside}"
        if call.order:
            inside += f" ORDER BY {self._order(call.order)}"
        if call.window and call.window.ignores_empties:
            inside += " IGNORE NULLS"
        text = f"{name}({inside})"
        if call.filter:
            text += f" FILTER (WHERE {self.write(call.filter)})"
        return f"{text} OVER ({self._window(call.window)})" if call.window else text

    def _window(self, window: Window) -> str:
        clauses = {
            "PARTITION BY ": self._each(window.partitions),
            "ORDER BY ": self._order(window.order),
            "": window.frame.format(*map(self.write, window.bounds)),
        }
        return " ".join(keyword + text for keyword, text in clauses.items() if text)
