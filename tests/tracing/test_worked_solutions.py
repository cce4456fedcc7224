"""Worked solutions to word problems pass, and fail once a digit of the final figure changes."""

import pytest

# The question, the calculations, the solution with {} for its final figure, and that figure.
SOLUTIONS = [
    (
        "A van carries 14 crates of 36 jars, and 27 jars break. How many are left?",
        ["14*36", "504-27"],
        "It carries 14 * 36 = 504 jars.\nThat leaves 504 - 27 = {} jars.",
        "477",
    ),
    (
        "A boat costs $18,400 and is sold at 35% more. What is the price?",
        ["18400*0.35", "18400+6440"],
        "The markup is $6,440, so the boat sells for ${}.",
        "24,840",
    ),
    (
        "Lunch costs $58.60, split among 4 people. What does each pay?",
        ["58.60/4"],
        "Each of the 4 pays **${}**.",
        "14.65",
    ),
    (
        "Of 640 seeds, 408 sprout. What percentage is that?",
        ["408/640*100"],
        "408 of the 640 sprout, which is {}%.",
        "63.75",
    ),
    (
        "A pump moves 1000 litres in 7 minutes. How much is that a minute?",
        ["1000/7"],
        "It moves about {} litres a minute.",
        "142.86",
    ),
]
each_solution = pytest.mark.parametrize(
    ("question", "steps", "solution", "figure"), SOLUTIONS, ids=[case[-1] for case in SOLUTIONS]
)


@each_solution
def test_a_right_solution_passes(talk, question, steps, solution, figure):
    talk(question, *steps)
    assert talk.untraced(solution.format(figure)) == []
    assert figure in talk.last(solution.format(figure)).text


@each_solution
def test_a_changed_digit_is_always_flagged(talk, question, steps, solution, figure):
    talk(question, *steps)
    miscopies = [
        figure[:at] + digit + figure[at + 1 :]
        for at, right in enumerate(figure)
        for digit in "123456789"
        if right.isdigit() and digit != right
    ]
    assert len(miscopies) >= 24
    for wrong in miscopies:
        last = talk.last(solution.format(wrong))
        assert (wrong in last.text, last.verdict) == (True, "untraced"), wrong
