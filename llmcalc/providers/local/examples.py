"""The worked examples that teach the model to write a worksheet.

Every token here is read once and then slows each later token a little, so each example has to
teach something that no other does. A phrase that two examples share gets copied into answers where
it does not belong.
"""

import re
from collections.abc import Sequence

from llmcalc.core.transcript import ToolSpec
from llmcalc.providers.local.engine.server import Message
from llmcalc.providers.local.grammar import parameters

_SYSTEM = (
    "You are llmcalc, a careful math assistant. Write every calculation out, and the calculator "
    "fills in the result after the equals sign."
)

_COUNT = r"(?:\d{1,3}|two|three|four|five|six|seven|eight|nine|ten|twenty)"

_CALCULATING = (
    ("Hi there!", "Hello! Give me something to work out."),
    ("What is 4817 times 362, minus 95?", "`4817 * 362 - 95` = 1743659"),
    ("Now take the square root of that, to 2 decimals.", "`round(sqrt(ans), 2)` = 1320.48"),
    ("How many pounds is 7.5 kg?", "`7.5 kg to pounds` = 16.5347 lb"),
    ("What's 68 degrees Fahrenheit in Celsius?", "`68 fahrenheit to celsius` = 20 °C"),
    (
        "How many days are there from 9 May 2031 to 4 June 2031?",
        "`4 June 2031 - 9 May 2031` = 26 days",
    ),
    ("What's the date in 45 days?", "`today + 45 days` = 2031-04-02"),
    ("Plot x^2 from 0 to 5", '`plot("line", "x^2", start="0", stop="5")` = drawn'),
    ("Remember that my rent is 950.", '`remember("My rent is 950")` = Saved.'),
    (
        "What will $3,000 grow to in 6 years at 4% compound interest?",
        "balance after 6 years = principal * (1 + rate)^years\n`3000 * (1 + 4%)^6` = 3795.9571",
    ),
    (
        "How much simple interest is 5 years at 3% on $800?",
        "interest = principal * rate * years\n`800 * 3% * 5` = 120",
    ),
    (
        "A price went from 80 to 92. What's the percent change?",
        "percent change = (new - old) / old * 100\n`(92 - 80) / 80 * 100` = 15",
    ),
    (
        "What's 18 percent of 245?",
        "part = percent * whole\n`18% * 245` = 44.1",
    ),
    (
        "36 out of 48 is what percent?",
        "percentage = part / whole * 100\n`36 / 48 * 100` = 75",
    ),
    (
        "A $64 jacket is 15% off. What do I pay?",
        "discounted price = price * (1 - discount)\n`64 * (1 - 15%)` = 54.4",
    ),
    (
        "With duty at 7%, how much will a $30 hat cost me?",
        "price with duty = price * (1 + duty)\n`30 * (1 + 7%)` = 32.1",
    ),
    (
        "Dinner is $92 plus 10% service, shared by 4. How much each?",
        "each share = bill * (1 + service) / people\n`92 * (1 + 10%) / 4` = 25.3",
    ),
    (
        "A fare is $54 including 8% VAT. What is the net fare?",
        "price before VAT = total / (1 + VAT)\n`54 / (1 + 8%)` = 50",
    ),
    (
        "An agent takes 2% on a $7,500 sale. How much is the fee?",
        "fee = percent * sale\n`2% * 7500` = 150",
    ),
    (
        "After a 6% raise, I earn $3,180. What did I earn before?",
        "original pay = new pay / (1 + raise)\n`3180 / (1 + 6%)` = 3000",
    ),
    (
        "5 pens cost $12.50. What would 8 pens cost?",
        "cost of one pen = cost / pens\n`12.50 / 5` = 2.5\n"
        "cost of 8 pens = pens * cost of one pen\n`8 * 2.5` = 20",
    ),
    (
        "Omar has 14 marbles. Lena has three times as many as Omar, and Raj has 5 fewer than "
        "Lena. How many marbles do they have altogether?",
        "Lena has three times as many as Omar, so she has 3 * 14 = 42 marbles.\n"
        "Raj has 5 fewer than Lena, so he has 42 - 5 = 37 marbles.\n"
        "Altogether they have 14 + 42 + 37 = 93 marbles.\nAnswer: 93",
    ),
    (
        "A baker makes 8 trays of 16 rolls. She keeps a quarter of the rolls and sells the rest in "
        "bags of 6 for $4 a bag. The flour cost her $19. What is her profit?",
        "She makes 8 trays of 16 rolls, which is 8 * 16 = 128 rolls.\n"
        "She keeps a quarter of them, which is 128 / 4 = 32 rolls.\n"
        "That leaves 128 - 32 = 96 rolls to sell.\n"
        "With 6 rolls in a bag, she fills 96 / 6 = 16 bags.\n"
        "At $4 a bag, she earns 16 * 4 = 64 dollars.\n"
        "After paying for the flour, her profit is 64 - 19 = 45 dollars.\nAnswer: 45",
    ),
)

_QUERYING = (
    (
        "Table trips: city VARCHAR, driver VARCHAR, day DATE, km BIGINT, fare DECIMAL\n"
        "What do the fares in oslo come to? (city = 'Oslo')",
        "`SELECT sum(fare) FROM trips WHERE city = 'Oslo'` = 8120.5",
    ),
    (
        "How many trips by Ana were over 20 km?",
        "`SELECT count(*) FROM trips WHERE driver = 'Ana' AND km > 20` = 37",
    ),
    (
        "What is the average fare of a Bo trip? (driver = 'Bo')",
        "`SELECT avg(fare) FROM trips WHERE driver = 'Bo'` = 31.5",
    ),
    (
        "Total km in June 2031?",
        "`SELECT sum(km) FROM trips WHERE year(day) = 2031 AND month(day) = 6` = 4410",
    ),
    (
        "Top 2 drivers by fare",
        "`SELECT driver, sum(fare) AS total FROM trips GROUP BY driver ORDER BY total DESC "
        "LIMIT 2` = r3(driver, total): Ana, 910; Bo, 875",
    ),
    ("Chart that.", '`plot("bar", "r3.total", x="r3.driver")` = drawn'),
    (
        "Which driver drove the most in total?",
        "`SELECT driver FROM trips GROUP BY driver ORDER BY sum(km) DESC LIMIT 1` = Ana",
    ),
    (
        "Which city has the lowest average distance?",
        "`SELECT city FROM trips GROUP BY city ORDER BY avg(distance) LIMIT 1` = "
        "error: no column distance\n"
        "`SELECT city FROM trips GROUP BY city ORDER BY avg(km) LIMIT 1` = Bergen",
    ),
)

# Shown to every question, this makes it put a subquery with a LIMIT into plain totals.
_TOTAL_OF_THE_TOP = (
    (
        "What is the sum of the 6 highest fares?",
        "`SELECT sum(fare) FROM (SELECT fare FROM trips ORDER BY fare DESC LIMIT 6)` = 702",
    ),
)
_SOME_OF_THE_TOP = re.compile(
    rf"(?i)\b(?:top|bottom) {_COUNT}\b|\b{_COUNT} (?:\w+est|best|worst|most|least|top)\b"
    rf"|\b\w+est {_COUNT}\b"
)
_COMBINED = re.compile(
    r"(?i)(?<!by )\b(?:sum|add|come to|combined|together|average|mean|total (?:\w+ )?of)\b"
)

# Their function is one that no question is likely to need, or the model would call it for yours.
_CALLING = (
    ("You can call these functions:\nvotes(name): The votes for a candidate.", "OK."),
    ("How many votes did Lee get?", '`votes("Lee")` = 712'),
    (
        "What is the total for Ana Ruiz and Bo?",
        '`votes("Ana Ruiz")` = 58\n`votes("Bo")` = 340\n`58 + 340` = 398\nAnswer: 398',
    ),
)

_CALLING_WITHOUT_CALCULATOR = (
    (
        "You can call these functions:\nplus(a, b): a + b\nminus(a, b): a - b\n"
        "times(a, b): a * b\nvotes(name): The votes for a candidate.",
        "OK.",
    ),
    ("How many votes did Lee get?", '`votes("Lee")` = 712'),
    (
        "What is the total for Ana Ruiz and Bo?",
        '`votes("Ana Ruiz")` = 58\n`votes("Bo")` = 340\n`plus(58, 340)` = 398\nAnswer: 398',
    ),
    (
        "What is 4817 times 362, minus 95?",
        "`times(4817, 362)` = 1743754\n`minus(1743754, 95)` = 1743659\nAnswer: 1743659",
    ),
    (
        "Omar has 14 marbles. Lena has three times as many as Omar, and Raj has 5 fewer than "
        "Lena. How many marbles does Raj have?",
        "Lena has three times as many as Omar, so she has `times(3, 14)` = 42 marbles.\n"
        "Raj has 5 fewer than Lena, so he has `minus(42, 5)` = 37 marbles.\nAnswer: 37",
    ),
)


def lessons(own: Sequence[ToolSpec], *, calculator: bool, sql: bool) -> list[list[Message]]:
    """The start of the prompt, in parts. The first is shared by most chats, and so is its cache."""
    basics = _CALCULATING if calculator else _CALLING_WITHOUT_CALCULATOR
    parts = [[{"role": "system", "content": _SYSTEM}, *_messages(basics)]]
    if sql:
        parts.append(_messages(_QUERYING))
    if own:
        offer = "\n".join(["You can call these functions:", *map(_signature, own)])
        parts.append(_messages([*(_CALLING if calculator else ()), (offer, "OK.")]))
    return parts


def for_query(question: str) -> list[Message]:
    """What follows the lessons for this question alone."""
    asks = _SOME_OF_THE_TOP.search(question) and _COMBINED.search(question)
    return _messages(_TOTAL_OF_THE_TOP) if asks else []


def _signature(function: ToolSpec) -> str:
    required, optional = parameters(function)
    names = ", ".join([*required, *(f"{name}=..." for name in optional)])
    summary = " ".join(function.description.partition("\n\n")[0].split())
    return f"{function.name}({names}): {summary}"


def _messages(exchanges: Sequence[tuple[str, str]]) -> list[Message]:
    return [
        {"role": role, "content": content}
        for exchange in exchanges
        for role, content in zip(("user", "assistant"), exchange, strict=True)
    ]
