"""A typed function as a tool: its schema, and a call that never raises."""

import inspect
import re
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

from llmcalc.calc import Calculator
from llmcalc.core.errors import BadCallError, LlmcalcError, UsageError
from llmcalc.core.redaction import redact, register_environment
from llmcalc.core.text import well_formed
from llmcalc.core.transcript import Failure, ToolResult, ToolSpec
from llmcalc.tools.arguments import Arguments, check_arguments
from llmcalc.tools.returns import result_of, shortened
from llmcalc.tools.signature import Signature, fault_in
from llmcalc.tools.stray_output import stdout_to_stderr
from llmcalc.tools.time_limit import TimeLimitReached, run_within
from llmcalc.tools.workspace import Workspace

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # what every provider accepts


class Tool:
    def __init__(
        self, function: Callable[..., Any], workspace: Workspace, quiet: bool, timed: bool = False
    ) -> None:
        self.name: str = getattr(function, "__name__", "")
        if not callable(function) or not self.name:
            raise UsageError(f"{function!r} cannot be a tool: it is not a function with a name.")
        if not _NAME.fullmatch(self.name):
            raise fault_in(function, "a tool's name is up to 64 ASCII letters, digits and _")
        self.function = function
        self.workspace = workspace
        self._quiet = quiet
        self._timed = timed

    @classmethod
    def from_function(
        cls,
        function: Callable[..., Any],
        workspace: Workspace,
        *,
        quiet: bool = False,
        timed: bool = False,
    ) -> "Tool":
        """With `quiet`, whatever the function prints goes to standard error.

        With `timed`, a call may last `tool_seconds`. The built-in tools have limits of their own.
        """
        return cls(function, workspace, quiet, timed)

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self._signature.description, self._signature.schema)

    def run(self, arguments: str) -> ToolResult:
        """Call the function with the JSON that a model wrote. A failure is a result."""
        result = self._result(arguments)
        register_environment()  # the function may have loaded keys of its own
        failures = tuple(replace(f, message=redact(f.message)) for f in result.failures)
        return replace(result, text=redact(result.text), failures=failures)

    def _result(self, arguments: str) -> ToolResult:
        seconds = self.workspace.settings.tool_seconds
        try:
            # Validators, generators and __str__ are the function's own code too.
            with stdout_to_stderr() if self._quiet else nullcontext():
                if not self._timed:
                    return self._checked_call(arguments, self.workspace.calculator)
                calculator = self.workspace.calculator.copy()  # a late call must name no result
                result = run_within(seconds, lambda: self._checked_call(arguments, calculator))
                self.workspace.calculator = calculator
                return result
        except TimeLimitReached:
            text = f"{self.name} did not return within {seconds:g} s (see tool_seconds)"
            return ToolResult(text, is_error=True)
        except BadCallError as error:
            failure = Failure(well_formed(str(error)))
            return ToolResult(f"{failure.message}. {error.advice}", True, failures=(failure,))
        except LlmcalcError as error:
            return ToolResult(well_formed(str(error)), is_error=True)
        except (KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:  # sys.exit() and asyncio's cancellation are failures too
            text = f"{type(error).__name__}: {error}".removesuffix(": ")
            return ToolResult(well_formed(shortened(text)), is_error=True)

    @cached_property
    def _signature(self) -> Signature:
        return Signature(self.function)

    def _checked_call(self, arguments: str, calculator: Calculator) -> ToolResult:
        checked = check_arguments(arguments, self._signature, calculator)
        returned = self._call(checked)
        if isinstance(returned, ToolResult):
            return with_advice(returned)
        return result_of(returned, self.name, checked, calculator)

    def _call(self, arguments: Arguments) -> Any:
        by_name = dict(arguments.values)
        by_place = [by_name.pop(name) for name in self._signature.positional_only]
        returned = self.function(*by_place, **by_name)
        return _awaited(returned) if inspect.isawaitable(returned) else returned


def with_advice(result: ToolResult) -> ToolResult:
    """The result, with what the model should know about its doubts added to its text."""
    advice = dict.fromkeys(f"Doubt: {doubt.advice}" for doubt in result.doubts if doubt.advice)
    return replace(result, text="\n".join([result.text, *advice])) if advice else result


def _awaited(awaitable: Awaitable[Any]) -> Any:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    async def wait() -> Any:
        return await awaitable

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook, say: its loop is busy with this very call
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, wait()).result()
    return asyncio.run(wait())
