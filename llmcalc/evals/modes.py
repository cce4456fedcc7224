"""What a model is given in each mode. All four run the loop that `ask` runs."""

from collections.abc import Sequence
from decimal import Context, Decimal
from enum import StrEnum

from llmcalc.chat.conversation import Conversation
from llmcalc.chat.system_text import system_text
from llmcalc.config.settings import Settings
from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.evals.cases import EvalCase
from llmcalc.evals.grading import INSTRUCTION
from llmcalc.providers import Provider, context_window

_WIDE, _CALCULATOR = Context(prec=1000), Context(prec=20)
_ASSUMED_CONTEXT = 32_000  # tokens, for a model whose window is unknown
_CHARACTERS_PER_TOKEN = 2  # rows are mostly digits

_THINK = "Answer the user's question. Work step by step."
_USE_TOOLS = "Answer the user's question. Use the tools for all arithmetic, one operation a call."


class Mode(StrEnum):
    NO_TOOLS = "no-tools"
    FOUR_FUNCTION = "four-function"
    TOOLS = "tools"
    TRACED = "traced"

    @property
    def has_sql(self) -> bool:
        return self in (Mode.TOOLS, Mode.TRACED)


def modes_named(names: Sequence[str]) -> list[Mode]:
    for name in names:
        if name not in list(Mode):
            raise UsageError(f"There is no mode '{name}'. The modes: {', '.join(Mode)}.")
    return [Mode(name) for name in dict.fromkeys(names)]


def add(a: Decimal, b: Decimal) -> Decimal:
    """Add two numbers."""
    return _WIDE.add(a, b)


def subtract(a: Decimal, b: Decimal) -> Decimal:
    """Subtract b from a."""
    return _WIDE.subtract(a, b)


def multiply(a: Decimal, b: Decimal) -> Decimal:
    """Multiply two numbers."""
    return _WIDE.multiply(a, b)


def divide(a: Decimal, b: Decimal) -> Decimal:
    """Divide a by b."""
    if not b:
        raise LlmcalcError("division by zero")
    return _CALCULATOR.divide(a, b)


def open_chat(case: EvalCase, mode: Mode, provider: Provider, settings: Settings) -> Conversation:
    """A new conversation for one question."""
    settings = settings.model_copy(
        update={"direct": False, "save": False, "web": False, "tools": ()}
        | ({} if mode is Mode.TRACED else {"verify": "never"})
    )
    system, tools = system_text(settings.instructions), case.tools
    if mode is Mode.NO_TOOLS:
        system, tools = f"{_THINK} {settings.instructions}", ()
    elif mode is Mode.FOUR_FUNCTION:
        system = f"{_USE_TOOLS} {settings.instructions}"
        tools = (*case.tools, add, subtract, multiply, divide)
    return Conversation(
        provider,
        files=[case.table] if case.table and mode.has_sql else [],
        tools=tools,
        settings=settings,
        builtin_tools=mode.has_sql,
        tracing=mode is Mode.TRACED,
        system=f"{system.strip()}\n\n{INSTRUCTION}",
    )


def prompt_for(case: EvalCase, mode: Mode, model: str, settings: Settings) -> str | None:
    """The question, after its table's rows if the mode has no SQL. None if they can't be given."""
    if not case.table or mode.has_sql:
        return case.question
    tokens = settings.context_tokens or context_window(model) or _ASSUMED_CONTEXT
    if case.table.stat().st_size > tokens * _CHARACTERS_PER_TOKEN:
        return None
    try:
        rows = case.table.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:  # a workbook
        return None
    return f"The table {case.table.stem}:\n\n{rows}\n\n{case.question}"
