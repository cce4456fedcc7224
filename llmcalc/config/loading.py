"""Gathers the settings in force from options, the environment and config files."""

import json
import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from llmcalc.config import paths
from llmcalc.config.settings import Preset, Settings
from llmcalc.core.database_urls import hide_passwords
from llmcalc.core.errors import UsageError

# A ./config.toml may have come with a download, so it can't choose where keys go or what code runs.
_NEED_TRUST = ("base_url", "providers", "databases", "tools")
_TABLES = ("providers", "databases")  # each file adds to these


@dataclass(frozen=True)
class _Layer:
    origin: str
    values: dict[str, Any]
    trusted: bool = True


def load_settings(
    options: Mapping[str, Any] | None = None, config_file: Path | None = None
) -> Settings:
    """An option that is None was not given."""
    given = {name: value for name, value in (options or {}).items() if value is not None}
    layers = [*_files(config_file), *_environment(), _Layer("option", given)]

    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for layer in layers:
        checked = _checked(layer)
        if _leaves_endpoint(values, checked, layer.trusted):
            del values["base_url"], origins["base_url"]
        for name in checked.keys() & _TABLES:
            checked[name] = values.get(name, {}) | checked[name]
        values |= checked
        origins |= dict.fromkeys(checked, layer.origin)
    settings = Settings(**values)
    for url in settings.databases.values():
        hide_passwords(url)
    settings._origins = origins
    return settings


def provider_of(model: str) -> str:
    return model.partition(":")[0].strip().lower()


def _leaves_endpoint(earlier: dict[str, Any], later: dict[str, Any], trusted: bool) -> bool:
    """A base URL belongs to the provider it was given with: another's key must not go there."""
    if "base_url" not in earlier or "base_url" in later or "model" not in later:
        return False
    chosen = provider_of(later["model"])
    given_with = provider_of(earlier.get("model", "")) or (chosen if trusted else "compatible")
    return chosen != given_with


def _files(config_file: Path | None) -> Iterator[_Layer]:
    """The config files that exist, weakest first."""
    own, found = paths.config_file(), Path("config.toml").absolute()
    if own.is_file():
        yield _read(own)
    trusted = [path.resolve() for path in (own, config_file) if path]
    if found.is_file() and found.resolve() not in trusted and _is_ours(found):
        layer = _read(found)
        for name in _NEED_TRUST:
            if layer.values.pop(name, None):
                raise UsageError(
                    f"{found}: a file found in the current folder may not set '{name}'. "
                    f"If you trust it, pass --config {found.name}"
                )
        yield replace(layer, trusted=False)
    if config_file:
        yield _read(config_file)


def _is_ours(path: Path) -> bool:
    """Many programs have a config.toml. Theirs, even broken, is none of our business."""
    try:
        text = path.read_text("utf-8-sig", errors="replace")
        return "llmcalc" in text and isinstance(tomllib.loads(text).get("llmcalc"), dict)
    except tomllib.TOMLDecodeError:
        return "[llmcalc" in text
    except OSError:
        return False


def _read(path: Path) -> _Layer:
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid UTF-8 TOML: {error}") from None
    values = document.get("llmcalc")
    if not isinstance(values, dict):
        if document:
            raise UsageError(f"{path}: settings go under a line that reads [llmcalc]")
        return _Layer(str(path), {})
    for name, value in document.items():
        if name in Settings.model_fields and not isinstance(value, dict) and name != "version":
            raise UsageError(f"{path}: move '{name}' below the line that reads [llmcalc]")
    if isinstance(tools := values.get("tools"), list):
        values["tools"] = [
            str(path.parent / Path(file).expanduser()) if isinstance(file, str) else file
            for file in tools
        ]
    return _Layer(str(path), values)


def _environment() -> Iterator[_Layer]:
    values = {}
    for name in Settings.model_fields.keys() - {"version", *_TABLES}:
        if text := os.environ.get(f"LLMCALC_{name.upper()}"):
            values[name] = text.split(os.pathsep) if name == "tools" else text
    yield _Layer("environment", values)


def _checked(layer: _Layer) -> dict[str, Any]:
    try:
        if layer.origin in ("option", "environment"):
            settings = Settings.model_validate(layer.values)
        else:  # TOML has types, so `max_steps = true` is a slip and not 1
            as_json = json.dumps(layer.values, default=str)
            settings = Settings.model_validate_json(as_json, strict=True)
    except ValidationError as error:
        raise UsageError(_explain(layer.origin, error)) from None
    return {name: getattr(settings, name) for name in layer.values}


def _explain(origin: str, error: ValidationError) -> str:
    fault = min(error.errors(), key=lambda fault: fault["loc"] != ("version",))
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        names = (Preset if len(fault["loc"]) > 1 else Settings).model_fields
        nearest = get_close_matches(str(fault["loc"][-1]), names, n=1, cutoff=0)[0]
        return f"{origin}: unknown setting '{key}'; the nearest is '{nearest}'"
    if key == "version":
        return f"{origin}: this release reads config version 1; upgrade llmcalc"
    place = {
        "option": f"--{key.replace('_', '-')}",
        "environment": f"LLMCALC_{key.upper()}",
    }.get(origin, f"{origin}: '{key}'")
    return f"{place}: {fault['msg'][0].lower()}{fault['msg'][1:]}"
