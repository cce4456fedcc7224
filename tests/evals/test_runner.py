from fractions import Fraction
from threading import Barrier

import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ContextFullError, ProviderError, UsageError
from llmcalc.core.transcript import Reply
from llmcalc.evals.cases import EvalCase
from llmcalc.evals.modes import Mode
from llmcalc.evals.results import ResultFile
from llmcalc.evals.runner import plan, run
from llmcalc.evals.scores import scores, wilson_interval
from llmcalc.evals.suites import generate
from llmcalc.providers import open_provider
from llmcalc.providers.base import Policy
from tests.support.scripted import Scripted, calculate, call, calls
from tests.support.server import Server

PRODUCT = EvalCase("sums", "sums-1", "16 * 19", Fraction(304))


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(provider, mode=Mode.TRACED, cases=(PRODUCT,), repeat=1, **settings):
        file = ResultFile(tmp_path / "results.jsonl")
        attempts = plan([provider], [mode], cases, repeat)
        return list(run(attempts, Settings(**settings), file, lambda event: None))

    return evaluate


def tools_offered(provider):
    return [tool.name for tool in provider.requests[0][2]]


def test_no_tools_has_none_and_no_direct_answer(evaluate):
    provider = Scripted("Answer: 304")
    [result] = evaluate(provider, Mode.NO_TOOLS)
    assert (result.outcome, result.requests, tools_offered(provider)) == ("right", 1, [])


def test_four_function_has_one_operation_a_call(evaluate):
    steps = [calls(call("divide", a=1, b=0)), calls(call("multiply", a=16, b="19"))]
    provider = Scripted(*steps, "Answer: 304")
    [result] = evaluate(provider, Mode.FOUR_FUNCTION)
    assert tools_offered(provider) == ["add", "subtract", "multiply", "divide"]
    assert [step["result"] for step in result.steps] == ["division by zero", "r1 = 304"]
    assert (result.outcome, result.malformed_calls) == ("right", 1)


def test_a_miscopy_is_corrected_only_with_tracing_on(evaluate):
    [off] = evaluate(Scripted(calculate("16*19"), "Answer: 360"), Mode.TOOLS)
    [on] = evaluate(Scripted(calculate("16*19"), "Answer: 360", "Answer: 304"))
    assert (off.outcome, off.miscopied, off.status) == ("wrong", True, "ok")
    assert (on.outcome, on.miscopied, on.requests) == ("right", False, 3)


def test_a_wrong_answer_from_an_extra_step_is_not_counted_as_a_miscopy(evaluate):
    provider = Scripted(calculate("286 + 18"), calculate("r1 - 286"), "Answer: 18")
    [result] = evaluate(provider, Mode.TOOLS)
    assert (result.outcome, result.miscopied) == ("wrong", False)


def test_the_summary_counts_each_kind_of_failure_apart(evaluate):
    provider = Scripted(
        *(calculate("16*19"), "Answer: 304"),
        *(calculate("16+19"), "Answer: 35"),  # a wrong formula
        *("Answer: 304", "Answer: 304"),  # right, from its head
        ProviderError("the server is down"),
        Reply("Answer: 304", stop="length"),
        Reply(stop="refusal"),
    )
    [score] = scores(evaluate(provider, repeat=6))
    assert (score.right, score.graded, score.errors, score.questions) == (2, 5, 1, 1)
    assert (score.wrong_but_traced, score.right_but_flagged, score.miscopies) == (1, 1, 0)
    assert score.cost_usd is None


def test_a_lookup_is_reached_through_its_tool(evaluate, tmp_path):
    [case] = generate("lookup", 1, 1, tmp_path)
    item = case.question.split()[4]
    provider = Scripted(calls(call("lookup", item=item)), f"Answer: {case.expected}")
    [result] = evaluate(provider, cases=[case])
    assert (result.outcome, result.status) == ("right", "ok")


def test_a_table_is_queried(evaluate, tmp_path):
    case = generate("tables-100", 1, 10, tmp_path)[-1]
    query = calls(call("query", sql="SELECT sum(amount) FROM orders"))
    [result] = evaluate(Scripted(query, f"Answer: {case.expected}"), cases=[case])
    assert (result.outcome, result.status) == ("right", "ok")


def test_without_sql_rows_go_in_the_prompt_where_they_fit(evaluate, tmp_path):
    cases = generate("tables-100", 1, 2, tmp_path) + generate("tables-1000", 1, 1, tmp_path)
    provider = Scripted("Answer: 1", ContextFullError("too long"))
    results = evaluate(provider, Mode.NO_TOOLS, cases, context_tokens=8000)
    assert [result.outcome for result in results] == ["wrong", "skipped", "skipped"]
    assert cases[0].table.read_text() in provider.requests[0][1][-1].text


def test_a_run_resumes_after_an_interrupt_an_error_and_a_torn_line(evaluate, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        evaluate(Scripted("304", ProviderError("down"), KeyboardInterrupt()), Mode.TOOLS, repeat=3)
    with (tmp_path / "results.jsonl").open("a") as file:
        file.write('{"version": 1, "mod')
    assert [r.repeat for r in evaluate(Scripted("304", "304"), Mode.TOOLS, repeat=3)] == [2, 3]
    assert evaluate(Scripted(), Mode.TOOLS, repeat=3) == []


def test_a_model_that_keeps_failing_is_given_up(evaluate):
    assert len(evaluate(Scripted(*[ProviderError("no key")] * 9), repeat=9)) == 3


@pytest.mark.parametrize("content", ["notes", '{"question": "q"}\n', '{"version": 2}\n'])
def test_another_file_is_never_overwritten(tmp_path, content):
    (tmp_path / "mine").write_text(content)
    with pytest.raises(UsageError, match="not a results file"):
        ResultFile(tmp_path / "mine")
    assert (tmp_path / "mine").read_text() == content


def test_wilson_interval():
    assert wilson_interval(0.8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert wilson_interval(1, 40) == pytest.approx((0.9124, 1), abs=1e-4)


def test_ticks_are_counted_and_so_are_the_wrong_ones_among_them(evaluate):
    script = [
        calculate("16*19"),
        "Answer: 304",
        calculate("16+19"),
        "Answer: 35",
        *["It is 9."] * 2,
    ]
    [score] = scores(evaluate(Scripted(*script), repeat=3))
    assert (score.graded, score.ticked, score.wrong_but_ticked) == (3, 2, 1)


def test_questions_can_be_asked_at_once(tmp_path):
    together = Barrier(3, timeout=20)

    def answer(request):
        together.wait()
        return "Answer: 304"

    with Server(then=answer) as server:
        settings = Settings(**server.options("compatible"))
        attempts = plan([open_provider(settings, print)], [Mode.NO_TOOLS], [PRODUCT], 6)
        results = list(run(attempts, settings, ResultFile(tmp_path / "out.jsonl"), print, jobs=3))
    assert sorted((r.repeat, r.outcome) for r in results) == [(n, "right") for n in range(1, 7)]


def test_a_model_that_works_twice_by_default_does_so_here(evaluate):
    provider = Scripted(*[calculate("16 * 19"), "Answer: 304"] * 2)
    provider.policy = Policy(verifies=True, concurrent=True)
    case = EvalCase("sums", "sums-1", "16 boxes hold 19 each. How many in all?", Fraction(304))
    [result] = evaluate(provider, cases=[case])
    assert (result.verified, result.requests) == (True, 4)
