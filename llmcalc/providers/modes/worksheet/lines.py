"""Turns the lines that a model wrote into calls: assignments, queries and its tools' functions.

A function call is parsed with `ast`, which runs nothing.
"""

import ast
import json
import re
from collections.abc import Generator, Mapping, Sequence
from decimal import Decimal
from secrets import token_hex

from llmcalc.calc import Calculator
from llmcalc.core.tool_roles import CALCULATE, QUERY, ToolRole, role_of
from llmcalc.core.transcript import ToolCall, ToolResult, ToolSpec

_NAME = r"[^\W\d]\w*"
_QUERY = re.compile(
    rf"(?ms)^(?:{_NAME} = )?((?:SELECT|select|(?i:WITH \w+ AS))\s.*?)"
    r"(?:;[ \t]*$|(?=\n\n|\n```|\nplot\()|\Z)"
)
_STATEMENT = re.compile(rf"{_NAME} *[-+*/]?=|(?:if|elif|else|for|while|def)\b.*:$|{_NAME}\(.*\)$")
_IGNORED = re.compile(r"import |from \S+ import |print\((?:\w+\)|.*[\"'])")
# Python counts the items of a list from 0, and the calculator from 1.
_ITEM = re.compile(rf"(?<![\w.])(?!r\d+\b)({_NAME})\[(\d+)\]")
_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|\s*#.*""")


def lines_of(written: str) -> list[str]:
    """The code among the model's words. A query is one item, however many lines it takes."""
    found = []
    for place, part in enumerate(_QUERY.split(written)):
        if place % 2:
            found.append(part.strip())
            continue
        for line in part.splitlines():
            line = _COMMENT.sub(lambda match: match[1] or "", line).strip(" \t`;")
            if not _IGNORED.match(line) and (
                _STATEMENT.match(line) or Calculator().is_calculation(line)
            ):
                found.append(re.sub(r"^print\((.*)\)$", r"\1", line))
    return found


def tool_call(role: ToolRole, code: str | list[str]) -> ToolCall:
    return _call(role.name, json.dumps({role.code: code}, ensure_ascii=False))


def calls_for(
    lines: Sequence[str], tools: Mapping[str, ToolSpec], columns: Mapping[str, str]
) -> Generator[ToolCall, ToolResult, bool]:
    """Yields each call and is sent its result. Returns whether the last result is the answer.

    `columns` gives the result that each column name stands for, such as "r3.total" for "total".
    """
    names, pending = dict(columns), list[str]()
    for line in lines:
        if _QUERY.match(line):
            if pending:
                yield tool_call(CALCULATE, pending)
            table, pending = (yield tool_call(QUERY, line)).table, []
            names |= {c: f"{table.name}.{c}" for c in table.columns} if table else {}
            continue
        while node := _innermost_call(line, tools):
            if pending and CALCULATE.name in tools and _reads_a_variable(node):
                yield tool_call(CALCULATE, pending)
                pending = []
            result = yield (yield from _function_call(node, line, tools, names))
            numbers = [value for value in result.values if value.is_result and value.number]
            if len(numbers) != 1:  # text, a record or a chart: no later line can have foreseen it
                return bool(result.chart)
            line = line.replace(_source(line, node), numbers[0].name)
            if alias := re.fullmatch(rf"(?:({_NAME}) *= *)?{numbers[0].name}", line):
                names[alias[1] or line] = numbers[0].name
                line = line if alias[1] and CALCULATE.name in tools else ""
        if re.search(r"""["'][^\W\d].*["'](?!\])""", line):  # `best = "A" if a < b else "B"`
            if pending:
                yield tool_call(CALCULATE, pending)
                return False
        elif line:
            pending.append(_ITEM.sub(lambda item: f"{item[1]}[{int(item[2]) + 1}]", line))
    if pending:
        yield tool_call(CALCULATE, pending)
    return True


def _innermost_call(line: str, tools: Mapping[str, ToolSpec]) -> ast.Call | None:
    if not any(f"{name}(" in line for name in tools):
        return None
    try:
        nodes = list(ast.walk(ast.parse(line)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None  # the calculator will say what is wrong with it
    calls = [n for n in nodes if isinstance(n, ast.Call) and _source(line, n.func) in tools]
    return min(calls, key=lambda call: call.end_col_offset or 0, default=None)


def _reads_a_variable(call: ast.Call) -> bool:
    return any(isinstance(node, ast.Name) and node is not call.func for node in ast.walk(call))


def _function_call(
    call: ast.Call, line: str, tools: Mapping[str, ToolSpec], names: Mapping[str, str]
) -> Generator[ToolCall, ToolResult, ToolCall]:
    """Arguments are written as JSON text, so that no number passes through a float."""
    tool = tools[_source(line, call.func)]
    takes_formulas = role_of(tool).takes_formulas

    def as_json(node: ast.expr) -> Generator[ToolCall, ToolResult, str]:
        text = _source(line, node)
        if re.fullmatch(r"-?\d[\d_]*(\.\d+)?", text):
            return json.dumps(text) if takes_formulas else str(Decimal(text))
        if isinstance(node, ast.Constant):
            named = names.get(str(node.value)) if takes_formulas else None
            return json.dumps(named or node.value, ensure_ascii=False, default=str)
        if isinstance(node, ast.List | ast.Tuple):
            items = []
            for item in node.elts:
                items.append((yield from as_json(item)))
            return f"[{', '.join(items)}]"
        if isinstance(node, ast.BinOp) and not takes_formulas:
            text = (yield tool_call(CALCULATE, [text])).values[0].name
        return text if isinstance(node, ast.Dict) else json.dumps(names.get(text, text))

    parameters = [*tool.parameters.get("properties", ()), *["extra"] * len(call.args)]
    given = [*zip(parameters, call.args, strict=False), *((k.arg, k.value) for k in call.keywords)]
    fields = []
    for name, value in given:
        fields.append(f"{json.dumps(str(name))}: {(yield from as_json(value))}")
    return _call(tool.name, f"{{{', '.join(fields)}}}")


def _call(name: str, arguments: str) -> ToolCall:
    return ToolCall(f"sheet_{token_hex(6)}", name, arguments)


def _source(line: str, node: ast.expr) -> str:
    return ast.get_source_segment(line, node) or ""
