"""Turns a SmolLM checkpoint (safetensors) into the engine's format (GGUF), with numpy alone."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from llmcalc.core.errors import ProviderError
from llmcalc.providers.local.install.quantize import q4_k

_Kind = gguf.GGMLQuantizationType
_DELICATE = ("embed_tokens", "lm_head", "v_proj")  # these suffer most from rounding
_WIDE_ENOUGH_FOR_FOUR_BITS = 2048
_STORED = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_ROWS_AT_ONCE = 32  # so that the working arrays stay in the processor's cache


@dataclass(frozen=True)
class _Tensor:
    name: str
    stored: NDArray[Any]


def check_supported(folder: Path) -> None:
    """Refuse from the small files, before any weights are downloaded."""
    _family(folder)


def convert(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    config = _read(folder / "config.json")
    architecture, splitter = _family(folder)
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _describe_model(writer, config)
    _describe_tokenizer(writer, folder, config, splitter)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [t for path in sorted(folder.glob("*.safetensors")) for t in _tensors(path)]
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if name is None:
            raise ProviderError(
                f"its tensor {tensor.name} is of a kind that llmcalc cannot convert"
            )
        shape = tensor.stored.shape
        kind = _kind(tensor, config)
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, kind)))
        writer.add_tensor_info(name, shape, np.dtype(np.float32), size, raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors):
            on_progress(done, len(tensors))
            writer.write_tensor_data(_encode(tensor, config))
    finally:
        writer.close()
    on_progress(len(tensors), len(tensors))


def _family(folder: Path) -> tuple[gguf.MODEL_ARCH, str]:
    """The engine's names for the architecture and for the way text is split into tokens."""
    config = _read(folder / "config.json")
    splitting = _read(folder / "tokenizer.json").get("pre_tokenizer") or {}
    stages = [stage["type"] for stage in splitting.get("pretokenizers", [])]
    if not config.get("rope_scaling"):
        if config.get("model_type") == "llama" and stages == ["Digits", "ByteLevel"]:
            return gguf.MODEL_ARCH.LLAMA, "smollm"
        if config.get("model_type") == "smollm3":
            return gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"
    raise ProviderError(
        "llmcalc converts only SmolLM2 and SmolLM3 weights; name a repository of GGUF files"
    )


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], splitter: str
) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    texts = [f"[unused {number}]" for number in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(texts)
    for text, number in tokenizer["model"]["vocab"].items():
        texts[number], kinds[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        texts[added["id"]], kinds[added["id"]] = added["content"], kind
    merges = tokenizer["model"]["merges"]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if (separate := folder / "chat_template.jinja").exists():
        writer.add_chat_template(separate.read_text(encoding="utf-8"))
    elif template := _read(folder / "tokenizer_config.json").get("chat_template"):
        writer.add_chat_template(template)


def _tensors(path: Path) -> Iterator[_Tensor]:
    """A safetensors file is a length, a JSON index of that length, and the data."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            values = data[start + first : start + last].view(_STORED[entry["dtype"]])
            yield _Tensor(name, np.asarray(values).reshape(entry["shape"]))


def _kind(tensor: _Tensor, config: dict[str, Any]) -> _Kind:
    if tensor.stored.ndim == 1:
        return _Kind.F32
    is_small = config["hidden_size"] < _WIDE_ENOUGH_FOR_FOUR_BITS
    return _Kind.Q8_0 if is_small or any(p in tensor.name for p in _DELICATE) else _Kind.Q4_K


def _encode(tensor: _Tensor, config: dict[str, Any]) -> NDArray[Any]:
    rows = tensor.stored
    if rows.ndim == 1:
        return _floats(rows)
    if ".q_proj." in tensor.name:
        rows = _pair_rotary_halves(rows, config["num_attention_heads"])
    elif ".k_proj." in tensor.name:
        rows = _pair_rotary_halves(rows, config["num_key_value_heads"])
    blocks = (rows[first : first + _ROWS_AT_ONCE] for first in range(0, len(rows), _ROWS_AT_ONCE))
    quantize = q4_k if _kind(tensor, config) == _Kind.Q4_K else gguf.quants.Q8_0.quantize
    return np.concatenate([quantize(_floats(block)) for block in blocks])


def _pair_rotary_halves(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """The checkpoint rotates each head's two halves together; the engine rotates neighbours."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _floats(values: NDArray[Any]) -> NDArray[np.float32]:
    if values.dtype == np.uint16:  # BF16, which numpy lacks, is the top half of a float32
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32)


def _read(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return content
