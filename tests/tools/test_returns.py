from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pytest
from pydantic import BaseModel

from llmcalc.chat.chat import Chat
from llmcalc.config.settings import Settings
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace
from tests.support.scripted import Scripted, calculate, call, calls


class Tier(IntEnum):
    GOLD = 3


@dataclass
class Quote:
    price: Decimal
    tier: Tier


class Span(NamedTuple):
    low: int
    high: int


class Offer(BaseModel):
    span: dict[str, Decimal]
    open: bool


def returning(value):
    def give():
        return value

    workspace = Workspace(Settings())
    return Tool.from_function(give, workspace).run("{}"), workspace.calculator


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Decimal("85.50"), "r1 = 85.50"),
        (Decimal("1E+3"), "r1 = 1000"),
        (Fraction(1, 3), "r1 = 1/3"),
        (0.1 + 0.2, "r1 ≈ 0.300000000000000"),
        (2.5, "r1 = 2.5"),
        (date(2024, 2, 29), "r1 = 2024-02-29"),
        (True, "true"),
        (None, "null"),
        ("", '""'),
        ([], "[]"),
        (float("nan"), "nan"),
        ("About 12 days", "About 12 days"),
        (["a", "b"], '["a", "b"]'),
        ((1, Decimal("2.50")), "r1 = [1, 2.50]"),
        ((n for n in range(3)), "r1 = [0, 1, 2]"),
        (np.array([1, 2]), "r1 = [1, 2]"),
        (np.float32(0.1), "r1 = 0.1"),
        (["a", 1], '[1]: "a"\n[2]: r1 = 1'),
        (Quote(Decimal("9.90"), Tier.GOLD), 'price: r1 = 9.90\ntier: "GOLD"'),
        (Span(1, 2), "low: r1 = 1\nhigh: r2 = 2"),
        (Offer(span={"low": Decimal("1.10")}, open=True), "span.low: r1 = 1.10\nopen: true"),
        ([Span(1, 2), Span(3, 4)], "r1 = a table of 2 rows\nr1.low | r1.high\n1 | 2\n3 | 4"),
    ],
)
def test_what_the_model_sees(value, text):
    result, _ = returning(value)
    assert (result.text, result.is_error) == (text, False)


def test_each_name_means_its_number_to_the_calculator():
    rows = [{"Unit Price": Decimal("0.10"), "ok": True}, {"Unit Price": Fraction(1, 3), "ok": None}]
    result, calculator = returning({"fee": 7, "steps": [1, Decimal("2.5")], "rows": rows})
    numbers = [value for value in result.values if value.number]
    assert len(numbers) == 5
    for value in numbers:
        assert Fraction(calculator.evaluate(value.name).value) == Fraction(value.number)


@pytest.mark.parametrize(
    ("value", "whole"), [(range(1000), "r1"), ([{"n": n} for n in range(1000)], "r1.n")]
)
def test_a_long_result_is_shown_in_part_and_kept_whole(value, whole):
    result, calculator = returning(value)
    assert "…" in result.text
    assert "999" not in [value.number for value in result.values]
    assert calculator.evaluate(f"sum({whole})").value == "499500"


@pytest.mark.parametrize("value", ["1234567 " * 10_000, {f"k{n}": 1234567 for n in range(500)}])
def test_the_text_is_bounded_and_cuts_no_figure(value):
    result, _ = returning(value)
    assert len(result.text) < 10_100
    assert "…" in result.text
    assert result.text.count("1") >= result.text.count("1234567") == result.text.count("12345")


def test_endless_results_are_errors():
    circle = []
    circle.append(circle)
    assert "nested over" in returning(circle)[0].text
    assert "over 100,000 items" in returning(iter(int, 1))[0].text


def test_returned_numbers_are_sources_to_build_on():
    def quote(item: str):
        return {"price": Decimal("19.90"), "note": "ships in 14 days"}

    reply = "They cost 59.70 at 19.90 each, and ship in 14 days."
    model = Scripted(calls(call("quote", item="SKU-77")), calculate("r1 * 3"), reply)
    answer = Chat(model, tools=[quote]).ask("What do 3 of SKU-77 cost?")
    assert [figure.verdict for figure in answer.figures] == ["traced"] * 3


@pytest.mark.parametrize(
    "argument",
    [
        4711,
        -4711.0,
        "4711",
        "about 4,711",
        "SKU-4711",
        "a[4711]",
        [4711],
        {"a": {"b": 4711}},
        {"4711": "a"},
    ],
)
def test_an_echo_does_not_give_a_number_a_source(argument):
    def echo(anything: Any):
        return anything

    def verdicts(question):
        reply = f"It is {'-' if argument == -4711 else ''}4711."
        model = Scripted(calls(call("echo", anything=argument)), reply, reply)
        return [figure.verdict for figure in Chat(model, tools=[echo]).ask(question).figures]

    assert verdicts("What is my balance?") in (["assumed"], ["untraced"])
    assert verdicts("Echo 4711, please.") == ["traced"]
