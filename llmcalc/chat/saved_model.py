"""The model that a resumed chat goes on with."""

from llmcalc.config.loading import provider_of
from llmcalc.config.settings import Settings
from llmcalc.core.records import ModelChosen
from llmcalc.sessions import store


def with_saved_model(settings: Settings, saved: store.SavedSession) -> Settings:
    """A resumed chat keeps its model, unless an option or the environment names one."""
    chosen = [record for record in saved.records if isinstance(record, ModelChosen)]
    if not chosen or settings.origin("model") in ("option", "environment"):
        return settings
    model, base_url = chosen[-1].model, chosen[-1].base_url
    if settings.base_url and provider_of(settings.model) in ("", provider_of(model)):
        base_url = settings.base_url
    return settings.model_copy(update={"model": model, "base_url": base_url})
