"""Answers that need no model: a prompt that is wholly a calculation, or the user's own call."""

import json
from contextlib import suppress
from secrets import token_hex
from typing import Any

from llmcalc.calc import CalcError, Calculator
from llmcalc.chat.agent import Agent
from llmcalc.core.answer import Answer
from llmcalc.core.tool_roles import CALCULATE
from llmcalc.core.transcript import Reply, ToolCall, ToolResult, Usage


def is_direct(prompt: str, calculator: Calculator) -> bool:
    *earlier, last = _lines(prompt)
    trial = calculator.copy() if earlier else calculator
    for line in earlier:
        if not _is_calculation(line, trial):
            return False
        with suppress(CalcError):
            trial.evaluate(line)  # a later line may use a name that this one sets
    return _is_calculation(last, trial)


def _is_calculation(line: str, calculator: Calculator) -> bool:
    """The bare name of a variable or result counts too, as a request for its value."""
    if calculator.is_calculation(line):
        return True
    try:
        calculator.result(line.rstrip("?= "))
        calculator.copy().evaluate(line)  # a table's name has no single value
    except CalcError:
        return False
    return True


def answer_directly(prompt: str, agent: Agent) -> Answer:
    result = call_as_user(agent, CALCULATE.name, {CALCULATE.code: _lines(prompt)})
    if result.is_error:
        return Answer("", "error", error=result.error)
    calculator = agent.workspace.calculator
    results = [calculator.result(value.name) for value in result.values if value.is_result]
    shown = "\n".join(_labelled(r.variable, r.short_text) for r in results)
    agent.step(Reply(shown, usage=Usage(), by_user=True))
    text = "\n".join(_labelled(r.variable, r.text) for r in results)
    return Answer(text, "ok", figures=agent.history.tracer.check(text), doubts=result.doubts)


def call_as_user(agent: Agent, tool: str, arguments: dict[str, Any]) -> ToolResult:
    """Run a tool as a step of the transcript, so that the model can build on its result."""
    return agent.step(users_call(tool, arguments))[0]


def users_call(tool: str, arguments: dict[str, Any]) -> Reply:
    call = ToolCall(f"direct_{token_hex(6)}", tool, json.dumps(arguments, ensure_ascii=False))
    return Reply(calls=(call,), stop="tool_calls", usage=Usage(), by_user=True)


def _lines(prompt: str) -> list[str]:
    return [line.strip() for line in prompt.splitlines() if line.strip()]


def _labelled(variable: str | None, text: str) -> str:
    if variable is None:
        return text
    return f"{variable} {text}" if text.startswith("≈") else f"{variable} = {text}"
