"""The answer that the user reads. The program writes each result, so none can be miscopied."""

import re
from collections.abc import Iterator

from llmcalc.calc.units import unit_names
from llmcalc.core.transcript import ResultValue, Step, Table, ToolResult
from llmcalc.providers.local.allowed_numbers import NUMBER, Numbers, shown
from llmcalc.providers.local.calls import requested
from llmcalc.providers.local.worksheet import Turn, is_empty, own_words, single_value

_LONG_NUMBER = re.compile(r"^((?:≈ )?-?)([1-9]\d{4,})(?=(?:\.\d+)?(?:$| ))")
# The formula in words is dropped: it need not be what was then calculated.
_NAMED = re.compile(r"(?m)^([a-z][^=`\n]*) = (?:[^=`\n]*(?:\n| = ))?")
_LONGEST_TEXT = 600


def statement(turn: Turn, closing: str, numbers: Numbers) -> str:
    """The working, and the answer below it. `closing` is what the model wrote after its working.

    Once a figure has been questioned, the model's words are left out: only they can be at fault.
    """
    steps = turn.succeeded
    last = steps[-1].results[0]
    if last.table:
        return _table(last.table)
    if last.chart:
        return f"Drew {last.chart.title}."
    verdict = "" if turn.corrected else verdict_in(closing)
    final = single_value(last)
    if not (final and final.is_result):  # a tool's own words
        return verdict or _shortened(last.text)

    if turn.corrected:
        working = "\n".join(_equation(requested(own_words(step)), step, numbers) for step in steps)
    else:
        working = "".join(_equation(wrote, step, numbers) for wrote, step in _sentences(turn))
        ending = closing.partition("\n")[0]  # a number here could pass for the answer
        working = working.strip() + ("." if last_number(ending) else ending)
    if verdict and answer_in_words(closing):
        return f"{working}\n{verdict}"
    if len(steps) == 1 and not verdict_in(closing):
        return working
    return f"{working}\nAnswer: {_grouped((named_result(turn, closing) or final).text)}"


def verdict_in(closing: str) -> str:
    """Its last line, unless that only finishes the sentence with the last result in it."""
    return "".join(closing.rstrip().split("\n")[1:][-1:]).strip()


def answer_in_words(closing: str) -> bool:
    verdict = verdict_in(closing)
    return bool(verdict) and not last_number(verdict)


def named_result(turn: Turn, closing: str) -> ResultValue | None:
    """The result of this turn that the model gives as its answer."""
    answer = last_number(verdict_in(closing))
    values = [value for step in turn.working for value in step.results[0].values]
    matching = [value for value in values if answer and last_number(shown(value)) == answer]
    is_negative = bool(re.search(r"-\$?[\d,.]+\D*$", verdict_in(closing)))
    matching.sort(key=lambda value: str(value.number).startswith("-") == is_negative)
    return next((value for value in reversed(matching) if value.number), None)


def last_number(text: str) -> str | None:
    found = re.findall(NUMBER, text)
    return found[-1].replace(",", "") if found else None


def _sentences(turn: Turn) -> Iterator[tuple[str, Step]]:
    """What led to each result. A sentence whose calculation failed is left out, to its end."""
    failed = False
    for step in turn.working:
        wrote = own_words(step)
        if failed:
            wrote = "\n" + wrote.split("\n", 1)[-1].lstrip("., ")
        failed = step.results[0].is_error
        if not failed:
            yield wrote, step


def _equation(wrote: str, step: Step, numbers: Numbers) -> str:
    wrote = _NAMED.sub(lambda line: f"{_capitalized(line[1])}: ", wrote)
    left = numbers.for_reader(wrote.removesuffix(" =").replace("`", ""))
    right = _result(step.results[0])
    return f"{left} {right}" if right.startswith("≈") else f"{left} = {right}"


def _capitalized(label: str) -> str:
    """Unless it begins with a symbol: Mg is not mg."""
    first = label.split()[0]
    return label if len(first) <= 3 and unit_names.find(first) else label[0].upper() + label[1:]


def _result(result: ToolResult) -> str:
    if value := single_value(result):
        return _grouped(_shortened(value.text))
    return result.table.name if result.table else _shortened(result.text)


def _table(table: Table) -> str:
    if is_empty(table):
        return "No rows match, or the value is empty." if table.row_count else "No rows match."
    rows = [[" ".join((cell or "").split()) for cell in row] for row in table.rows]
    if table.row_count == len(table.columns) == 1:
        return rows[0][0]
    lines = [
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in (table.columns, ["---"] * len(table.columns), *rows)
    ]
    if table.row_count > len(rows):
        lines.append(f"\nThese are the first of {table.row_count:,} rows.")
    return "\n".join(lines)


def _shortened(text: str) -> str:
    """Cut between words, so that no figure loses digits."""
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT].rpartition(" ")[0] + " …"


def _grouped(text: str) -> str:
    return _LONG_NUMBER.sub(
        lambda number: number[1] + re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", number[2]), text
    )
