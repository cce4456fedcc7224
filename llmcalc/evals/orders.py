"""The `tables` suite: a generated file of orders, and totals, filters and top-N over it."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import NamedTuple

from llmcalc.core.files import write_text
from llmcalc.evals.cases import EvalCase
from llmcalc.evals.everyday import HALF_A_CENT

_REGIONS = ("North", "South", "East", "West")
_PRODUCTS = ("Desk", "Chair", "Lamp", "Shelf", "Rug", "Mirror")


class _Order(NamedTuple):
    order_id: int
    date: date
    region: str
    product: str
    quantity: int
    amount: Decimal


class Orders:
    """Each size of table is made once, when a question first needs it."""

    def __init__(self, seed: int, folder: Path) -> None:
        self._seed, self._folder = seed, folder
        self._rows: dict[int, list[_Order]] = {}

    def case(self, sizes: Sequence[int], random: Random, index: int) -> EvalCase:
        """Cycles through the table sizes and the kinds of question."""
        size = sizes[index % len(sizes)]
        path = self._folder / str(size) / "orders.csv"
        if size not in self._rows:
            self._rows[size] = _write(path, size, Random(f"orders {self._seed} {size}"))
        question, answer = _question(self._rows[size], random, index)
        if isinstance(answer, str):
            return EvalCase("", "", question, answer, table=path)
        return EvalCase("", "", question, Fraction(answer), HALF_A_CENT, path)


def _write(path: Path, size: int, random: Random) -> list[_Order]:
    rows = [
        _Order(
            number,
            date(2025, 1, 1) + timedelta(random.randrange(365)),
            random.choice(_REGIONS),
            random.choice(_PRODUCTS),
            random.randrange(1, 21),
            Decimal(cents).scaleb(-2),
        )
        for number, cents in enumerate(random.sample(range(500, 1_000_000), size), 1)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_Order._fields, *rows])
    write_text(path, text.getvalue())
    return rows


def _question(
    rows: list[_Order], random: Random, index: int
) -> tuple[str, str | int | Decimal | Fraction]:
    example = random.choice(rows)  # so that no filter comes up empty
    region, product = example.region, example.product
    top, floor = random.randrange(3, 11), random.randrange(10, 90) * 100
    in_region = [row for row in rows if row.region == region]
    of_product = [row for row in rows if row.product == product]
    match index % 10:
        case 0:
            question = f"What is the total amount of the orders in the {region} region?"
            return question, sum(row.amount for row in in_region)
        case 1:
            question = f"How many orders have an amount over {floor}?"
            return question, sum(row.amount > floor for row in rows)
        case 2:
            question = f"What do the {top} largest order amounts add up to?"
            return question, sum(sorted(row.amount for row in rows)[-top:])
        case 3:
            question = f"What is the average amount of a {product} order?"
            return question, Fraction(sum(row.amount for row in of_product)) / len(of_product)
        case 4:
            totals = {name: sum(r.amount for r in rows if r.product == name) for name in _PRODUCTS}
            return "Which product has the highest total amount?", Counter(totals).most_common(1)[0][
                0
            ]
        case 5:
            question = f"How many {product} orders are there in the {region} region?"
            return question, sum(row.product == product for row in in_region)
        case 6:
            question = f"What is the total quantity ordered of the product {product}?"
            return question, sum(row.quantity for row in of_product)
        case 7:
            question = f"What is the largest amount of any order in the {region} region?"
            return question, max(row.amount for row in in_region)
        case 8:
            question = f"What is the total amount of the orders dated {example.date} or later?"
            return question, sum(row.amount for row in rows if row.date >= example.date)
        case _:
            return "What is the total amount of all orders?", sum(row.amount for row in rows)
