"""All three APIs against llama.cpp's own server with a real model: the protocol, not the wording.

The model is kept in the user's cache folder, or under LLMCALC_HOME if that is set.
"""

import json
import secrets

import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.transcript import Note, Reply, Step, ToolCall, ToolSpec, User
from llmcalc.providers import open_provider
from llmcalc.providers.local.install.download import model_file
from tests.providers.helpers import QUESTION, answered, ask

pytestmark = pytest.mark.real_model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = secrets.token_hex()
CONTEXT_TOKENS = 2048

# The model's own template ignores tools.
TEMPLATE = r"""
{%- for message in messages -%}
  {{- '<|im_start|>' + ('user' if message.role == 'tool' else message.role) + '\n' -}}
  {%- if message.role == 'tool' -%}
    {{- '<tool_response>\n' + message.content + '\n</tool_response>' -}}
  {%- else -%}
    {{- message.content or '' -}}
  {%- endif -%}
  {%- if message.role == 'system' and tools -%}
    {{- '\n<tools>' -}}
    {%- for tool in tools -%}{{- tool | tojson -}}{%- endfor -%}
    {{- '</tools>' -}}
  {%- endif -%}
  {%- for call in message.tool_calls or [] -%}
    {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' -}}
    {{- call.function.arguments | tojson -}}{{- '}\n</tool_call>' -}}
  {%- endfor -%}
  {{- '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\n' -}}{%- endif -%}
"""

EXPRESSIONS = {"type": "array", "items": {"type": "string"}}
CALCULATE = ToolSpec(
    "calculate",
    "Works out expressions.",
    {"type": "object", "properties": {"expressions": EXPRESSIONS}, "required": ["expressions"]},
)


def worked_example(a, b):
    call = ToolCall("", "calculate", json.dumps({"expressions": [f"{a}*{b}"]}))
    return [
        User(f"What is {a} times {b}?"),
        answered(Reply(calls=(call,), stop="tool_calls"), f"r1 = {a * b}"),
        Step(Reply(f"It is {a * b}.")),
    ]


EXAMPLES = [Note("date", "Today is Friday."), *worked_example(12, 7), *worked_example(45, 31)]


@pytest.fixture(scope="module")
def engine():
    """Set up before the fixture that gives each test a home of its own, so the model is kept."""
    import xllamacpp

    file = model_file(MODEL, [].append, None)
    params = xllamacpp.CommonParams()
    params.model.path = str(file)
    params.chat_template = TEMPLATE
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
    params.sampling.temp = 0
    params.verbosity = 1
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [KEY]
    params.ui = False
    return xllamacpp.Server(params)


@pytest.fixture
def connect(engine, kind, monkeypatch):
    def connect(key=KEY, **settings):
        for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "LLMCALC_API_KEY"):
            monkeypatch.setenv(variable, key)
        where = {"model": f"{kind}:small", "base_url": f"{engine.listening_address}/v1"}
        limits = {"max_output_tokens": 64, "retries": 0}
        return open_provider(Settings(**where | limits | settings), [].append)

    return connect


@pytest.mark.parametrize("mode", ["native", "prompted"])
def test_a_tool_round_trip(connect, mode):
    provider = connect(tool_mode=mode)
    reply = ask(provider, *EXAMPLES, QUESTION, tools=[CALCULATE])
    assert (reply.stop, reply.calls[0].name) == ("tool_calls", "calculate")
    assert json.loads(reply.calls[0].arguments)["expressions"]

    drafts = []
    final = ask(provider, *EXAMPLES, QUESTION, answered(reply), tools=[CALCULATE], drafts=drafts)
    assert final.stop == "end" and final.text and "".join(drafts) == final.text
    assert final.usage.input_tokens > reply.usage.input_tokens and final.usage.output_tokens


def test_a_reply_cut_at_the_limit(connect):
    reply = ask(connect(max_output_tokens=4), User("Tell a long story."), tools=())
    assert reply.stop == "length" and reply.text


def test_a_full_context(connect):
    with pytest.raises(ContextFullError):
        ask(connect(), User("word " * 2 * CONTEXT_TOKENS), tools=())


def test_a_bad_key(connect):
    with pytest.raises(ProviderError, match="did not accept the API key"):
        ask(connect(key="wrong"))
