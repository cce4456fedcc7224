from decimal import Decimal

import pytest

from llmcalc import Note, ProviderError, Reply, Settings, Step, ToolCall, Usage, events
from llmcalc.chat.conversation import Conversation
from llmcalc.core.errors import ContextFullError
from tests.support.scripted import Scripted, calculate, call, calls


def chat_with(*script, on_event=None, tools=(), **settings):
    settings = Settings(save=False, **settings)
    return Conversation(Scripted(*script), settings=settings, on_event=on_event, tools=tools)


def results(answer):
    return [result for step in answer.steps for result in step.results]


def test_a_result_goes_back_to_the_model_and_its_answer_is_traced():
    chat = chat_with(calculate("16*19"), "16 × 19 = 304")
    answer = chat.ask("what is 16 times 19?").to_dict()
    assert (answer["answer"], answer["status"]) == ("16 × 19 = 304", "ok")
    assert answer["steps"] == [
        {
            "tool": "calculate",
            "arguments": {"expressions": ["16*19"]},
            "result": "r1 = 304",
            "is_error": False,
        }
    ]
    assert answer["figures"][-1] == {"text": "304", "verdict": "traced", "source": "r1"}
    assert answer["usage"]["requests"] == 2
    assert chat.provider.requests[1][1][-1].results[0].text == "r1 = 304"


def test_several_calls_run_in_order_and_each_is_reported_as_it_starts_and_ends():
    seen = []
    first, second = call("calculate", expressions=["x = 6*7"]), call("calculate", expressions="x+1")
    chat = chat_with(calls(first, second, text="Working."), "43", on_event=seen.append)
    answer = chat.ask("one more than 6 times 7")
    assert [result.text for result in results(answer)] == ["r1 = x = 42", "r2 = 43"]
    kinds = "Requested Drafted Replied CallStarted CallFinished CallStarted CallFinished Requested"
    assert [type(event).__name__ for event in seen[:8]] == kinds.split()


@pytest.mark.parametrize(
    ("bad", "hint"),
    [
        (ToolCall("a", "calculate", '{"expressions": ["1+'), "JSON"),
        (call("calculate", expressions=[{"a": 1}]), "expressions"),
        (call("calculate", expression="3+4"), "expressions"),
        (call("calculate", expressions=[]), "expressions"),
        (call("python", code="3+4"), "no tool 'python'. The tools: calculate"),
        (call("calculate", expressions=["1/0"]), "division by zero"),
        (call("calculate", expressions=["age**0.5"]), "age"),
    ],
)
def test_a_bad_call_is_an_error_result_and_the_model_tries_again(bad, hint):
    answer = chat_with(calls(bad), calculate("3+4"), "7").ask("add 3 and 4")
    failed, worked = results(answer)
    assert failed.is_error
    assert hint in failed.text
    assert (worked.text, answer.status) == ("r1 = 7", "ok")


def test_the_other_lines_of_a_batch_run_when_one_fails():
    answer = chat_with(calculate("3*4", "3/0", "r1*3"), "36").ask("3 times 4, times 3")
    assert [value.number for value in results(answer)[0].values] == ["12", "36"]
    assert answer.status == "ok"


def test_a_model_that_loops_stops_at_the_step_limit():
    answer = chat_with(*[calculate("3+3")] * 9, max_steps=3).ask("add 3 and 3")
    assert (answer.status, answer.usage.requests, len(results(answer))) == ("incomplete", 3, 3)
    assert "rephrasing" in answer.error


def test_a_cut_reply_is_incomplete_and_a_cut_call_never_runs():
    cut = Reply("It is 60,03", (call("calculate", expressions=["x = 1"]),), stop="length")
    chat = chat_with(cut)
    answer = chat.ask("what is 6574 times 9132?")
    assert (answer.text, answer.status, results(answer)) == ("It is 60,03", "incomplete", [])
    assert "x" not in chat.workspace.calculator.variables()


def test_a_miscopied_figure_gets_one_retry_that_names_it():
    chat = chat_with(calculate("16*19"), "It is 360.", "It is 304.")
    assert chat.ask("16 times 19?").text == "It is 304."
    (note,) = [e for e in chat.entries if isinstance(e, Note) and e.topic == "correction"]
    assert "360" in note.text


def test_a_figure_that_survives_the_retry_is_kept_and_marked_untraced():
    answer = chat_with(calculate("16*19"), "It is 360.", "It is 360.").ask("16 times 19?")
    assert (answer.text, answer.status, answer.usage.requests) == ("It is 360.", "untraced", 3)


def test_with_no_step_left_for_a_retry_the_answer_is_still_marked():
    assert chat_with("It is 360.", max_steps=1).ask("16 times 19?").status == "untraced"


def test_an_empty_reply_is_asked_for_again_once():
    assert chat_with("", "Hello.").ask("hi").text == "Hello."
    assert chat_with("", " ").ask("hi").status == "error"


def test_a_paused_reply_goes_on():
    assert chat_with(Reply("Nothing ", stop="pause"), "found.").ask("look").text == "Nothing found."


def test_a_refusal_is_not_an_answer():
    answer = chat_with(Reply("No.", stop="refusal")).ask("hi")
    assert (answer.status, answer.text) == ("error", "")


def test_a_failed_request_does_not_end_the_chat():
    chat = chat_with(ProviderError("The server is down."), "Hello.")
    assert chat.ask("hi").to_dict()["error"] == "The server is down."
    assert chat.ask("hi again").status == "ok"


def test_an_interrupt_leaves_no_call_without_a_result():
    def slow() -> int:
        """Wait."""
        raise KeyboardInterrupt

    batch = calls(call("calculate", expressions=["2*21"]), call("slow"), call("slow"))
    chat = chat_with(batch, "42", tools=[slow])
    with pytest.raises(KeyboardInterrupt):
        chat.ask("double 21")
    assert [result.is_error for result in chat.entries[-2].results] == [False, True, True]
    assert "stopped that request" in chat.entries[-1].text
    assert chat.ask("what was it?").status == "ok"


def test_the_spending_cap_stops_the_loop_and_later_questions():
    costly = Reply("", calculate("1+1").calls, "tool_calls", Usage(1, cost_usd=Decimal("0.006")))
    chat = chat_with(*[costly] * 5, spending_cap_usd=0.01)
    answer = chat.ask("go on")
    assert (answer.status, answer.usage.cost_usd) == ("incomplete", Decimal("0.012"))
    assert chat.ask("go on").usage.requests == 0
    assert chat.ask("6*7").text == "42"


def test_a_spending_cap_with_unknown_prices_gives_a_notice():
    seen = []
    chat_with("Hello.", on_event=seen.append, spending_cap_usd=1).ask("hi")
    assert any("cap" in event.text for event in seen if isinstance(event, events.Notice))


def test_instructions_are_added_to_the_system_prompt():
    chat = chat_with("Hello.", instructions="answer to 3 decimals")
    chat.ask("hi")
    assert chat.provider.requests[0][0].endswith("answer to 3 decimals")


def test_compaction_drops_old_turns_and_keeps_variables():
    def sized(entries):
        usage = Usage(1, input_tokens=100 * len(entries))
        return Reply("Noted.", usage=usage, opaque=({"type": "thinking"},))

    seen = []
    chat = chat_with(*[sized] * 30, on_event=seen.append, context_tokens=2000)
    chat.ask("rate = 85")
    for _ in range(30):
        assert chat.ask("tell me more").status == "ok"
    sent = [entries for _, entries, _ in chat.provider.requests]
    assert max(map(len, sent)) <= 20
    first = next(es for es in sent if any(getattr(e, "topic", "") == "summary" for e in es))
    assert [entry.topic for entry in first[:2]] == ["date", "summary"]
    assert "rate: 85" in first[1].text
    assert not any(entry.reply.opaque for entry in first if isinstance(entry, Step))
    assert any("context limit" in e.text for e in seen if isinstance(e, events.Notice))
    assert chat.ask("rate * 2").text == "170"


def test_a_full_context_is_compacted_if_there_are_older_turns():
    full = ContextFullError("The context is full.")
    chat = chat_with(full, "Hello.", full, "Still here.")
    assert chat.ask("hi").error == "The context is full."
    chat.ask("hi")
    assert chat.ask("and now?").text == "Still here."
