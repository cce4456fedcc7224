"""Exact answers from language models. The names here are the public API: see docs/python.md.

Each is imported when first used, so that `import llmcalc` costs nothing.
"""

__version__ = "0.2.0"

TYPE_CHECKING = False  # importing `typing` for this would slow `llmcalc calc`
if TYPE_CHECKING:
    from llmcalc import events as events
    from llmcalc.audit.checker import check as check
    from llmcalc.audit.findings import CheckedFigure as CheckedFigure
    from llmcalc.audit.findings import CheckedReport as CheckedReport
    from llmcalc.calc import CalcError as CalcError
    from llmcalc.calc import Result as Result
    from llmcalc.chat.chat import Chat as Chat
    from llmcalc.config.loading import load_settings as load_settings
    from llmcalc.config.settings import Settings as Settings
    from llmcalc.core.answer import Answer as Answer
    from llmcalc.core.answer import Figure as Figure
    from llmcalc.core.errors import LlmcalcError as LlmcalcError
    from llmcalc.core.errors import ProviderError as ProviderError
    from llmcalc.core.transcript import Note as Note
    from llmcalc.core.transcript import Reply as Reply
    from llmcalc.core.transcript import Step as Step
    from llmcalc.core.transcript import ToolCall as ToolCall
    from llmcalc.core.transcript import ToolResult as ToolResult
    from llmcalc.core.transcript import ToolSpec as ToolSpec
    from llmcalc.core.transcript import Usage as Usage
    from llmcalc.core.transcript import User as User
    from llmcalc.providers.base import Provider as Provider

_HOMES = {
    "audit.checker": ("check",),
    "audit.findings": ("CheckedFigure", "CheckedReport"),
    "core.answer": ("Answer", "Figure"),
    "calc": ("CalcError", "Result"),
    "chat.chat": ("Chat",),
    "config.loading": ("load_settings",),
    "core.errors": ("LlmcalcError", "ProviderError"),
    "providers.base": ("Provider",),
    "config.settings": ("Settings",),
    "core.transcript": (
        "Note",
        "Reply",
        "Step",
        "ToolCall",
        "ToolResult",
        "ToolSpec",
        "Usage",
        "User",
    ),
}


def calculate(expression: str, *, digits: int = 15) -> "Result":
    """Evaluate one expression, exactly where it can be. Raises CalcError."""
    from llmcalc.calc import Calculator

    return Calculator(digits=digits).evaluate(expression)


if not TYPE_CHECKING:
    __all__ = ["calculate", "events", *(name for names in _HOMES.values() for name in names)]

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "events":
            return import_module("llmcalc.events")
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"llmcalc.{module}"), name)
        raise AttributeError(f"module 'llmcalc' has no attribute '{name}'")
