"""The parts that need no PyTorch. A script stands in for the model; the loop and tools are real."""

import ast
from pathlib import Path

import pytest

import examples
import llmcalc
from examples.tiny_model.episodes import Question, Questions, calc
from examples.tiny_model.evaluation import ask, score
from examples.tiny_model.provider import TinyProvider

SUM = Question("val(fr)+val(de)?", 88, values={"fr": 61, "de": 27})


def scripted(question, *messages, prompts=None):
    script = iter(messages)

    def write(prompt):
        if prompts is not None:
            prompts.append(prompt)
        return next(script)

    return ask(TinyProvider(write), question)


def test_results_are_spliced_in_after_each_call():
    prompts = []
    attempt = scripted(SUM, "L:fr;", "L:de;", "C:61+27;", "A:88;", prompts=prompts)
    assert prompts == [
        "Q:val(fr)+val(de)?",
        "Q:val(fr)+val(de)?L:fr;R:61;",
        "Q:val(fr)+val(de)?L:fr;R:61;L:de;R:27;",
        "Q:val(fr)+val(de)?L:fr;R:61;L:de;R:27;C:61+27;R:88;",
    ]
    assert attempt.is_right and attempt.answer.has_tick


@pytest.mark.parametrize("kind", ["calc", "lookup", "compose"])
def test_the_loop_gives_the_episodes_that_training_shows(kind):
    for question in Questions(0, test=False).draw(kind, 3):
        episode = question.episode(with_tools=True)
        assert scripted(question, *episode[1::2]).episode == episode


def test_a_miscopy_is_untraced_and_its_tokens_count_once():
    row = score("tool", "calc", [scripted(calc(47, 82), "C:47*82;", "A:3845;")])
    assert (row.accuracy, row.malformed, row.tokens, row.miscopied) == (0, 0, 15, 1)
    assert (row.wrong_and_untraced, row.wrong_but_traced) == (1, 0)


def test_a_miscopied_operand_is_assumed():
    row = score("tool", "compose", [scripted(SUM, "L:fr;", "L:de;", "C:61+72;", "A:133;")])
    assert (row.miscopied, row.wrong_but_assumed, row.wrong_but_traced) == (0, 1, 0)


def test_a_wrong_tool_gives_a_wrong_answer_that_traces():
    attempt = scripted(Question("val(fr)?", 16, values={"fr": 61}), "L:fr;", "A:61;")
    row = score("tool", "wrong-tool", [attempt])
    assert (row.accuracy, row.miscopied, row.wrong_but_traced) == (0, 0, 1)


def test_the_unseen_tool_works_for_a_model_that_calls_it():
    [question] = Questions(0, test=True).draw("unseen-tool", 1)
    [key] = question.taxes
    attempt = scripted(question, f"T:{key};", f"A:{question.answer};")
    assert (attempt.is_right, attempt.verdict) == (True, "traced")


@pytest.mark.parametrize(
    "messages", [("L:zz;", "A:88;"), ("C:61+;", "A:88;"), ("R:88;",), ("A:88",), ("",)]
)
def test_a_refused_call_or_a_bad_message_is_malformed(messages):
    row = score("tool", "compose", [scripted(SUM, *messages)])
    assert (row.malformed, row.miscopied) == (1, 0)


def test_no_test_product_is_trained_on_in_either_order():
    seen, held_out = Questions(3, test=False).factors, Questions(3, test=True).factors
    assert not {frozenset(pair) for pair in seen} & {frozenset(pair) for pair in held_out}
    assert len({question.text for question in Questions(3, test=True).draw("calc", 300)}) == 300


def test_the_examples_import_only_public_names():
    names = set()
    for file in Path(examples.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names |= {prefix + alias.name for alias in node.names}
    used = {name.removeprefix("llmcalc.") for name in names if name.startswith("llmcalc.")}
    assert "Chat" in used and used <= set(llmcalc.__all__)
