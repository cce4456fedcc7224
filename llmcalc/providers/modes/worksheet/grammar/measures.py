"""What a query adds up, averages or counts."""

from dataclasses import dataclass, replace

from llmcalc.core.digits import spelled
from llmcalc.core.question import Amount, Words
from llmcalc.core.transcript import ColumnShape
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.request import NOT_HELD, Request
from llmcalc.providers.modes.worksheet.grammar.wording import (
    NamedColumn,
    NotHeldError,
    OutsideGrammarError,
    Wording,
    heading,
    heading_words,
    is_number,
)
from llmcalc.tables.named import stems
from llmcalc.tables.names import literal

_ADJECTIVES = {
    "sum": "total", "avg": "average", "median": "median", "max": "highest", "min": "lowest",
}  # fmt: skip


@dataclass(frozen=True)
class RowValue:
    """A number that each row has."""

    sql: str
    label: str
    test: str = ""  # which rows have it: "amount < 0"
    is_level: bool = False  # a price or a rating, whose sum means nothing
    is_aggregated: bool = False  # a defined measure, such as a margin


@dataclass(frozen=True)
class Aggregate:
    function: str
    value: RowValue

    @property
    def label(self) -> str:
        if self.function == "count":
            return f"number of {self.value.label}"
        is_whole = self.function == "sum" and self.value.label.startswith(("net ", "money "))
        if self.value.is_aggregated or is_whole:
            return self.value.label
        adjective = _ADJECTIVES[self.function]
        return (
            self.value.label
            if self.value.label.startswith(adjective)
            else (f"{adjective} {self.value.label}")
        )

    def sql(self, where: str = "") -> str:
        if self.value.is_aggregated:
            if where or self.function != "sum":
                raise OutsideGrammarError
            return self.value.sql
        call = f"{self.function}({self.value.sql})"
        return f"{call} FILTER (WHERE {where})" if where else call


def named_numbers(request: Request) -> list[NamedColumn]:
    """Beside another column, the "total" of "total quantity" is not the column Total."""
    named = [n for n in request.wording.named if n.is_strong and any(map(is_number, n.columns))]
    if len(named) > 1 or request.says(english.UNITS) or request.measure("count"):
        named = [n for n in named if not any(m.text == n.text for m in request.measures)]
    telling = [n for n in named if not english.ANY_VALUE.fullmatch(n.text)]
    return telling or named


def value_of(request: Request, named: NamedColumn) -> RowValue:
    wording = request.wording
    column = wording.use(named)
    if not is_number(column):
        raise OutsideGrammarError
    wording.named = [n for n in wording.named if column not in n.columns]
    if column.role == "flow":
        return _moved(request) or _plain(column)
    if (
        column in _totals(wording)
        and (moved := _moved(request))
        and column.name in (moved.sql or column.name)
    ):
        return moved if moved.sql else replace(_plain(column), test=moved.test)
    said = request.says(english.MONEY_NOUN)
    is_vague = english.ANY_VALUE.fullmatch(heading(column))
    return replace(_plain(column), label=said[0].lower()) if said and is_vague else _plain(column)


def row_value(request: Request) -> RowValue:
    """The column that is named, or else the one that words such as "revenue" or "units" mean."""
    wording = request.wording
    named = named_numbers(request)
    if len({n.columns for n in named}) > 1:
        raise OutsideGrammarError
    if named:
        return value_of(request, named[0])
    if said := request.says(english.UNITS):
        return units(wording) or _any_number(wording, said[0])
    if moved := _moved(request):
        return replace(_amount(request), test=moved.test) if not moved.sql else moved
    if request.ranking and not english.SIZE.search(request.ranking.text):
        return _any_number(wording, request.ranking.text)  # "the fastest"
    is_sold = request.says(english.SOLD) and not request.says(english.MONEY)
    if is_sold and not request.says(english.HOW_MUCH) and (sold := units(wording)):
        return sold
    return _amount(request)


def count_of(request: Request, words: Words) -> Aggregate:
    """`words` are what is counted: rows, different values, or the units that rows hold."""
    wording = request.wording
    inside = [n for n in wording.named if n.overlaps(words) and n.is_strong]
    rows = request.says(english.ROWS, words)
    if request.says(english.UNITS, words) and (sold := units(wording)):
        wording.named = [n for n in wording.named if n not in inside or not is_number(n.columns[0])]
        return Aggregate("sum", sold)
    for named in inside:
        column = named.columns[0]
        is_rows = stems(named.text) == stems(wording.table.name) or (rows and is_number(column))
        if is_number(column) and not is_rows and not request.says(english.DISTINCT):
            if column.role == "number" or not request.filters:
                return Aggregate("sum", value_of(request, named))
        elif column.role != "date" and not (is_rows and column.role != "id"):
            is_buyer = english.BUYS.match(wording.text, named.end)
            if request.says(english.SOLD) and not (
                rows or is_buyer or request.says(english.DISTINCT)
            ):
                raise OutsideGrammarError  # "How many products did we sell?" may mean units
            column = wording.use(named)
            label = named.text.lower() if rows else f"different {named.text.lower()}"
            return Aggregate("count", RowValue(f"DISTINCT {column.name}", label))
        else:
            wording.named.remove(named)
    is_product = any(one.overlaps(words) for one in request.filters) or not words.text.strip()
    if is_product and not rows and request.says(english.SOLD) and (sold := units(wording)):
        return Aggregate("sum", sold)
    if request.says(english.DISTINCT):
        raise OutsideGrammarError
    moved = _moved(request)
    label = (
        rows[0].lower()
        if rows
        else next(
            (w for w in words.text.lower().split() if stems(w) == stems(wording.table.name)), "rows"
        )
    )
    return Aggregate("count", RowValue("*", label, moved.test if moved else ""))


def threshold_value(request: Request, amount: Amount) -> RowValue:
    """What a bound such as "over 500" is on, where no column is named beside it."""
    wording, words = request.wording, amount.bound or amount
    test = f" {amount.bound.sign if amount.bound else '='} {spelled(amount.value)}"
    if (moved := _moved(request)) and moved.sql:
        return moved
    for column in wording.columns("flow"):
        return RowValue(f"abs({column.name})", heading(column))
    after = Words("", words.end, words.end + len(" pieces"))
    if request.says(english.UNITS, after) and (sold := units(wording)):
        return sold
    if named := named_numbers(request):
        columns = [column for one in named for column in one.columns if is_number(column)]
        column = wording.pick(words.text, [*columns, *_totals(wording)])
        if request.measure("count", "share"):
            wording.named = [n for n in wording.named if column not in n.columns]
        return _plain(column)
    if amount.currencies:
        return _amount(request)
    unit = next((w for w in wording.words if w.start == words.end + 1), None)
    if unit and unit.text.lower() not in english.PLAIN:  # "more than 4 people"
        return _any_number(wording, wording.span(words, unit).text, test)
    if request.says(english.MONEY) or request.says(english.ROWS):
        return _amount(request)
    return _any_number(wording, words.text, test)


def units(wording: Wording) -> RowValue | None:
    columns = [c for c in wording.columns("number") if english.UNITS_HEADING.search(heading(c))]
    return _plain(wording.pick("units", columns)) if columns else None


def _plain(column: ColumnShape) -> RowValue:
    if column.defined == "measure":
        return RowValue(column.name, heading(column), is_aggregated=True)
    is_level = bool(english.LEVEL_HEADING.search(heading(column)))
    return RowValue(column.name, " ".join(heading_words(column)), is_level=is_level)


def _totals(wording: Wording) -> list[ColumnShape]:
    money = wording.columns("money", "flow")
    whole = [column for column in money if not english.PART_HEADING.search(heading(column))]
    totals = [column for column in whole if english.TOTAL_HEADING.search(heading(column))]
    return totals or [c for c in whole if english.GROSS_HEADING.fullmatch(heading(c))]


def _amount(request: Request) -> RowValue:
    """What each row is worth."""
    wording = request.wording
    said = request.says(english.MONEY_NOUN) or request.says(english.MONEY)
    words = said[0] if said else "amount"
    money = wording.columns("money", "flow")
    prices = [column for column in money if english.PRICE_HEADING.search(heading(column))]
    columns = _totals(wording)
    hinted = [c for named in wording.named for c in named.columns if c in columns]
    if not columns and prices and (sold := units(wording)):
        value = RowValue(f"{wording.pick('price', prices).name} * {sold.sql}", "amount")
    elif columns or len(money) == 1:
        is_exact = [c for c in columns if english.ANY_VALUE.fullmatch(heading(c))]
        value = _plain(wording.pick(words, hinted or is_exact or columns or money))
    elif len(wording.numbers) == 1 and not said:
        value = _plain(wording.numbers[0])
    else:
        value = _any_number(wording, words)
    if (costs := request.says(english.COSTS)) and english.REVENUE_HEADING.search(value.label):
        raise NotHeldError(costs[0])
    noun = request.says(english.MONEY_NOUN)
    is_vague = english.ANY_VALUE.fullmatch(value.label)
    return replace(
        value, label=noun[0].lower() if noun and is_vague else value.label, is_level=False
    )


def _any_number(wording: Wording, words: str, test: str = "") -> RowValue:
    columns = {column.name + test: column for column in wording.numbers}
    if not columns:
        raise OutsideGrammarError
    name = wording.choose(words, [*columns, NOT_HELD])
    if name == NOT_HELD:
        raise NotHeldError(words)
    return _plain(columns[name])


def _moved(request: Request) -> RowValue | None:
    """Money in or out, in a table that has both. Its `sql` is empty if only a label tells which."""
    wording = request.wording
    inward, outward = request.says(english.MONEY_IN), request.says(english.MONEY_OUT)
    if given := request.says(english.FROM_ME):
        inward, outward = None, given
    is_net = request.says(english.NET)
    money = wording.columns("money")
    ins, outs = (
        [column.name for column in money if pattern.search(heading(column))]
        for pattern in (english.IN_HEADING, english.OUT_HEADING)
    )
    flows = wording.columns("flow")
    if inward and request.says(english.SPENDING) and (flows or (ins and outs)):
        raise OutsideGrammarError
    if flows and (inward or outward or is_net):
        name = flows[0].name
        if is_net:
            return RowValue(name, "net amount")
        if inward:
            return RowValue(name, "money in", f"{name} > 0")
        return RowValue(f"-{name}", "spending", f"{name} < 0")
    if ins and outs and is_net:
        return RowValue(f"coalesce({ins[0]}, 0) - coalesce({outs[0]}, 0)", "net amount")
    if ins and outs and (inward or outward):
        name = ins[0] if inward else outs[0]
        test = (
            f"{name} > 0" if request.measure("count", "mean", "median") or request.ranking else ""
        )
        return RowValue(name, "money in" if inward else "spending", test)
    for column in wording.columns("label") if inward or outward or is_net else ():
        sides = [
            [value for value in column.categories if pattern.fullmatch(value)]
            for pattern in (english.IN_HEADING, english.OUT_HEADING)
        ]
        is_filtered = any(one.tested == column.name for one in request.filters)
        if all(sides) and len(column.categories) == 2 and not is_filtered:
            if english.PAYMENT_HEADING.search(heading(column)):
                continue  # a debit card and a credit card
            if is_net:
                name, test = _amount(request).sql, f"{column.name} = {literal(sides[0][0])}"
                return RowValue(f"CASE WHEN {test} THEN {name} ELSE -{name} END", "net amount")
            return RowValue("", "", f"{column.name} = {literal(sides[not inward][0])}")
    return None
