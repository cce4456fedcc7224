"""A typed function as a tool: its schema, and a call that never raises."""

import inspect
import json
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from llmcalc.errors import LlmcalcError, UsageError
from llmcalc.tools.returns import result_of
from llmcalc.tools.workspace import Workspace
from llmcalc.transcript import ToolResult, ToolSpec


class Tool:
    def __init__(self, function: Callable[..., Any], workspace: Workspace) -> None:
        self.name = function.__name__
        self.function = function
        self.workspace = workspace

    @classmethod
    def from_function(cls, function: Callable[..., Any], workspace: Workspace) -> "Tool":
        return cls(function, workspace)

    @cached_property
    def spec(self) -> ToolSpec:
        schema = self._arguments.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        return ToolSpec(self.name, inspect.getdoc(self.function) or self.name, schema)

    def run(self, arguments: str) -> ToolResult:
        """Call the function with the JSON that a model wrote. A failure is a result."""
        try:
            checked = self._check(arguments)
            returned = self.function(**checked)
            if isinstance(returned, ToolResult):
                return returned
            return result_of(returned, self.name, checked, self.workspace)
        except LlmcalcError as error:
            return ToolResult(str(error), is_error=True)
        except Exception as error:
            return ToolResult(f"{type(error).__name__}: {error}", is_error=True)

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {}
        # Aliases let a parameter take a name that pydantic reserves, such as `json` or `_id`.
        for place, (name, parameter) in enumerate(
            inspect.signature(self.function).parameters.items()
        ):
            if name not in hints:
                raise UsageError(f"{self.name}: the parameter '{name}' needs a type annotation")
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[f"p{place}"] = (hints[name], Field(default, alias=name))
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def _check(self, arguments: str) -> dict[str, Any]:
        try:
            given = json.loads(arguments.strip() or "{}", parse_float=Decimal)
        except (ValueError, RecursionError) as error:
            raise self._bad_call(f"the arguments are not valid JSON ({error})") from None
        if not isinstance(given, dict):
            raise self._bad_call("the arguments must be a JSON object")
        try:
            checked = self._arguments.model_validate(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise self._bad_call("; ".join(faults)) from None
        fields = self._arguments.model_fields
        return {field.alias or name: getattr(checked, name) for name, field in fields.items()}

    def _bad_call(self, fault: str) -> LlmcalcError:
        schema = json.dumps(self.spec.parameters)
        return LlmcalcError(f"{fault}. Call {self.name} again with arguments that fit {schema}")
