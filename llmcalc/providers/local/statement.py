"""The answer that the user reads. The program writes each result, so none can be miscopied."""

import re

from llmcalc.providers.local.numbers import NUMBER, Numbers, shown
from llmcalc.providers.local.calls import requested
from llmcalc.providers.local.worksheet import Turn, wrote_in
from llmcalc.transcript import Step, Table, ToolResult, Value

_LONG_NUMBER = re.compile(r"^(≈ )?(-?)([1-9]\d{4,})(?=\.\d+(?:$| )|$| )")
_LONGEST_TEXT = 600


def statement(turn: Turn, closing: str, numbers: Numbers) -> str:
    """The working, a line to a step, and then the answer if there was more than one step.

    Once a figure has been questioned, the model's words are left out: only they can be at fault.
    """
    steps = [step for step in turn.working if not step.results[0].is_error]
    following = [*(wrote_in(step.reply) or "" for step in steps[1:]), closing]
    if steps[-1].results[0].table or steps[-1].results[0].chart:
        steps, following = steps[-1:], following[-1:]
    lines = [
        _line(step, after, numbers, with_words=not turn.corrected, first=step is turn.steps[0])
        for step, after in zip(steps, following, strict=True)
    ]
    verdict = closing.strip().rpartition("\n")[2]
    in_words = "\n" in closing.rstrip() and not re.search(r"\d", verdict)
    if in_words and not turn.corrected:
        lines.append(verdict)
    elif value := named_result(turn, closing) or _single_value(steps[-1].results[0]):
        if len(steps) > 1 or "\n" in closing.rstrip():
            lines.append(f"Answer: {_grouped(value.text)}")
    return "\n".join(lines)


def named_result(turn: Turn, closing: str) -> Value | None:
    """The result of this turn that the model gives as its answer."""
    answer = last_number(closing)
    values = [value for step in turn.working for value in step.results[0].values]
    return next((v for v in reversed(values) if answer and last_number(shown(v)) == answer), None)


def last_number(text: str) -> str | None:
    found = re.findall(NUMBER, text.rstrip().rpartition("\n")[2])
    return found[-1].replace(",", "") if found else None


def _line(step: Step, after: str, numbers: Numbers, *, with_words: bool, first: bool) -> str:
    [(call, result)] = step.exchanges
    wrote = wrote_in(step.reply) or ""
    if result.table:
        return _table(result.table)
    if result.chart:
        return f"Drew the chart: {result.chart.title}"
    value = _single_value(result)
    if value is None:
        return result.text[:_LONGEST_TEXT] if not result.values else f"Done: {call.name}."
    text = _grouped(value.text)
    if value.number is None and call.name != "calculate":
        return text if len(text) <= _LONGEST_TEXT else f"Read {value.name}."
    result_text = text if text.startswith("≈") else f"= {text}"
    if not with_words:
        return f"{numbers.for_reader(requested(wrote))} {result_text}"
    sentence = wrote if first else wrote.partition("\n")[2] or wrote
    sentence = numbers.for_reader(sentence.removesuffix(" =").replace("`", "").strip())
    ending = after.partition("\n")[0] if "\n" in after or not after.endswith("=") else ""
    return f"{sentence} {result_text}{ending}"


def _single_value(result: ToolResult) -> Value | None:
    if result.table or result.chart:
        return None
    whole = [value for value in result.values if "[" not in value.name]
    return whole[0] if len(whole) == 1 else None


def _table(table: Table) -> str:
    if not table.rows or table.rows == ((None,),):
        return "No rows match."
    rows = [[_grouped(cell or "").replace("|", "\\|") for cell in row] for row in table.rows]
    if table.row_count == len(table.columns) == 1:
        return rows[0][0]
    lines = [f"| {' | '.join(row)} |" for row in (table.columns, ["---"] * len(rows[0]), *rows)]
    if table.row_count > len(rows):
        lines.append(f"\nThese are the first of {table.row_count:,} rows.")
    return "\n".join(lines)


def _grouped(text: str) -> str:
    def group(match: re.Match[str]) -> str:
        return (match[1] or "") + match[2] + re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", match[3])

    return _LONG_NUMBER.sub(group, text)
