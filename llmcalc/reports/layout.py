"""Which row of the working holds each result, and the formula that refers to the others."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from llmcalc.calc.bindings import Binding, UserFunction
from llmcalc.calc.evaluator import Evaluator
from llmcalc.calc.percentages import as_named
from llmcalc.calc.values import Columns, Value
from llmcalc.calc.work import Work
from llmcalc.reports.cells import Content, content_of
from llmcalc.reports.formulas.lists import Operand
from llmcalc.reports.formulas.terms import NoFormulaError, Term, Terms, as_double
from llmcalc.reports.formulas.translator import Surroundings, statement_of, translate
from llmcalc.reports.report import Item, Report, sentence

WORKING, ANSWERS, CHARTS = "Working", "Answers", "Charts"
_LONGEST_SHEET_NAME = 31
_LONGEST_OPEN_LIST = 24

Role = Literal["gap", "heading", "question", "input", "step", "outcome"]


@dataclass(frozen=True)
class Row:
    role: Role
    label: str
    content: Content = Content(None)  # noqa: RUF009 (frozen)
    formula: str = ""
    calculation: str = ""
    note: str = ""
    link: str = ""  # the sheet that has its table or chart
    ignores: tuple[str, ...] = ()  # inputs and tables that it rests on, and does not wholly follow
    is_folded: bool = False


class Layout:
    def __init__(self, report: Report, first_row: int) -> None:
        self.rows: list[Row] = []
        self.sheets: dict[str, str] = {}  # the name of each table's sheet
        self.ignores: dict[str, set[str]] = {}  # as in Row, for each result
        self.spans: dict[str, tuple[int, int]] = {}  # each input's first and last row
        self.table_rows: dict[str, int] = {}  # the row that stands for each table
        self.fixed: list[str] = []  # the calculations that have no formula
        self._report, self._first_row = report, first_row
        self._bindings: dict[str, Binding] = {}
        self._tables: dict[str, Item] = {}
        self._cells: dict[tuple[str, str | None], Operand] = {}
        self._rests_on: dict[str, set[str]] = {}
        self._section("Inputs", report.inputs)
        self._section("Steps", report.steps)

    @property
    def _next_row(self) -> int:
        return self._first_row + len(self.rows)

    @cached_property
    def originals(self) -> dict[str, str]:
        """For each table that some value does not follow, the hidden sheet with its first cells."""
        ignored = set().union(*self.ignores.values())
        watched = (name for name in self.sheets if name in ignored)
        return {name: f"As exported {place}" for place, name in enumerate(watched, 1)}

    def _section(self, heading: str, items: tuple[Item, ...]) -> None:
        if not items:
            return
        if self.rows:
            self.rows.append(Row("gap", ""))
        self.rows.append(Row("heading", heading))
        question, are_inputs = "", heading == "Inputs"
        for item in items:
            if item.formula.question not in ("", question) and not are_inputs:
                self.rows.append(Row("question", question := item.formula.question))
            self._add(item, are_inputs)

    def _add(self, item: Item, is_input: bool) -> None:
        name, reads = item.name, item.formula.reads
        self._rests_on[name] = {name} if is_input else set()
        self._rests_on[name].update(*(self._rests_on[read] for read in reads))
        self.ignores[name] = set() if is_input else self._rests_on[name]
        role: Role = "input" if is_input else "outcome" if name in self._report.outcomes else "step"
        text = item.working
        row = Row(role, name + item.formula.parameters, calculation=text, note=" ".join(item.notes))
        if item.binding:
            self._bindings[name] = item.binding
        value = item.binding.value if item.binding else None
        if isinstance(value, UserFunction):
            self._define(item, row)
        elif isinstance(value, Columns):
            self._table(item, row)
        elif item.chart:
            self._fixed(item, replace(row, content=Content("chart"), link=CHARTS), "")
        elif not item.binding:
            self._fixed(item, row, "")
        elif is_input:
            self._input(name, value, replace(row, calculation=""))
        else:
            self._step(item, value, row)

    def _names(self, item: Item) -> dict[str, Binding]:
        return {name: self._bindings[name] for name in item.formula.reads if name in self._bindings}

    def _define(self, item: Item, row: Row) -> None:
        """Read again, as the sheet may have renamed what its body reads."""
        names, line, today = self._names(item), item.formula.line, self._report.today
        statement, old = statement_of(line, names, today), self._bindings[item.name]
        with Work():
            parameters = statement.parameters or ()
            function = Evaluator(line, names, today).define(item.name, parameters, statement.tree)
        self._bindings[item.name] = Binding(old.name, function, old.kind, exact=old.exact)
        self._follow(item)
        self.rows.append(replace(row, note="A function: it is written out wherever it is used."))

    def _table(self, item: Item, row: Row) -> None:
        assert item.columns
        why = "it comes from a query" if item.formula.action == "query" else "it is a table"
        if item.is_table:
            self._tables[item.name] = item
            self._rests_on[item.name] = self._rests_on[item.name] | {item.name}
            self.table_rows[item.name] = self._next_row
            sheet = self.sheets[item.name] = self._sheet_name(item.name)
            size = Content(f"{item.row_count:,} row{'' if item.row_count == 1 else 's'}")
            self._fixed(item, replace(row, content=size, link=sheet), why)
        else:
            value = item.columns.value(item.columns.column(None)[0], None)
            self._place(item.name, value, self._noted(item, row, why))

    def _input(self, name: str, value: Value, row: Row) -> None:
        first = self._next_row + isinstance(value, list)
        self._place(name, value, row)
        if first < self._next_row:
            self.spans[name] = (first, self._next_row - 1)

    def _step(self, item: Item, value: Value, row: Row) -> None:
        length = len(self.rows)

        def to_cells(terms: list[Term]) -> Term:
            """Some functions need a range, so a list gets rows of its own."""
            first, is_folded = self._next_row, len(terms) > _LONGEST_OPEN_LIST
            for place, term in enumerate(terms, 1):
                content = replace(content_of(term.value), held=term.near)
                label = f"for {item.name} ({place})"
                self.rows.append(Row("step", label, content, _formula(term), is_folded=is_folded))
            return Term(f"B{first}:B{self._next_row - 1}", terms[0].near)

        around = Surroundings(self._names(item), self._find, to_cells, self._report.today)
        try:
            for one in value if isinstance(value, list) else [value]:
                as_double(one)
            operand = translate(item.formula.text, value, around)
        except NoFormulaError as error:
            del self.rows[length:]
            self.fixed.append(item.name)
            self._place(item.name, value, self._noted(item, row, str(error)))
            return
        self._follow(item)
        row = replace(row, note=" ".join([row.note, *dict.fromkeys(around.notes)]).strip())
        terms = operand.items if isinstance(operand, Terms) else [operand]
        self._place(item.name, value, self._noted(item, row, ""), [*map(_formula, terms)])

    def _follow(self, item: Item) -> None:
        self.ignores[item.name] = set().union(*(self.ignores[name] for name in item.formula.reads))

    def _fixed(self, item: Item, row: Row, why: str) -> None:
        self.rows.append(self._noted(item, row, why))

    def _noted(self, item: Item, row: Row, why: str) -> Row:
        ignores = tuple(sorted(self.ignores[item.name]))
        notes = [f"A value, not a formula: {why}."] if why else []
        if ignores:
            others = f" and {len(ignores) - 5} more" if len(ignores) > 5 else ""
            notes.append(f"It does not follow a change of {', '.join(ignores[:5])}{others}.")
        return replace(row, note=" ".join([*notes, row.note]).strip(), ignores=ignores)

    def _place(self, name: str, value: Value, row: Row, formulas: list[str] | None = None) -> None:
        """A row for a value, or for a list and then each of its items."""
        rows, values = [row], [value]
        if isinstance(value, list):
            values, is_folded = value, len(value) > _LONGEST_OPEN_LIST
            self.rows.append(replace(row, content=Content(f"{len(value):,} items")))
            blank = replace(row, calculation="", note="", is_folded=is_folded)
            rows = [replace(blank, label=f"{name}[{i}]") for i in range(1, len(value) + 1)]
        first, is_input, terms = self._next_row, row.role == "input", []
        for place, (own, one) in enumerate(zip(rows, values, strict=True)):
            content = content_of(one, is_typed=is_input)
            if content.why_text:
                own = replace(own, note=_with_reason(own.note, content.why_text))
            else:
                cell = f"B{self._next_row}"
                terms.append(Term(cell, as_double(one), value=as_named(one), is_given=is_input))
            formula = formulas[place] if formulas else ""
            self.rows.append(replace(own, content=content, formula=formula))
        if terms and len(terms) == len(values):
            self._cells[name, None] = _joined(terms, value, f"B{first}:B{self._next_row - 1}")

    def _find(self, name: str, column: str | None) -> Operand:
        if name not in self._tables:
            column = None
        elif (name, column) not in self._cells:
            self._cells[name, column] = self._column(self._tables[name], column)
        if (name, column) not in self._cells:
            raise NoFormulaError(f"it reads {name}, which a spreadsheet cannot hold as a number")
        return self._cells[name, column]

    def _column(self, item: Item, column: str | None) -> Operand:
        table = item.columns
        assert table
        cells = table.column(column)
        letter = xl_col_to_name([own is cells for own in table.columns.values()].index(True))
        sheet = quote_sheetname(self.sheets[item.name])
        values = [table.value(cell, column) for cell in cells]
        try:
            terms = [
                Term(f"{sheet}!{letter}{row}", as_double(value), value=value, is_given=True)
                for row, value in enumerate(values, 2)
            ]
        except NoFormulaError:
            raise NoFormulaError(f"it reads cells of {item.name} that are held as text") from None
        if not terms:
            raise NoFormulaError(f"{item.name} has no rows")
        whole = f"{sheet}!{letter}2:{letter}{len(terms) + 1}"
        return _joined(terms, values if terms[1:] else None, whole)

    def _sheet_name(self, name: str) -> str:
        taken = {s.lower() for s in (WORKING, ANSWERS, CHARTS, "History", *self.sheets.values())}
        stem = sheet = re.sub(r"\W", "_", name)[:_LONGEST_SHEET_NAME]
        number = 1
        while sheet.lower() in taken:
            number += 1
            sheet = f"{stem[: _LONGEST_SHEET_NAME - 6]}_{number}"
        return sheet


def _formula(term: Term) -> str:
    """A bare reference would turn an empty cell into 0."""
    return f'IF({term.text}="","",{term.text})' if term.value is None else term.text


def _joined(terms: list[Term], value: Value, cells: str) -> Operand:
    return Terms(terms, Term(cells, terms[0].near), True) if isinstance(value, list) else terms[0]


def _with_reason(note: str, why_text: str) -> str:
    reason = "It is held as text." if why_text in note else sentence(f"held as text: {why_text}")
    return f"{note} {reason}".strip()
