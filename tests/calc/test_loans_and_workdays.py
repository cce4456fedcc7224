import random
from datetime import date, timedelta
from decimal import Decimal

from llmcalc.calc import Calculator, workdays


def test_every_schedule_adds_up_and_pays_off_exactly():
    chance = random.Random(1)
    for _ in range(30):
        loan = Decimal(chance.randrange(100, 10**8)) / 100
        terms = f"{chance.randrange(200) / 10}%/12, {chance.randint(1, 120)}, {loan}"
        calculator = Calculator()
        table = calculator.evaluate(f"amortize({terms}, 0, {chance.randint(0, 1)})").table
        owed = loan
        for _, payment, interest, principal, balance in zip(*table.columns.values(), strict=True):
            owed += principal
            assert (payment, balance) == (interest + principal, owed)
            assert interest.as_tuple().exponent == -2
        assert owed == 0


def test_working_days_agree_with_counting_them_one_by_one():
    chance = random.Random(2)
    for _ in range(500):
        start = date(2024, 1, 1) + timedelta(chance.randrange(14))
        holidays = {start + timedelta(chance.randint(-15, 15)) for _ in range(8)}
        days, step = chance.randint(1, 20), chance.choice([-1, 1])
        walk = (start + timedelta(step * n) for n in range(1, 60))
        open_days = [day for day in walk if day.weekday() < 5 and day not in holidays]
        assert workdays.later(start, step * days, holidays) == open_days[days - 1]
        assert workdays.count(*sorted([open_days[0], open_days[days - 1]]), holidays) == days
