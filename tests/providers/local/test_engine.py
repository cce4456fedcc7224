"""The real engine, running a tiny random model."""

import http.client
import re
import signal
from types import SimpleNamespace

import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.transcript import ToolSpec, User
from llmcalc.events import Progress
from llmcalc.providers.local import open_local
from llmcalc.providers.local.engine import prompt_cache
from llmcalc.providers.local.engine.server import LlamaServer
from llmcalc.providers.local.grammar import Grammar

pytest.importorskip("xllamacpp")

ENDLESS = 'root ::= "a" root'
PRICE = ToolSpec(
    "price",
    "",
    {
        "properties": {
            "size": {"enum": ["s", "l"]},
            "count": {"type": "integer"},
            "tags": {"type": "array", "items": {"type": "boolean"}},
        },
        "required": ["size", "count"],
    },
)


def known(*spellings):
    return SimpleNamespace(spellings=spellings, names=())


def start(model, folder):
    return LlamaServer(model, folder, context=1024, threads=1)


@pytest.fixture(scope="module")
def engine(tiny_model, tmp_path_factory):
    engine = start(tiny_model, tmp_path_factory.mktemp("prompts"))
    yield engine
    engine.close()


def test_the_prompt_comes_from_the_models_own_template(engine):
    prompt = engine.render([{"role": "user", "content": "hi"}])
    assert prompt == "<|im_start|>user~hi<|im_end|><|im_start|>assistant~"


def test_text_streams_and_a_limit_is_reported(engine):
    pieces = []
    done = engine.complete("go", limit=5, grammar=ENDLESS, on_text=pieces.append)
    assert (done.text, done.cut_off, done.usage.output_tokens) == ("aaaaa", True, 5)
    assert "".join(pieces) == done.text


def test_a_call_fits_its_schema_and_holds_only_known_numbers(engine):
    grammar = Grammar(known("48", "7.5"), [PRICE], calculator=False, sql=False).code_only()
    for prompt in "abcdef":
        text = engine.complete(prompt, limit=40, grammar=grammar).text
        assert re.match(r'`price\("[sl]", -?(48|7\.5)(\)` =$|, tags=\[)', text), text


def test_no_grammar_lets_the_model_make_up_a_long_number(engine):
    grammars = Grammar(known("48", "7.5", "3"), [], calculator=True, sql=False)
    numbers = set()
    for grammar in (
        grammars.opening(may_quote=True),
        grammars.after_result(),
        grammars.another_request(),
        grammars.code_only(),
    ):
        # With only these characters left to choose from, it writes numbers all the time.
        narrowed = grammar.replace(r"[^0-9`=*+/\\<]", "[ .,]").replace(r'[^0-9`=\n"]', "[ .,]")
        narrowed = narrowed.replace(r"[^0-9`=*+/\\<.,]", '" "').replace(r'[^0-9`=\n".,]', '" "')
        for prompt in "abcde":
            text = engine.complete(prompt, limit=40, grammar=narrowed).text
            numbers |= set(
                re.findall(r"(?<![a-z\d])\d+(?:[.,]\d+)*(?=[^\d.]|\.\D)", text, re.ASCII)
            )
    assert numbers and all(re.fullmatch(r"\d\d?|\d\.\d{1,5}", number) for number in numbers)


def test_quoted_text_can_be_kept_to_given_words(engine):
    stock = ToolSpec(
        "stock", "", {"properties": {"item": {"type": "string"}}, "required": ["item"]}
    )
    grammar = Grammar(known("3"), [stock], calculator=False, sql=False).code_quoting(["ab", "cd"])
    for prompt in "abc":
        text = engine.complete(prompt, limit=20, grammar=grammar).text
        assert re.fullmatch(r'`stock\("(ab|cd)( ab| cd)*("\)` =|"\)?`? ?| [ac]?)?', text), text


@pytest.mark.parametrize("during", ["on_text", "on_reading"])
def test_ctrl_c_cancels_and_the_engine_goes_on(engine, during):
    def interrupt(*_):
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        engine.complete(during * 40, limit=500, grammar=ENDLESS, **{during: interrupt})
    assert engine.complete("next", limit=9, grammar='root ::= "ok"').text == "ok"


def test_a_prompt_that_is_too_long_is_a_full_context(engine):
    with pytest.raises(ContextFullError):
        engine.complete("x" * 2000, limit=1)


def test_other_programs_cannot_use_it(engine):
    connection = http.client.HTTPConnection(engine._address)
    connection.request("POST", "/completion", '{"prompt": "hi"}')
    assert connection.getresponse().status == 401
    connection.close()


def test_a_damaged_model_is_an_error_and_not_a_crash(tiny_model, tmp_path):
    (tmp_path / "cut.gguf").write_bytes(tiny_model.read_bytes()[:20_000])
    with pytest.raises(ProviderError, match=r"could not load .*cut\.gguf"):
        start(tmp_path / "cut.gguf", tmp_path)


def test_a_prefix_is_read_once_for_all_processes(engine, tiny_model):
    prefixes, events = ["one " * 20, "one " * 20 + "two " * 20], []
    prompt_cache.prepare(engine, prefixes, events.append)
    assert isinstance(events[-1], Progress) and events[-1].done == events[-1].total

    events.clear()
    later = start(tiny_model, engine.prompt_folder)
    prompt_cache.prepare(later, prefixes, events.append)
    usage = later.complete(prefixes[-1] + "?", limit=1).usage
    later.close()
    assert (events, usage.cache_read_tokens, usage.input_tokens) == ([], 160, 161)


def test_a_damaged_cache_is_made_again_and_old_ones_are_dropped(engine):
    for number in range(6):
        prompt_cache.prepare(engine, [f"prefix {number}"], lambda event: None)
    files = list(engine.prompt_folder.iterdir())
    assert len(files) == 4
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    events = []
    prompt_cache.prepare(engine, ["prefix 4"], events.append)
    assert events
    assert engine.complete("prefix 4!", limit=1).usage.cache_read_tokens == 8


def test_a_model_file_answers_and_restarts_if_its_engine_dies(tiny_model):
    model = open_local(str(tiny_model), Settings(max_output_tokens=4, local_threads=1), print, None)
    first = model.reply("Be brief.", [User("hi")], [], lambda text: None)
    assert first.usage.requests == 1 and first.usage.input_tokens > len("Be brief.hi")
    model._engine().close()
    assert model.reply("Be brief.", [User("hi")], [], lambda text: None) == first
