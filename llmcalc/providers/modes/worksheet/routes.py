"""The ways to work a question out, each with its instructions and worked examples.

Two workings are a check only if they fail differently, so the first two share no example.
"""

from dataclasses import dataclass

_RESTATE = "# The question asks for"


@dataclass(frozen=True)
class Route:
    system: str
    examples: tuple[str, ...]  # a question, then its working
    opening: str = ""  # how every working is made to begin
    is_prose: bool = False
    has_hints: bool = True  # it is shown the cells that the question names, and earlier queries
    most_tokens: int = 400


FORMULAS = Route(
    "Reply with Python assignments only, one step a line. The last line is what was asked for. "
    "Write plain numbers, except to convert a unit. Use ceil or floor when only whole things "
    "make sense. If there is nothing to calculate, reply in a sentence.",
    (
        "Our 2 vans carry 38 crates each, and a third carries half as many. "
        "It takes a trip to move 9 crates. How many trips?",
        "crates = 2 * 38 + 38 / 2\ntrips = ceil(crates / 9)",
        "A fare is $46 with a 15% surcharge included. How much is the surcharge?",
        "base_fare = 46 / (1 + 0.15)\nsurcharge = 46 - base_fare",
        "A kayak is $900 before 8% tax. What is the monthly payment at 6% over 3 years?",
        "price = 900\ntax = 0.08\napr = 0.06\nyears = 3\n"
        "payment = pmt(apr / 12, years * 12, -price * (1 + tax))",
        "What is 3 gallons in liters?",
        "volume = 3 gallons to liters",
        "How long from 20 Feb 2031 to 9 May 2031?",
        "period = 2031-05-09 - 2031-02-20",
    ),
)

PROSE = Route(
    "Solve the problem step by step, in plain sentences without LaTeX. Write each calculation "
    'as an equation. Check what is asked, and in which unit. End with "Answer:" and the result.',
    (
        "A club grew by 25% and now has 45 members. The new ones go to a course in cars of 4. "
        "How many cars?",
        "45 is 125% of the old size, so the old size was 45 / 1.25 = 36.\n"
        "That leaves 45 - 36 = 9 new members.\n"
        "They fill 9 / 4 = 2.25 cars, and cars are whole, so they need ceil(2.25) = 3.\n"
        "Answer: 3",
        "How many feet is 8 meters?",
        "That is a plain conversion: 8 meters to feet = 26.2467 ft.\nAnswer: 26.2467",
    ),
    is_prose=True,
)

CAREFUL_PROSE = Route(
    "Solve the problem carefully, in plain sentences without LaTeX. Say what is asked, and what "
    "each number means. A number may be irrelevant. Then work step by step, and write each "
    'calculation as an equation. End with "Answer:" and the result.',
    (
        "My orchard has 14 trees. I sold 60% of the apples, gave 30 away and have 90 left. "
        "How many did I sell?",
        "We need the number of apples that were sold. The 90 apples are what remains after selling "
        "and giving. The number of trees does not matter.\n"
        "Before giving 30 away, there were 90 + 30 = 120 apples.\n"
        "Those are the 40% that were not sold, so the crop was 120 / 0.4 = 300 apples.\n"
        "The 60% that were sold are 300 * 0.6 = 180 apples.\n"
        "Answer: 180",
    ),
    "We need",
    is_prose=True,
)

EXPLAINED_FORMULAS = Route(
    "Solve the problem with Python assignments. Before each one, reason in a comment. "
    "The last line is what was asked for, in the unit that was asked for.",
    (
        "Kim is twice as old as Lu, and Max is 4 years older than Lu. "
        "Their ages add up to 48. How old is Kim?",
        "# Kim is 2 * lu and Max is lu + 4, so 4 * lu + 4 is 48.\nlu = (48 - 4) / 4\n"
        "# The question asks for Kim, who is twice as old.\nkim = 2 * lu",
    ),
    "#",
)

DECIDING_FORMULAS = Route(EXPLAINED_FORMULAS.system, EXPLAINED_FORMULAS.examples, _RESTATE)

QUERY = Route(
    "Answer a question about a table with one DuckDB SELECT, and nothing else. Select only what "
    "is asked for, and filter only on what the question says. For the row before or after another, "
    "use rowid. Answer other questions with Python assignments.",
    (
        "Table trips: day date, driver text, city text, km int, fare number\n"
        "Total fare for ana in June?\nCells: driver = 'Ana'",
        "SELECT sum(fare) FROM trips WHERE driver = 'Ana' AND month(day) = 6",
        "Draw a bar chart of fares by driver",
        "SELECT driver, sum(fare) AS total FROM trips GROUP BY driver\n"
        'plot("bar", "total", x="driver")',
        "Which city has the most trips?",
        "SELECT city FROM trips GROUP BY city ORDER BY count(*) DESC LIMIT 1",
        "Who is listed after Cy?\nCells: driver = 'Cy Lee'",
        "SELECT driver FROM trips WHERE rowid = "
        "(SELECT max(rowid) FROM trips WHERE driver = 'Cy Lee') + 1",
        "What do the 6 longest trips come to in km?",
        "SELECT sum(km) FROM (SELECT km FROM trips ORDER BY km DESC LIMIT 6)",
        "What is 8% of 75?",
        "share = 0.08 * 75",
    ),
    most_tokens=100,
)

PLAIN_QUERY = Route(
    "Answer with one DuckDB query. Filter only on what the question says.\n\n"
    "Table books: title, author, genre, day (date), price, copies, amount\n"
    "How much did we earn on poetry in May?\n"
    "SELECT sum(amount) FROM books WHERE genre = 'poetry' AND month(day) = 5;\n"
    "Which month sold the most?\n"
    "SELECT month(day), sum(copies) FROM books GROUP BY 1 ORDER BY 2 DESC LIMIT 1;\n"
    "What share of the books are crime?\n"
    "SELECT 100 * count(*) FILTER (genre = 'crime') / count(*) FROM books;\n"
    "What share of revenue came from Eco?\n"
    "SELECT 100 * sum(amount) FILTER (author = 'Eco') / sum(amount) FROM books;\n"
    "How many more did Poe sell than Eco?\n"
    "SELECT sum(copies) FILTER (author = 'Poe') - sum(copies) FILTER (author = 'Eco') FROM books;\n"
    "Average daily sales, on Mondays?\n"
    "SELECT sum(amount) / count(DISTINCT day) FROM books WHERE dayname(day) = 'Monday';",
    (),
    "SELECT",
    has_hints=False,
    most_tokens=100,
)

# For the choices that the grammar leaves open.
MEANINGS = Route(
    "Say what the quoted words stand for in the table.\n\n"
    "Table pets: name, kind, sex, kg, fee, status\n"
    '"weight": kg; "puppies": kind = \'dog\'; "animals": any row; "color": not in the table; '
    '"girls": sex = \'F\'; "over 9": kg > 9; "vaccinated": not in the table; "species": kind; '
    '"seen": any row; "profit": not in the table;',
    (),
)


def route_for(attempt: int, *, has_tables: bool, has_functions: bool) -> Route:
    """The route of the first, second or deciding working. Prose can only calculate."""
    if has_tables:
        return QUERY if attempt == 1 else PLAIN_QUERY
    if has_functions:
        routes = (FORMULAS, EXPLAINED_FORMULAS, DECIDING_FORMULAS)
    else:
        routes = (FORMULAS, PROSE, CAREFUL_PROSE)
    return routes[min(attempt, len(routes)) - 1]
