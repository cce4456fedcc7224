"""Random queries whose right results are worked out with `Fraction`."""

import math
import operator
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction

from llmcalc.tables import TableError

# Few and small, so that quotients often tie with each other and with a boundary.
NUMBERS = ["0.01", "0.07", "0.1", "0.3", "0.5", "0.6", "1", "1.1", "2", "3", "7", "19.99", "100"]
RARE = ["-0.3", "-2", "2.675", "1000000.1", "9007199254740993", "0.333333333333333"]
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
TESTS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge}


def rounded(x, places=0):
    whole = math.floor(abs(x) * 10**places + Fraction(1, 2))
    return Fraction(whole if x > 0 else -whole, 10**places)


STEPS = {
    "floor({})": math.floor,
    "ceil({})::BIGINT": math.ceil,
    "trunc({})": math.trunc,
    "({})::BIGINT": rounded,
    "round({}, 2)": lambda x: rounded(x, 2),
    "({})::DECIMAL(30, 1)": lambda x: rounded(x, 1),
    "format('{{:.2f}}', ({}) * 1.0)": lambda x: rounded(x, 2),
    "({}) // 0.1": lambda x: math.trunc(x * 10),
    "({}) % 0.007": lambda x: x - math.trunc(x / Fraction("0.007")) * Fraction("0.007"),
}


class Cases:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        cells = [(self.number(), self.pick(NUMBERS), self.pick("123468")) for _ in range(12)]
        self.csv = "i,a,b,c\n" + "".join(f"{i},{','.join(row)}\n" for i, row in enumerate(cells))
        self.rows = [dict(zip("abc", map(Fraction, row), strict=True)) for row in cells]

    def number(self):
        return self.pick(RARE if self.random.random() < 0.06 else NUMBERS)

    def arithmetic(self, names, depth):
        if not depth:
            if self.random.random() < 0.6:
                return (name := self.pick(names)), lambda row: row[name]
            return f"({(number := self.number())})", lambda row: Fraction(number)
        sign = self.pick("+-*///")
        x, f = self.arithmetic(names, depth - 1)
        y, g = self.arithmetic(names, self.random.randrange(depth))
        return f"({x} {sign} {y})", lambda row: OPERATORS[sign](f(row), g(row))

    def test(self, names):
        """A comparison, often with a value that some row has."""
        (x, f), (y, g) = self.arithmetic(names, 1), self.arithmetic(names, self.pick([0, 1]))
        sign = self.pick(list(TESTS))
        return f"{x} {sign} {y}", lambda row: TESTS[sign](f(row), g(row))

    def source(self):
        """A FROM clause, its rows and its columns. A quotient may pass through it as a float."""
        x, f = self.arithmetic("abc", self.pick([1, 2]))
        rows, kind = self.rows, self.pick(["table", "table", "subquery", "groups", "window"])
        if kind == "table":
            return "t", rows, "abc"
        if kind == "subquery":
            return f"(SELECT *, {x} AS q FROM t)", [r | {"q": f(r)} for r in rows], "qqb"
        name = self.pick(["sum", "avg"])

        def total(c):
            values = [f(row) for row in rows if row["c"] == c]
            return sum(values) / (len(values) if name == "avg" else 1)

        if kind == "window":
            sql = f"(SELECT *, {name}({x}) OVER (PARTITION BY c) AS q FROM t)"
            return sql, [row | {"q": total(row["c"])} for row in rows], "qqb"
        groups = [{"c": c, "q": total(c)} for c in sorted({row["c"] for row in rows})]
        return f"(SELECT c AS i, c, {name}({x}) AS q FROM t GROUP BY c)", groups, "qqc"

    def query(self):
        """A query with one column, and that column's right values."""
        source, rows, names = self.source()
        x, f = self.arithmetic(names, self.pick([0, 1, 1, 2]))
        test, passes = self.test(names)
        step = self.pick(list(STEPS))
        values = [f(row) for row in rows]
        key = x if any(name in x for name in names) else f"{x} + 0"  # or it would be a position
        match self.random.randrange(8):
            case 0 | 1:
                return f"SELECT {step.format(x)} FROM {source} ORDER BY i", map(STEPS[step], values)
            case 2:
                return f"SELECT count(*) FROM {source} WHERE {test}", [sum(map(passes, rows))]
            case 3:
                sql = f"SELECT sum(CASE WHEN {test} THEN c * 0.5 ELSE 1 END) FROM {source}"
                return sql, [sum(row["c"] / 2 if passes(row) else 1 for row in rows)]
            case 4:
                sql = f"SELECT count(*) FROM {source} GROUP BY {key} ORDER BY 1"
                return sql, sorted(Counter(values).values())
            case 5:
                sql = f"SELECT c FROM {source} ORDER BY {key}, c"
                return sql, [row["c"] for row in sorted(rows, key=lambda r: (f(r), r["c"]))]
            case 6:
                sql = f"SELECT rank() OVER (ORDER BY {x}) FROM {source} ORDER BY i"
                return sql, [1 + sum(other < value for other in values) for value in values]
        mean = sum(values) / len(values)
        return f"SELECT {step.format(f'avg({x})')} FROM {source}", [STEPS[step](mean)]


def verdicts(reader, seed, count):
    """Each query, and whether it was "exact", "marked", "warned", "refused" or "wrong"."""
    cases = Cases(seed)
    reader.load(cases.csv, decimal_mark=".")
    while count:
        try:
            sql, expected = cases.query()
            expected = list(expected)
        except ZeroDivisionError:
            continue
        count -= 1
        try:
            result = reader.query(sql)
        except TableError:
            yield sql, "refused"
            continue
        cells = [row[0] for row in result.rows]
        if result.warnings:
            yield sql, "warned"
        elif any(isinstance(cell, float) for cell in cells):
            yield sql, "marked"
        else:
            yield sql, "exact" if [Fraction(Decimal(c)) for c in cells] == expected else "wrong"
