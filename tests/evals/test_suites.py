import re
from fractions import Fraction

import duckdb
import pytest

from llmcalc.core.errors import UsageError
from llmcalc.evals import wordings, wordings_heldout
from llmcalc.evals.suites import generate


@pytest.mark.parametrize("suite", ["arithmetic", "everyday", "lookup", "compose", "tables-100"])
def test_a_seed_fixes_the_questions(suite, tmp_path):
    def prints(seed, count):
        return [case.fingerprint for case in generate(suite, seed, count, tmp_path)]

    assert prints(1, 16)[:4] == prints(1, 4) != prints(2, 4)


def test_bracketed_arithmetic_has_the_right_answer(tmp_path):
    from llmcalc.calc import Calculator

    cases = [case for case in generate("arithmetic", 3, 16, tmp_path) if "(" in case.question]
    for case in cases:
        assert (
            Calculator().evaluate(re.search(r"[\d(].*[\d)]", case.question)[0]).value
            == case.expected
        )
    assert len(cases) == 6


def test_the_two_everyday_suites_word_the_same_questions_differently():
    assert wordings.WORDINGS.keys() == wordings_heldout.WORDINGS.keys()
    for kind, first in wordings.WORDINGS.items():
        second = wordings_heldout.WORDINGS[kind]
        assert not set(first) & set(second)
        assert len({frozenset(re.findall(r"\{(\w+)", text)) for text in (*first, *second)}) == 1


def test_looked_up_values_are_new_each_time_and_not_in_the_question(tmp_path):
    cases = generate("compose", 1, 10, tmp_path)
    assert len({case.tools[0]("kettle") for case in cases}) == 10
    for case in cases:
        items = re.findall(r"(?:of|and) (?!the)(\w+)", case.question)
        assert sum(map(case.tools[0], items)) == case.answer
        assert not re.search(r"\d", case.question)


def test_table_answers_agree_with_sql(tmp_path):
    cases = generate("tables-1000", 1, 10, tmp_path)
    orders = duckdb.read_csv(str(cases[0].table), dtype={"amount": "DECIMAL(18,2)"})
    assert orders.count("*").fetchall() == [(1000,)]
    region = re.search(r"the (\w+) region", cases[0].question)[1]
    [(total,)] = orders.filter(f"region = '{region}'").sum("amount").fetchall()
    assert cases[0].answer == Fraction(total)
    best = orders.aggregate("product, sum(amount) AS total").order("total DESC").fetchall()[0]
    assert cases[4].answer == best[0]


def test_an_unknown_suite_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Did you mean lookup"):
        generate("lokup", 1, 1, tmp_path)
