import pytest

from benchmarks.calculator import rows, verdict
from llmcalc.calc import CalcError, Calculator


def test_cases_from_other_calculators(shared):
    outcomes = {case["expr"]: verdict(case) for case in rows(shared / "data" / "calculator.jsonl")}
    assert outcomes
    assert {text: outcome for text, outcome in outcomes.items() if outcome[0] != "right"} == {}


def test_faults_reported_in_similar_tools(shared):
    faults = rows(shared / "data" / "reported-faults.jsonl")
    cases = [fault for fault in faults if fault["area"] == "calculator"]
    assert cases
    for case in cases:
        if case["expected"].startswith("error"):
            with pytest.raises(CalcError, match="unknown name"):
                Calculator().evaluate(case["input"])
        else:
            assert Calculator().evaluate(case["input"]).text == case["expected"]
