"""Describes the functions, to users and to models, from the one registry."""

from llmcalc.calc import functions
from llmcalc.calc.calculator import Calculator
from llmcalc.calc.errors import CalcError, suggestion

_NOTATION = """\
Calculate exactly. The expressions run in order, and each result is named r1, r2, … for later use;
`name = expression` also names one. Write numbers without commas or labels.
Operators: + - * / ^ mod ! and comparisons. `15% of 80`, `80 + 15%`. Lists: `[1, 2, 3]`.
Units: `100 km / 2 h to mph`. Dates: `2024-03-01 - 2023-12-25`, `today + 90 days`.
Angles are radians unless written `30 deg`. `solve(2*x + 3 = 7, x)`.
Finance functions take a spreadsheet's arguments and signs: `pmt(6%/12, 360, 300000)`.
`t = amortize(6%/12, 360, 300000)` is a table: `sum(t.interest)`, `t.balance[60]`.
Your own function: `vat(x) = x * 1.2`. At a given exchange rate: `$100 to EUR at 0.92 EUR/USD`."""


def function_names() -> list[str]:
    return sorted(function.name for function in functions.every())


def function_help(name: str | None = None) -> str:
    """One function in full, or the names of all of them by topic."""
    if name is None:
        topics = functions.by_topic().items()
        return "\n".join(f"{topic}: {', '.join(f.name for f in group)}" for topic, group in topics)
    function = functions.find(name)
    if function is None:
        raise CalcError(f'unknown function "{name}"{suggestion(name, functions.spellings())}')
    also = f"\nAlso written: {', '.join(function.aliases)}" if function.aliases else ""
    return f"{function.usage}\n{function.summary}\nExample: {_example(function)}{also}"


def tool_description() -> str:
    names = " ".join(function.name for function in functions.every() if function.common)
    return f"{_NOTATION}\nFunctions include: {names}."


def reference_page() -> str:
    """The text of docs/functions.md."""
    lines = [
        "# Functions",
        "",
        "Names may be in any letter case, and may follow `math.` or `np.`. A function of single",
        "numbers, given a list, works on each item. [The calculator](calculator.md) has the rest",
        "of the notation.",
        "",
        "<!-- Generated from the registry: python -m tests.calc.test_reference -->",
    ]
    for topic, group in functions.by_topic().items():
        lines += ["", f"## {topic}", "", "| Function | Gives | Example | Also written |"]
        lines.append("|---|---|---|---|")
        for f in group:
            also = ", ".join(f"`{alias}`" for alias in f.aliases)
            lines.append(f"| `{f.usage}` | {f.summary} | `{_example(f)}` | {also} |")
    return "\n".join(lines) + "\n"


def _example(function: functions.Function) -> str:
    if function.name in ("today", "now"):
        return function.example
    text = Calculator(digits=8).evaluate(function.example).short_text
    return f"{function.example} {text if text.startswith('≈') else f'= {text}'}"
