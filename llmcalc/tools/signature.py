"""What a function's annotations and docstring tell a model."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from llmcalc.core.errors import UsageError

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
_PARAMETER_SECTION = re.compile(r"^\s*((Args|Arguments|Parameters):?$|[:@]param )", re.MULTILINE)


class Signature:
    """Raises UsageError, with file and line, for a function that a model could not call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = function.__name__
        self.description, explained = _read_docstring(inspect.getdoc(function) or self.name)
        try:
            parameters = list(inspect.signature(function).parameters.values())
            hints = get_type_hints(function, include_extras=True)
        except Exception as error:  # a quoted annotation is any Python expression
            raise fault_in(function, f"its annotations cannot be read ({error})") from error
        self.positional_only = [p.name for p in parameters if p.kind is p.POSITIONAL_ONLY]
        self.optional = {p.name for p in parameters if p.default is not p.empty}

        fields: dict[str, Any] = {}
        for place, parameter in enumerate(parameters):
            name = parameter.name
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise fault_in(function, f"a model cannot fill '{parameter}'; use a list or a dict")
            if name not in hints:
                raise fault_in(function, f"the parameter '{name}' needs a type annotation")
            fields[f"p{place}"] = _field(parameter, hints[name], explained.get(name))
        try:
            self.model: type[BaseModel] = create_model(self.name, __config__=_CONFIG, **fields)
            self.schema = self.model.model_json_schema(schema_generator=_ShortSchema)
        except PydanticUserError as error:
            cause = error.message.splitlines()[0].split(". Set `")[0]
            raise fault_in(function, f"a parameter's type has no JSON form ({cause})") from error


def place_of(function: Callable[..., Any]) -> str:
    """Where a function is defined, as "file:line"."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)


def fault_in(function: Callable[..., Any], fault: str) -> UsageError:
    return UsageError(f"{place_of(function)}: {function.__name__}: {fault}")


def _field(parameter: inspect.Parameter, hint: Any, description: str | None) -> tuple[Any, Any]:
    if description:
        hint = Annotated[hint, Field(description=description)]
    # The alias lets a parameter take a name that pydantic reserves, such as `json` or `_id`.
    alias = Field(alias=parameter.name)
    if isinstance(parameter.default, FieldInfo):
        return Annotated[hint, parameter.default], alias
    default = ... if parameter.default is parameter.empty else parameter.default
    return Annotated[hint, alias], default


def _read_docstring(docstring: str) -> tuple[str, dict[str, str | None]]:
    """The function's description, and each parameter's, in Google, NumPy or Sphinx style."""
    if not _PARAMETER_SECTION.search(docstring):
        return docstring, {}
    import docstring_parser

    parsed = docstring_parser.parse(f"\n{docstring}")
    parts = [parsed.short_description, parsed.long_description]
    if parsed.returns and parsed.returns.description:
        parts.append(f"Returns: {parsed.returns.description}")
    return "\n".join(filter(None, parts)), {p.arg_name: p.description for p in parsed.params}


class _ShortSchema(GenerateJsonSchema):
    """A schema is sent with every request, so it leaves out what tells a model nothing."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def generate(self, *arguments: Any, **options: Any) -> JsonSchemaValue:
        schema = super().generate(*arguments, **options)
        for part in (schema, *schema.get("$defs", {}).values()):
            part.pop("title", None)
        return schema

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        full = super().decimal_schema(schema)
        for choice in full.get("anyOf", ()):
            choice.pop("pattern", None)
        return full
