"""A value that the model made up, where one of the user's tools might have supplied it."""

from collections.abc import Iterator

from llmcalc.checks.working import Working
from llmcalc.core.doubts import Doubt


def guessed_input(working: Working) -> Iterator[Doubt]:
    guesses = [
        f"{value.variable} = {value.text}"
        for value in working.calculations
        if value.variable and value.result in working.used
        if value.disputable and len(value.literals) == 1 and not value.inputs
    ]
    if guesses and working.uncalled_tools:
        listed, tools = ", ".join(guesses), " or ".join(working.uncalled_tools)
        text = f"The model supplied {listed} itself, and did not call {tools}."
        advice = f"The question does not give {listed}. Never guess a value: call {tools} for it."
        yield Doubt("guessed_input", text, None, advice)
