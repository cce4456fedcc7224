"""Models: hosted ones over three APIs, and an embedded one. docs/models.md is the user's view."""

from contextlib import suppress

from llmcalc.config.settings import Settings
from llmcalc.events import Confirm, Emit
from llmcalc.providers.base import Provider
from llmcalc.providers.hosted.connection import load_sdk
from llmcalc.providers.hosted.endpoints import LOCAL, PRESETS, split_model
from llmcalc.providers.hosted.pricing import context_window
from llmcalc.providers.model import Model

__all__ = ["PRESETS", "Provider", "context_window", "open_provider", "warm_up"]


def open_provider(settings: Settings, emit: Emit, confirm: Confirm | None = None) -> Provider:
    """The model that the settings name. Nothing is imported or contacted until its first reply."""
    return Model(settings, emit, confirm)


def warm_up(provider: Provider) -> None:
    """Import the SDK that the first reply will need. Safe on a background thread."""
    kind, _ = split_model(provider.name)
    if isinstance(provider, Model) and kind != LOCAL:
        with suppress(Exception):  # the first reply will report it
            load_sdk(kind)
