"""Resolves `-m PROVIDER:NAME` to a server URL, a model and that server's API key."""

import os
from dataclasses import dataclass
from difflib import get_close_matches
from urllib.parse import parse_qsl, unquote, urlsplit

from llmcalc.config.settings import Preset, Settings
from llmcalc.core.errors import ProviderError, UsageError
from llmcalc.core.redaction import register_secret
from llmcalc.web.proxies import is_loopback

LOCAL = "local"

# With no model named, the first of these whose key is set is used.
PRESETS = {
    "openai": Preset(
        base_url="https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        default_model="gpt-6-luna",
    ),
    "anthropic": Preset(
        base_url="https://api.anthropic.com",
        key_variable="ANTHROPIC_API_KEY",
        default_model="claude-haiku-5-5",
    ),
    "gemini": Preset(
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_variable="GEMINI_API_KEY",
        default_model="gemini-3.8-flash",
    ),
    "openrouter": Preset(
        base_url="https://openrouter.ai/api/v1",
        key_variable="OPENROUTER_API_KEY",
        default_model="openai/gpt-6-luna",
        echo_reasoning=True,
    ),
    "groq": Preset(
        base_url="https://api.groq.com/openai/v1",
        key_variable="GROQ_API_KEY",
        default_model="openai/gpt-oss-120b",
    ),
    "deepseek": Preset(
        base_url="https://api.deepseek.com",
        key_variable="DEEPSEEK_API_KEY",
        default_model="deepseek-flash",
        echo_reasoning=True,
    ),
    "ollama": Preset(
        base_url="http://localhost:11434/v1",
        key_variable="OLLAMA_API_KEY",
        default_model="gpt-oss:20b",
        echo_reasoning=True,
    ),
    "lmstudio": Preset(
        base_url="http://localhost:1234/v1",
        key_variable="LMSTUDIO_API_KEY",
        default_model="openai/gpt-oss-20b",
    ),
    # A server with a single model accepts any model name.
    "compatible": Preset(key_variable="LLMCALC_API_KEY", default_model="default"),
}

_KEY_OPTIONAL = ("ollama", "lmstudio", "compatible")
_URL_VARIABLES = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
_ANTHROPIC_LOGINS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE")  # the SDK reads these itself


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: str
    key_variable: str
    echo_reasoning: bool

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def address(self) -> str:
        """The URL without the parts that may hold a secret."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def on_this_machine(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    def key(self) -> str:
        """The key, or "" where none is needed."""
        key = _variable(self.key_variable)
        register_secret(key, f"[{self.key_variable}]")
        if not (key.isascii() and key.isprintable()):
            raise ProviderError(
                f"{self.key_variable} holds a character that no key has. Copy the key again."
            )
        needed = self.key_variable and self.provider not in _KEY_OPTIONAL
        if needed and not _has_login(self.provider, self.key_variable):
            raise ProviderError(
                f"{self.provider} needs an API key. Set {self.key_variable}, "
                "or use the embedded model with -m local."
            )
        return key


def split_model(model: str) -> tuple[str, str]:
    provider, _, name = model.partition(":")
    return provider.strip().lower(), name.strip()


def chosen_model(settings: Settings) -> str:
    """The model that was named, else a hosted provider whose key is set, else the embedded one."""
    if settings.model.strip():
        return settings.model
    if settings.base_url:
        # Never choose a provider by its key here: that key was not meant for this server.
        return "compatible"
    for provider, preset in _presets(settings).items():
        usable = preset.default_model and provider not in _KEY_OPTIONAL
        if usable and _has_login(provider, preset.key_variable):
            return provider
    return LOCAL


def find_endpoint(provider: str, model: str, settings: Settings) -> Endpoint:
    presets = _presets(settings)
    if provider not in presets:
        raise _unknown(provider, [*presets, LOCAL])
    preset = presets[provider]
    url = settings.base_url or _variable(_URL_VARIABLES.get(provider, "")) or preset.base_url
    if not url:
        raise UsageError(f"{provider} needs --base-url, such as http://localhost:8080/v1.")
    if not _is_http(url):
        raise UsageError(f"The base URL for {provider} must look like http://HOST:PORT/v1.")
    if not (model := model or preset.default_model):
        raise UsageError(f"{provider} has no default model. Name one: -m {provider}:NAME.")
    _register_secrets(url, presets)
    return Endpoint(provider, model, url, preset.key_variable, preset.echo_reasoning)


def _register_secrets(url: str, presets: dict[str, Preset]) -> None:
    for name in (preset.key_variable for preset in presets.values()):
        register_secret(_variable(name), f"[{name}]")
    parts = urlsplit(url)
    register_secret(unquote(parts.password or ""))
    register_secret(parts.query)
    for name, value in parse_qsl(parts.query):
        if any(word in name.lower() for word in ("key", "token", "secret", "sig")):
            register_secret(value)


def _presets(settings: Settings) -> dict[str, Preset]:
    """The built-in presets, with the user's additions and changes."""
    presets = dict(PRESETS)
    for name, own in settings.providers.items():
        changes = {field: getattr(own, field) for field in own.model_fields_set}
        presets[name.lower()] = presets.get(name.lower(), own).model_copy(update=changes)
    return presets


def _unknown(provider: str, known: list[str]) -> UsageError:
    hint = "Write the model as PROVIDER:NAME."
    if provider.startswith(("gpt-", "claude-")):
        hint = f"Did you mean {'openai' if provider[0] == 'g' else 'anthropic'}:{provider}?"
    elif close := get_close_matches(provider, known, n=1):
        hint = f"Did you mean {close[0]}?"
    return UsageError(f"There is no provider '{provider}'. {hint} Providers: {', '.join(known)}.")


def _has_login(provider: str, key_variable: str) -> bool:
    others = _ANTHROPIC_LOGINS if provider == "anthropic" else ()
    return any(map(_variable, (key_variable, *others)))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
