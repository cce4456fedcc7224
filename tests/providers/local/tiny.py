"""A checkpoint shaped like SmolLM2's, with one narrow layer of random weights."""

import json

import numpy as np

WIDTH = 64
TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message['role'] }}~{{ message['content'] }}"
    "<|im_end|>{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant~{% endif %}"
)


def write_checkpoint(folder):
    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    texts = [*special, *_byte_tokens(), "th"]
    files = {
        "config.json": {
            "model_type": "llama",
            "vocab_size": len(texts),
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "max_position_embeddings": 8192,
            "rms_norm_eps": 1e-5,
            "rope_theta": 10000,
            "eos_token_id": 2,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
            "added_tokens": [
                {"id": number, "content": text, "special": True}
                for number, text in enumerate(special)
            ],
            "model": {"vocab": {text: n for n, text in enumerate(texts)}, "merges": ["t h"]},
        },
        "tokenizer_config.json": {"chat_template": TEMPLATE},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "model.safetensors").write_bytes(_safetensors(weights(len(texts))))
    return folder


def weights(vocabulary=260):
    shapes = {"embed_tokens": (vocabulary, WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
    shapes |= {f"layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    shapes |= {f"layers.0.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
    random = np.random.default_rng(0)
    return {
        f"model.{name}.weight": random.normal(size=shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def _safetensors(tensors):
    index, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        stored = (values.view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(stored)]
        index[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += stored
    header = json.dumps(index).encode()
    return len(header).to_bytes(8, "little") + header + data


def _byte_tokens():
    """Byte-level tokenizers spell the unprintable bytes with the letters from U+0100 on."""
    spare = iter(range(256, 512))
    return [
        chr(byte if 32 < byte < 127 or (byte > 160 and byte != 173) else next(spare))
        for byte in range(256)
    ]
