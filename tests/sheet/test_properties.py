from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from llmcalc.calc import Calculator
from llmcalc.chat.sheets import open_sheet, set_inputs
from tests.sheet.support import chat_of, saved, values

INPUTS = ("a", "b", "rate")
NUMBERS = st.sampled_from(["0", "3", "-2", "0.25", "1,200", "1/3"])
FORMS = [
    "{} + {}",
    "{} * 3 - {}",
    "round({} / 7, 2) + {}",
    "max({}, {})",
    "if(a > 1, {}, {})",
    "sum([{} * i for i in [1, 2]]) - {}",
]
quick = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])


@st.composite
def workings(draw):
    """Steps that read inputs, variables, `ans` and numbered results, and reuse names."""
    names, lines = [*INPUTS, "ans"], []
    for number in range(len(INPUTS) + 1, len(INPUTS) + draw(st.integers(2, 9))):
        text = draw(st.sampled_from(FORMS)).format(*(draw(st.sampled_from(names)) for _ in "12"))
        variable = draw(st.sampled_from(["", "x", "y", "step1", "m"]))
        lines.append(f"{variable} = {text}" if variable else text)
        names += filter(None, (variable, f"r{number}"))
    return lines


INPUT_VALUES = st.fixed_dictionaries(dict.fromkeys(INPUTS, NUMBERS))
CHANGES = st.lists(st.tuples(st.sampled_from(INPUTS), NUMBERS), max_size=3)


def assignments(inputs):
    return [f"{name} = {value}" for name, value in inputs.items()]


@quick
@given(INPUT_VALUES, workings(), CHANGES)
def test_after_set_every_value_is_that_of_a_fresh_run(inputs, steps, changes):
    with chat_of(*assignments(inputs), *steps) as chat:
        for name, value in changes:
            set_inputs(chat, f"{name} = {value}")
        fresh = Calculator()
        for line in (*assignments(inputs | dict(changes)), *steps):
            result = fresh.evaluate(line)
            now = chat.workspace.calculator.result(chat.graph.current(result.name))
            assert now.value == result.value, line
        assert values(chat) == fresh.variables()


@quick
@given(INPUT_VALUES, workings(), CHANGES)
def test_saving_opening_and_saving_again_gives_the_same_file(inputs, steps, changes):
    with chat_of(*assignments(inputs), *steps) as chat, chat_of() as other:
        for name, value in changes:
            set_inputs(chat, f"{name} = {value}")
        text = saved(chat)
        open_sheet(other, Path("a.calc"))
        assert (saved(other), "WARNING" in text) == (text, False)
        assert values(other).items() >= values(chat).items()
