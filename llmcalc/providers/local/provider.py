"""The embedded model as a provider."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from llmcalc.config import paths
from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Entry, Note, Reply, Step, ToolSpec, Usage
from llmcalc.events import Confirm, Emit, Notice
from llmcalc.providers.local.engine.server import LlamaServer, Message
from llmcalc.providers.local.install.download import DEFAULT_MODEL, model_file
from llmcalc.providers.local.solver import Solver

CONTEXT_TOKENS = 4096

_PROSE_TOKENS = 512  # a small model that has not finished by then is repeating itself
_CAUTION = (
    "The embedded model is small and can set a problem up wrongly, so read its working. "
    "For a better one, set OPENAI_API_KEY or ANTHROPIC_API_KEY, or choose one with -m."
)

# A model takes gigabytes, so all the chats in a process share the one that was used last.
_engines: dict[tuple[Path, int, int], LlamaServer] = {}


class LocalModel:
    def __init__(self, name: str, settings: Settings, emit: Emit, confirm: Confirm | None) -> None:
        self._model = name or DEFAULT_MODEL
        self._settings, self._emit, self._confirm = settings, emit, confirm
        self._caution_due = "SmolLM2" in self._model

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
        """With tools, worked examples take the place of `system`, which is too much to follow."""
        engine = self._engine()
        if self._caution_due:
            self._caution_due = False
            self._emit(Notice(_CAUTION))
        if tools:
            return Solver(engine, self._settings, entries, tools, on_text).reply(self._emit)
        engine.prefix = ""
        done = engine.complete(
            engine.render(_plain_messages(system, entries)),
            limit=min(_PROSE_TOKENS, self._settings.max_output_tokens),
            on_text=on_text,
        )
        usage = Usage(requests=1) + done.usage
        return Reply(done.text, stop="length" if done.cut_off else "end", usage=usage)

    def _engine(self) -> LlamaServer:
        if not find_spec("xllamacpp"):
            raise ProviderError(
                "the embedded model's engine (xllamacpp) is not installed, and has no build for "
                "some platforms; set an API key, or use a server such as Ollama with -m ollama:NAME"
            )
        model = model_file(self._model, self._emit, self._confirm)
        context = self._settings.context_tokens or CONTEXT_TOKENS
        threads = self._settings.local_threads
        key = (model, context, threads)
        if key not in _engines or not _engines[key].running:
            while _engines:
                _engines.popitem()[1].close()
            _engines[key] = LlamaServer(
                model, paths.cache_dir() / "prompts", context=context, threads=threads
            )
        return _engines[key]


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
