"""Which model is chosen, and where each key may go."""

import subprocess
import sys

import pytest

from llmcalc.config.settings import Preset, Settings
from llmcalc.core.errors import ProviderError, UsageError
from llmcalc.providers import PRESETS, open_provider
from tests.providers.helpers import ask
from tests.support.server import Raw, Server


def opened(**settings):
    return open_provider(Settings(**settings), [].append)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("openai", "openai:gpt-6-luna"),
        ("anthropic:", "anthropic:claude-haiku-5-5"),
        ("Ollama:Qwen3:8b", "ollama:Qwen3:8b"),
        ("local:My/Model.gguf", "local:My/Model.gguf"),
    ],
)
def test_a_name_is_split_at_its_first_colon(model, name):
    assert opened(model=model).name == name


@pytest.mark.parametrize(
    ("variables", "provider"),
    [
        ([], "local"),
        (["LLMCALC_API_KEY", "OLLAMA_API_KEY"], "local"),
        (["ANTHROPIC_API_KEY", "OPENAI_API_KEY"], "openai"),
        (["ANTHROPIC_AUTH_TOKEN", "GROQ_API_KEY"], "anthropic"),
        (["GROQ_API_KEY"], "groq"),
    ],
)
def test_the_default_model_follows_the_api_key_that_is_set(monkeypatch, variables, provider):
    monkeypatch.setenv("DEEPSEEK_API_KEY", " ")
    for variable in variables:
        monkeypatch.setenv(variable, "key")
    assert opened().name.startswith(f"{provider}:")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model": "opnai:x"}, "Did you mean openai"),
        ({"model": "claude-haiku-5-5"}, "anthropic:claude-haiku-5-5"),
        ({"model": "compatible:x"}, "needs --base-url"),
        ({"model": "compatible:x", "base_url": "localhost:8080"}, "http://HOST"),
        ({"model": "compatible:x", "base_url": "http://localhost:port"}, "http://HOST"),
        ({"model": "own", "providers": {"own": {"base_url": "http://localhost"}}}, "own:NAME"),
    ],
)
def test_wrong_usage(settings, words):
    with pytest.raises(UsageError, match=words):
        opened(**settings)


@pytest.mark.parametrize("provider", PRESETS)
def test_only_a_providers_own_key_is_sent(server, connect, monkeypatch, provider):
    for name, preset in PRESETS.items():
        monkeypatch.setenv(preset.key_variable, f"secret-of-{name}\n")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-of-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-of-openai")
    server.script("Hello.")
    ask(connect(provider))
    sent = {value.split()[-1] for value in server.requests[0].headers.values() if "secret" in value}
    assert sent == {f"secret-of-{provider}"}


@pytest.mark.parametrize("model", ["", "compatible", "ollama", "lmstudio"])
def test_a_server_that_needs_no_key_gets_none(server, connect, monkeypatch, model):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer test-key")
    server.script("Hello.")
    assert ask(connect(model=model)).text == "Hello."
    assert "authorization" not in server.requests[0].headers


@pytest.mark.parametrize("provider", ["openai", "anthropic", "groq"])
@pytest.mark.parametrize("key", ["", "sk-one\ntwo", "sk-“quoted”"])
def test_a_missing_or_mangled_key_is_named_before_any_request(server, monkeypatch, provider, key):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", key)
    with pytest.raises(ProviderError, match=f"{provider.upper()}_API_KEY") as error:
        ask(opened(**server.options(provider)))
    assert not server.requests and "sk-" not in str(error.value)


def test_a_redirect_is_not_followed(server, connect, kind):
    with Server("Hello.") as elsewhere:
        server.script(Raw(b"", "text/plain", 307, {"Location": f"{elsewhere.url}/messages"}))
        with pytest.raises(ProviderError, match="HTTP 307"):
            ask(connect(kind))
    assert not elsewhere.requests


def test_the_vendors_own_variables(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "token")
    server.script("Hello.")
    ask(opened(providers={"anthropic": Preset(base_url=f"{server.url}/unused")}))
    request = server.requests[0]
    assert (request.path, request.headers["authorization"]) == ("/v1/messages", "Bearer token")


def test_an_anthropic_profile_that_is_not_there(server, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_PROFILE", "missing")
    with pytest.raises(ProviderError, match="missing"):
        ask(opened(**server.options("anthropic")))


def test_config_adds_a_preset_or_changes_part_of_one(server, monkeypatch):
    monkeypatch.setenv("OFFICE_API_KEY", "office-key")
    monkeypatch.setenv("GROQ_API_KEY", "groq-key")
    providers = {
        "office": Preset(base_url=server.url, key_variable="OFFICE_API_KEY", default_model="big"),
        "groq": Preset(base_url=server.url),
    }
    server.then = "Hello."
    names = [ask(opened(model=name, providers=providers)).model for name in providers]
    assert names == ["office:big", "groq:openai/gpt-oss-120b"]
    sent = [request.headers["authorization"] for request in server.requests]
    assert sent == ["Bearer office-key", "Bearer groq-key"]


def test_secrets_in_a_base_url_are_sent_but_never_shown(server, connect):
    server.script(Raw(b"<html>", "text/html"))
    with pytest.raises(ProviderError) as error:
        ask(connect(base_url=server.url.replace("//", "//me:secret@") + "?key=secret"))
    request = server.requests[0]
    assert request.path == "/v1/chat/completions?key=secret"
    assert request.headers["authorization"].startswith("Basic ")
    assert server.url in str(error.value) and "secret" not in str(error.value)


def test_opening_a_provider_imports_nothing_heavy():
    program = """
import sys
from llmcalc.providers import context_window, open_provider
from llmcalc.config.settings import Settings
for model in ("openai", "anthropic", "ollama", "local"):
    open_provider(Settings(model=model), print)
context_window("ollama:any")
print(*{"openai", "anthropic", "httpx2", "genai_prices", "xllamacpp"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
