"""The embedded model as a provider."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

from llmcalc.config import paths
from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Entry, Note, Reply, Step, ToolSpec
from llmcalc.events import Confirm, Emit, Notice
from llmcalc.providers.local.engine.prompt_cache import PromptCache
from llmcalc.providers.local.engine.server import LlamaServer, Message
from llmcalc.providers.local.first_use import OneBar
from llmcalc.providers.local.install.download import DEFAULT_MODEL, model_file
from llmcalc.providers.local.machine import OTHER_MODELS, thread_limit
from llmcalc.providers.modes.worksheet.writer import WENT_NOWHERE, FewShotPrompt, is_circling

CONTEXT_TOKENS = 4096

_MOST_TOKENS = 400  # a small model that has not finished by then is repeating itself
_QUESTION = "\N{OBJECT REPLACEMENT CHARACTER}"  # marks where the examples end in a prompt
_CAUTION = (
    "The embedded model is small and can set a problem up wrongly, so read its working. "
    "For a better one, set OPENAI_API_KEY or ANTHROPIC_API_KEY, or choose one with -m."
)

# A model takes gigabytes, so all the chats in a process share the one that was used last.
_loaded: dict[tuple[Path, int, int], PromptCache] = {}
_loading = Lock()


class LocalModel:
    def __init__(self, name: str, settings: Settings, emit: Emit, confirm: Confirm | None) -> None:
        self._model = name or DEFAULT_MODEL
        self._settings, self._emit, self._confirm = settings, OneBar(emit), confirm
        self._limit = min(_MOST_TOKENS, settings.max_output_tokens)

    @property
    def name(self) -> str:
        return f"local:{self._model}"

    def reply(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        """A reply in words. Only a tool mode can make calls of them."""
        cache = self._load()
        prompt = cache.engine.render(_plain_messages(system, entries))
        slot = cache.slot_for("", self._emit)
        return cache.engine.complete(prompt, slot, limit=self._limit, on_text=on_text)

    def write(self, prompt: FewShotPrompt, on_text: Callable[[str], None]) -> Reply:
        engine, text, slot = self._prepared(prompt)
        limit = min(prompt.most_tokens, self._limit)
        reply = engine.complete(
            text, slot, limit=limit, stops=prompt.stops, on_text=on_text, is_lost=is_circling
        )
        if reply.stop == "length" and (limit < self._limit or is_circling(reply.text)):
            return Reply(WENT_NOWHERE, stop="refusal", usage=reply.usage)
        return reply

    def choose(self, prompt: FewShotPrompt, options: Sequence[str]) -> tuple[Reply, float]:
        engine, text, slot = self._prepared(prompt)
        return engine.choose(text, slot, options)

    def _prepared(self, prompt: FewShotPrompt) -> tuple[LlamaServer, str, int]:
        """The prompt's text, and a slot that has read its fixed start."""
        cache = self._load()

        def render(messages: Sequence[str]) -> str:
            roles = ("user", "assistant")
            texts = enumerate([*prompt.examples, *messages])
            dialogue = ({"role": roles[place % 2], "content": text} for place, text in texts)
            return cache.engine.render([{"role": "system", "content": prompt.system}, *dialogue])

        slot = cache.slot_for(render([_QUESTION]).partition(_QUESTION)[0], self._emit)
        return cache.engine, render(prompt.messages) + prompt.begun, slot

    def _load(self) -> PromptCache:
        if not find_spec("xllamacpp"):
            raise ProviderError(
                "the embedded model's engine (xllamacpp) is not installed, and has no build for "
                f"some platforms; {OTHER_MODELS}"
            )
        context = self._settings.context_tokens or CONTEXT_TOKENS
        threads = self._settings.local_threads or thread_limit()
        with _loading:
            model = model_file(self._model, self._emit, self._confirm)
            key = (model, context, threads)
            if key not in _loaded or not _loaded[key].engine.running:
                while _loaded:
                    _loaded.popitem()[1].engine.close()
                if "SmolLM" in self._model:
                    self._emit(Notice(_CAUTION))
                folder = paths.cache_dir() / "prompts"
                engine = LlamaServer(model, folder, context=context, threads=threads)
                _loaded[key] = PromptCache(engine)
            return _loaded[key]


def open_local(name: str, settings: Settings, emit: Emit, confirm: Confirm | None) -> LocalModel:
    """`name` is what follows "local:". Nothing is downloaded or loaded until the first reply."""
    return LocalModel(name, settings, emit, confirm)


def _plain_messages(system: str, entries: Sequence[Entry]) -> list[Message]:
    """Neighbours with the same role are joined, as many templates insist that roles alternate."""
    messages = [{"role": "system", "content": system}] if system else []
    for entry in entries:
        if isinstance(entry, Step):
            role, text = "assistant", entry.reply.text
        elif isinstance(entry, Note):
            role, text = "user", f"[{entry.text}]"
        else:
            role, text = "user", entry.text
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += f"\n{text}"
        else:
            messages.append({"role": role, "content": text})
    return messages
