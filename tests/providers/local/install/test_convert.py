import gguf
import numpy as np
import pytest

from llmcalc.providers.local.install.quantize import q4_k
from tests.providers.local.tiny import weights

Q4_K, Q4_0 = gguf.GGMLQuantizationType.Q4_K, gguf.GGMLQuantizationType.Q4_0


def converted(path, name):
    [tensor] = [tensor for tensor in gguf.GGUFReader(path).tensors if tensor.name == name]
    return gguf.dequantize(tensor.data, tensor.tensor_type)


def test_weights_keep_their_values(tiny_model):
    original = weights()["model.layers.0.mlp.up_proj.weight"]
    assert np.allclose(converted(tiny_model, "blk.0.ffn_up.weight"), original, atol=0.05)


def test_the_halves_of_each_rotary_head_are_interleaved(tiny_model):
    original = weights()["model.layers.0.self_attn.q_proj.weight"]
    rows = converted(tiny_model, "blk.0.attn_q.weight")
    assert np.allclose(rows[[0, 1, 2, 3, 32, 33]], original[[0, 16, 1, 17, 32, 48]], atol=0.05)


def test_four_bit_weights_are_closer_than_the_plain_format_of_the_same_size():
    rows = np.random.default_rng(0).normal(scale=0.05, size=(8, 512)).astype(np.float32)
    ours, plain = q4_k(rows), gguf.quantize(rows, Q4_0)
    assert ours.shape == plain.shape
    error = (gguf.dequantize(ours, Q4_K) - rows).std()
    assert error < 0.9 * (gguf.dequantize(plain, Q4_0) - rows).std()


@pytest.mark.parametrize("value", [0, 0.5, -0.5, 1e-12])
def test_flat_rows_survive(value):
    rows = np.full((1, 256), value, np.float32)
    assert np.allclose(gguf.dequantize(q4_k(rows), Q4_K), rows, atol=0.001)
