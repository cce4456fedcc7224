"""A decoder-only transformer whose tokens are characters."""

from string import ascii_lowercase, digits

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

ALPHABET = "?QRCLTA:;*+=()" + digits + ascii_lowercase
CONTEXT = 64  # the longest episode has 58 characters
WIDTH, HEADS, LAYERS = 64, 4, 2


def encode(text: str) -> list[int]:
    """A character that is not in the alphabet is read as "?"."""
    return [max(ALPHABET.find(character), 0) for character in text]


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query_key_value = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.merge_heads = nn.Linear(WIDTH, WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        batch, length, _ = x.shape
        q, k, v = self.query_key_value(x).view(batch, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        heads = scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.merge_heads(heads.transpose(1, 2).flatten(2))
        output: Tensor = x + self.feed_forward(x)
        return output


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.characters = nn.Embedding(len(ALPHABET), WIDTH)
        self.positions = nn.Embedding(CONTEXT, WIDTH)
        self.blocks = nn.Sequential(*(Block() for _ in range(LAYERS)))
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, len(ALPHABET)))

    def forward(self, tokens: Tensor) -> Tensor:
        """At each position, a score for each character that could come next."""
        x = self.characters(tokens) + self.positions.weight[: tokens.shape[1]]
        scores: Tensor = self.head(self.blocks(x))
        return scores

    @torch.inference_mode()
    def write(self, prompt: str) -> str:
        """One message: the likeliest characters, until a semicolon or the end of the context."""
        message = ""
        while not message.endswith(";") and len(prompt + message) < CONTEXT:
            scores = self(torch.tensor([encode(prompt + message)]))
            message += ALPHABET[scores[0, -1].argmax()]
        return message
