import asyncio
import json
import sys
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from llmcalc.config.settings import Settings
from llmcalc.core.errors import UsageError
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace


class Speed(Enum):
    SLOW = "slow"
    FAST = "fast"


@dataclass
class Parcel:
    kilos: Decimal


class Order(BaseModel):
    title: str
    parcels: list[Parcel]


def tool(function, *lines):
    workspace = Workspace(Settings())
    for line in lines:
        workspace.calculator.evaluate(line)
    return Tool.from_function(function, workspace)


def passed(annotation, written, *lines):
    """What a function with one such parameter receives, and the result of the call."""
    received = []

    def take(value: annotation):
        received.append(value)
        return 1

    result = tool(take, *lines).run(f'{{"value": {written}}}')
    return received, result


@pytest.mark.parametrize(
    ("annotation", "written", "value"),
    [
        (int, '"3"', 3),
        (int, "3.0", 3),
        (int, "123456789012345678901234567890", 123456789012345678901234567890),
        (float, "0.1", 0.1),
        (str, "1.50", "1.50"),
        (Decimal, "0.1000000000000000000000000000000010", Decimal("0.1" + "0" * 31 + "10")),
        (Decimal, '"19.90"', Decimal("19.90")),
        (Fraction, '"1/3"', Fraction(1, 3)),
        (Fraction, "0.1", Fraction(1, 10)),
        (date, '"2024-02-29"', date(2024, 2, 29)),
        (Speed, '"fast"', Speed.FAST),
        (list[Decimal], '"[1.10, 2]"', [Decimal("1.10"), Decimal(2)]),
        (
            Order,
            '{"title": "a", "parcels": [{"kilos": 2.50}]}',
            Order(title="a", parcels=[Parcel(Decimal("2.50"))]),
        ),
    ],
)
def test_arguments_are_converted(annotation, written, value):
    received, result = passed(annotation, written)
    assert repr(received) == repr([value]), result.text


@pytest.mark.parametrize(
    ("annotation", "written", "cause"),
    [
        (int, "2.5", "valid integer"),
        (int, '"many"', "valid integer"),
        (int, "1e999999999", "out of range"),
        (float, "NaN", "out of range"),
        (float, '"inf"', "finite"),
        (float, '"pi"', "valid number"),
        (Decimal, '"1,5"', "valid decimal"),
        (Speed, '"warp"', "'slow' or 'fast'"),
        (Annotated[int, Field(gt=0)], "0", "greater than 0"),
        (int, '1, "extra": 2', "extra: Extra inputs"),
        (int, "1,", "not valid JSON"),
        (int, "null", "valid integer"),
    ],
)
def test_bad_arguments_never_reach_the_function(annotation, written, cause):
    received, result = passed(annotation, written)
    assert received == []
    assert result.is_error
    assert cause in result.text


@pytest.mark.parametrize(
    ("annotation", "written", "value", "exact"),
    [
        (Decimal, '"price"', Decimal("19.9"), True),
        (Decimal | None, '"r1"', Decimal("19.9"), True),
        (Fraction, '"r2"', Fraction(1, 3), True),
        (Decimal, '"r2"', Decimal(1) / 3, False),
        (list[int], '"r3"', [1, 2], True),
        (list[int], '["r3[2]", 5]', [2, 5], True),
        (Parcel, '{"kilos": "r1"}', Parcel(Decimal("19.9")), True),
        (str, '"r1"', "r1", True),
    ],
)
def test_a_result_can_be_passed_by_name(annotation, written, value, exact):
    received, result = passed(annotation, written, "price = 19.9", "1/3", "[1, 2]")
    assert received == [value], result.text
    assert result.values[0].exact is exact
    assert "2" not in result.values[0].literals
    assert len(result.values[0].inputs) == (annotation is not str)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("5 km", "is in km"), ("[5 km]", "is in km"), ("[5 km, 2 m]", "mixes units")],
)
def test_a_unit_is_never_dropped_from_a_result(line, cause):
    received, result = passed(Decimal | list[Decimal], '"r1"', line)
    assert received == []
    assert f"r1 {cause}" in result.text


@pytest.mark.parametrize(
    "docstring",
    [
        "Price a parcel.\n\nArgs:\n    kilos: Its weight.",
        "Price a parcel.\n\nParameters\n----------\nkilos : Decimal\n    Its weight.",
        "Price a parcel.\n\n:param kilos: Its weight.",
    ],
)
def test_the_schema_comes_from_signature_and_docstring(docstring):
    def postage(kilos: "Decimal", title: Literal["a", "b"] = "a"): ...

    postage.__doc__ = docstring
    spec = tool(postage).spec
    assert (spec.name, spec.description) == ("postage", "Price a parcel.")
    assert spec.parameters == {
        "type": "object",
        "additionalProperties": False,
        "required": ["kilos"],
        "properties": {
            "kilos": {
                "anyOf": [{"type": "number"}, {"type": "string"}],
                "description": "Its weight.",
            },
            "title": {"type": "string", "enum": ["a", "b"], "default": "a"},
        },
    }


def test_every_kind_of_named_parameter():
    def odd(json: int, /, _id: int = 2, *, model_config: int = Field(3, gt=0)):
        return f"{json} {_id} {model_config}"

    assert tool(odd).run(json.dumps({"json": 1, "_id": None})).text == "1 2 3"
    assert tool(odd).run(json.dumps({"json": 1, "model_config": 0})).is_error


def test_a_lambda_has_no_usable_name():
    with pytest.raises(UsageError, match=r"test_tool\.py:\d+: <lambda>"):
        tool(lambda: 1)


@pytest.mark.parametrize(
    ("fail", "text"),
    [(lambda: {}["gold"], "KeyError: 'gold'"), (lambda: sys.exit(3), "SystemExit: 3")],
)
def test_a_failure_is_a_result(fail, text):
    def broken():
        fail()

    result = tool(broken).run("")
    assert (result.text, result.is_error, result.values) == (text, True, ())


def test_ctrl_c_is_not_swallowed():
    def slow():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tool(slow).run("{}")


def test_async_functions_run_with_or_without_a_loop_around_them():
    async def double(n: int):
        await asyncio.sleep(0)
        return 2 * n

    async def in_a_notebook():
        return tool(double).run('{"n": 4}')

    assert tool(double).run('{"n": 4}').text == "r1 = 8"
    assert asyncio.run(in_a_notebook()).text == "r1 = 8"
