"""Finds the model file that a name stands for, downloading and converting it the first time."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from llmcalc.config import paths
from llmcalc.core.errors import ProviderError
from llmcalc.events import Confirm, Emit, Notice
from llmcalc.providers.local import machine
from llmcalc.providers.local.first_use import CONVERTING, DOWNLOADING

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"

_READY_MADE = {DEFAULT_MODEL: "ggml-org/SmolLM3-3B-GGUF"}  # the publisher's own GGUF files
_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<variant>[\w.-]+))?")
_PREFERRED_VARIANTS = ("q4_k_m", "q8_0", "q4_0")
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_CONVERTED_SHARE = 0.32  # of the size of 16-bit weights; a very small model keeps a little more
_WORKING_MEMORY = 10**9  # bytes beside the weights: the context, and the engine's buffers


def model_file(name: str, emit: Emit, confirm: Confirm | None) -> Path:
    """`name` is a GGUF file, "OWNER/REPO", "OWNER/REPO:VARIANT", or "" for the default.

    With nobody to ask (`confirm` is None), a download is announced and goes ahead.
    """
    name = name or DEFAULT_MODEL
    if name.lower().endswith(".gguf") or Path(name).expanduser().is_file():
        return _own_file(Path(name).expanduser())
    if not (parts := _HUB_NAME.fullmatch(name)):
        raise ProviderError(f"local:{name} is neither a .gguf file nor a hub name like OWNER/REPO")
    target = _cached(name)
    if not target.exists():
        try:
            _install(parts["repository"], parts["variant"], target, emit, confirm)
        except (ProviderError, OSError) as error:
            raise ProviderError(f"could not get the model {name}: {error}") from error
    return target


def _cached(name: str) -> Path:
    return paths.cache_dir() / "models" / f"{re.sub('[/:]', '--', name)}.gguf"


def _own_file(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise ProviderError(f"{path} is not a GGUF model file")
    except OSError as error:
        raise ProviderError(f"cannot read the model file {path}: {error.strerror}") from error
    return path.resolve()


def _install(
    repository: str, variant: str | None, target: Path, emit: Emit, confirm: Confirm | None
) -> None:
    from filelock import FileLock

    machine.check_engine()
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        emit(Notice("Another llmcalc is downloading this model. Waiting for it."))
        lock.acquire()
    try:
        if not target.exists():
            folder = target.with_suffix(".download")
            folder.mkdir(exist_ok=True)
            _fetch(repository, variant, folder, emit, confirm).replace(target)
            shutil.rmtree(folder, ignore_errors=True)
    finally:
        lock.release()


def _fetch(
    repository: str, variant: str | None, folder: Path, emit: Emit, confirm: Confirm | None
) -> Path:
    """Leave a whole GGUF file in `folder`, which keeps what has arrived between attempts."""
    from llmcalc.providers.local.install import convert, hub

    if repository in _READY_MADE:
        try:
            return _fetch(_READY_MADE[repository], variant, folder, emit, confirm)
        except hub.RefusedError:
            if variant:
                raise
            emit(
                Notice(
                    f"The hub refused the ready-made file in {_READY_MADE[repository]}. "
                    "llmcalc can convert the original weights instead, which is a larger download."
                )
            )
    names = hub.file_names(repository)
    ready_made = _choose_gguf(names, variant)
    if not ready_made:
        for name in set(_DESCRIPTIONS) & set(names):
            hub.download(hub.describe(repository, name), folder, lambda _: None)
        convert.check_supported(folder)
    wanted = [ready_made] if ready_made else _checkpoint(names)
    files = [hub.describe(repository, name) for name in wanted]

    size = sum(file.size for file in files)
    kept = size if ready_made else int(size * _CONVERTED_SHARE)
    _check_room(folder, size if ready_made else size + kept)
    _check_memory(kept + _WORKING_MEMORY)
    offer = (
        f"{repository} is a {_size(size)} download and keeps about {_size(kept)} in "
        f"{folder.parent}. It needs about {_size(kept + _WORKING_MEMORY)} of memory to run."
    )
    _agree(offer, emit, confirm)
    fetched: list[Path] = []

    def report(done: int) -> None:
        emit(DOWNLOADING.at(done + sum(file.size for file in files[: len(fetched)]), size))

    for file in files:
        fetched.append(hub.download(file, folder, report))
    if ready_made:
        return _own_file(fetched[0])
    converted = folder / "converted.part"
    convert.convert(folder, converted, lambda done, total: emit(CONVERTING.at(done, total)))
    return converted


def _choose_gguf(names: Sequence[str], variant: str | None) -> str | None:
    ggufs = [name for name in names if name.endswith(".gguf") and "mmproj" not in name]
    whole = sorted((name for name in ggufs if not re.search(r"-\d+-of-\d+", name)), key=len)
    for wanted in [variant.lower()] if variant else [*_PREFERRED_VARIANTS, ""]:
        for name in whole:
            if wanted in name.lower():
                return name
    if variant:
        raise ProviderError(
            f"it has no {variant} file; it has {', '.join(whole) or 'no GGUF file'}"
        )
    if not _checkpoint(names):
        raise ProviderError("it has neither a single-part GGUF file nor safetensors weights")
    return None


def _checkpoint(names: Sequence[str]) -> list[str]:
    return [name for name in names if re.fullmatch(r"model[\w-]*\.safetensors", name)]


def _check_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free + sum(file.stat().st_size for file in folder.iterdir())
    if free < needed:
        raise ProviderError(
            f"it needs {_size(needed)} in {folder.parent}, which has {_size(free)} free; "
            "make room, or set LLMCALC_HOME to another disk"
        )


def _check_memory(needed: int) -> None:
    memory = machine.memory_bytes()
    if memory is not None and memory < needed:
        raise ProviderError(
            f"it needs {_size(needed)} of memory, and there is {_size(memory)}; give the container "
            f"or virtual machine more, {machine.OTHER_MODELS}"
        )


def _agree(offer: str, emit: Emit, confirm: Confirm | None) -> None:
    if confirm is None:
        emit(Notice(offer))
    elif not confirm(f"{offer} Download it?"):
        raise ProviderError("the download was declined; choose another model with -m")


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
