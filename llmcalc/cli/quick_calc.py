"""`llmcalc calc` without Typer, which takes longer to load than most calculations take."""

import sys
from collections.abc import Iterable

from llmcalc.calc import CalcError, Calculator
from llmcalc.calc.limits import MAX_SHOWN_DIGITS

DEFAULT_DIGITS = 15


def run(argv: list[str]) -> int | None:
    """Run the arguments after `calc`. Returns None if Typer must show help or a usage error."""
    words: list[str] = []
    digits, as_json = str(DEFAULT_DIGITS), False
    arguments = iter(argv)
    for argument in arguments:
        if argument == "--":
            words += arguments
        elif argument == "--json":
            as_json = True
        elif argument.partition("=")[0] == "--digits":
            digits = argument.partition("=")[2] if "=" in argument else next(arguments, "")
        elif is_option(argument):
            return None
        else:
            words.append(argument)
    if not (digits.isdecimal() and len(digits) < 9 and 1 <= int(digits) <= MAX_SHOWN_DIGITS):
        return None
    return calculate(words, int(digits), as_json=as_json)


def is_option(argument: str) -> bool:
    """Whether this is an option. `--2` and `-pi` are expressions, not options."""
    return argument == "-h" or (argument.startswith("--") and argument[2:3].isalpha())


def calculate(words: list[str], digits: int, *, as_json: bool) -> int:
    """Calculate the words as one input, or else standard input. Returns the exit code."""
    calculator = Calculator(digits)
    text = " ".join(words)
    lines = (list(_calculations([text])) or [text]) if words else _calculations(sys.stdin)
    failed = False
    for line in lines:
        try:
            result = calculator.evaluate(line)
        except CalcError as error:
            failed = True
            if as_json:
                _print_json({"expression": line, "error": str(error)})
            else:
                _print(f"error: {_printable(str(error))}\n{error.pointer()}", aside=True)
            continue
        if as_json:
            _print_json(result.to_dict())
        else:
            if table := result.table:
                _print("\n".join(map("\t".join, (table.columns, *table.rows()))))
            else:
                _print(_printable(result.text))
            if result.note:
                _print(f"note: {_printable(result.note)}", aside=True)
    return int(failed)


def _calculations(texts: Iterable[str]) -> Iterable[str]:
    """The lines to calculate. Joined files can have a byte-order mark at the start of any line."""
    lines = (line.lstrip("\ufeff").strip() for text in texts for line in text.splitlines())
    return (line for line in lines if line and not line.startswith("#"))


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    from llmcalc.core.text import printable

    return printable(text)


def _print(text: str, *, aside: bool = False) -> None:
    print(text, file=sys.stderr if aside else sys.stdout, flush=True)


def _print_json(fields: object) -> None:
    import json

    line = json.dumps(fields, ensure_ascii=False)
    _print(line if line.isprintable() else json.dumps(fields))
