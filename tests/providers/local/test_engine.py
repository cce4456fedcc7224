"""The real engine, running a tiny random model."""

import http.client
import signal

import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.transcript import User
from llmcalc.events import Progress
from llmcalc.providers.local import open_local
from llmcalc.providers.local.engine.prompt_cache import PromptCache
from llmcalc.providers.local.engine.server import LlamaServer

pytest.importorskip("xllamacpp")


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


def test_a_templates_date_is_left_out_so_that_the_cache_lasts(engine):
    prompt = engine.render([{"role": "user", "content": "a\nToday Date: 1 May 2031\nb"}])
    assert "user~a\nb<" in prompt


def test_text_streams_and_a_limit_is_reported(engine):
    pieces = []
    done = engine.complete("go", 0, limit=5, on_text=pieces.append)
    assert (done.stop, done.usage.output_tokens) == ("length", 5)
    assert "".join(pieces) == done.text


def test_a_stop_pauses_the_reply_before_it(engine):
    texts = {prompt: engine.complete(prompt, 0, limit=8).text for prompt in "abcdefgh"}
    prompt, text = next((p, text) for p, text in texts.items() if text and text.isascii())
    done = engine.complete(prompt, 0, limit=8, stops=[text[-1]])
    assert (done.text, done.stop) == (text.partition(text[-1])[0], "pause")


@pytest.mark.parametrize("during", ["on_text", "on_reading"])
def test_ctrl_c_cancels_and_the_engine_goes_on(engine, during):
    def interrupt(*_):
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        engine.complete(during * 40, 0, limit=500, **{during: interrupt})
    assert engine.complete("next", 0, limit=2).usage.output_tokens == 2


def test_a_prompt_that_is_too_long_is_a_full_context(engine):
    with pytest.raises(ContextFullError):
        engine.complete("x" * 2000, 0, limit=1)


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
    prefix, events = "one " * 40, []
    PromptCache(engine).slot_for(prefix, events.append)
    assert isinstance(events[-1], Progress) and events[-1].done == events[-1].total

    events.clear()
    later = start(tiny_model, engine.prompt_folder)
    slot = PromptCache(later).slot_for(prefix, events.append)
    usage = later.complete(prefix + "?", slot, limit=1).usage
    later.close()
    assert (events, usage.cache_read_tokens, usage.input_tokens) == ([], 160, 161)


def test_two_routes_each_keep_what_they_have_read(engine):
    cache = PromptCache(engine)
    for prefix in ("first ", "other "):
        engine.complete(f"{prefix}question", cache.slot_for(prefix, print), limit=1)
    usage = engine.complete("first question?", cache.slot_for("first ", print), limit=1).usage
    assert usage.cache_read_tokens == len("first question")


def test_one_prompt_may_use_the_context_that_idle_slots_hold(engine):
    for slot in range(3):
        usage = engine.complete(str(slot) * 900, slot, limit=1).usage
        assert usage.input_tokens == 900


def test_a_damaged_cache_is_made_again_and_old_ones_are_dropped(engine):
    cache = PromptCache(engine)
    for number in range(14):
        cache.slot_for(f"prefix {number}", lambda event: None)
    files = list(engine.prompt_folder.iterdir())
    assert len(files) == 12
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    events = []
    slot = cache.slot_for("prefix 4", events.append)
    assert events
    assert engine.complete("prefix 4!", slot, limit=1).usage.cache_read_tokens == 8


def test_a_model_file_answers_and_restarts_if_its_engine_dies(tiny_model):
    model = open_local(str(tiny_model), Settings(max_output_tokens=4, local_threads=1), print, None)
    first = model.reply("Be brief.", [User("hi")], [], lambda text: None)
    assert first.usage.requests == 1 and first.usage.input_tokens > len("Be brief.hi")
    model._load().engine.close()
    assert model.reply("Be brief.", [User("hi")], [], lambda text: None) == first
