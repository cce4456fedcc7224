"""The questions, and the episodes that show a model how to answer them.

An episode is a list of messages. The program writes `Q:` (question) and `R:` (result), and the
model writes `C:` (calculate), `L:` (look up) and `A:` (answer), each ended by a semicolon.
"""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement, product
from random import Random
from string import ascii_lowercase

KINDS = ("calc", "lookup", "compose")
TWO_DIGITS = range(10, 100)
KEYS = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)]


@dataclass(frozen=True)
class Question:
    text: str
    answer: int
    working: tuple[str, ...] = ()  # the calls that lead to the answer, each followed by its result
    values: dict[str, int] = field(default_factory=dict)  # what the lookup tool knows
    taxes: dict[str, int] = field(default_factory=dict)  # what the tax tool knows

    def episode(self, with_tools: bool) -> list[str]:
        return [f"Q:{self.text}", *(self.working if with_tools else ()), f"A:{self.answer};"]


def loss_mask(episode: list[str]) -> list[bool]:
    """For each character of an episode, whether the model is the one who writes it."""
    return [not message.startswith(("Q:", "R:")) for message in episode for _ in message]


def calc(a: int, b: int) -> Question:
    return Question(f"{a}*{b}=?", a * b, (f"C:{a}*{b};", f"R:{a * b};"))


def lookup(rng: Random) -> Question:
    key, value = rng.choice(KEYS), rng.choice(TWO_DIGITS)
    return Question(f"val({key})?", value, (f"L:{key};", f"R:{value};"), {key: value})


def compose(rng: Random) -> Question:
    (j, k), (a, b) = rng.sample(KEYS, 2), rng.choices(TWO_DIGITS, k=2)
    working = (f"L:{j};", f"R:{a};", f"L:{k};", f"R:{b};", f"C:{a}+{b};", f"R:{a + b};")
    return Question(f"val({j})+val({k})?", a + b, working, {j: a, k: b})


def wrong_tool(rng: Random) -> Question:
    """For the test only: the lookup tool holds a number that is not the answer."""
    key, (value, mistake) = rng.choice(KEYS), rng.sample(TWO_DIGITS, 2)
    return Question(f"val({key})?", value, values={key: mistake})


def unseen_tool(rng: Random) -> Question:
    """For the test only: the answer needs `T:`, a call that no episode has shown."""
    key, (value, tax) = rng.choice(KEYS), rng.sample(TWO_DIGITS, 2)
    return Question(f"tax({key})?", tax, values={key: value}, taxes={key: tax})


MAKERS = {
    "lookup": lookup,
    "compose": compose,
    "wrong-tool": wrong_tool,
    "unseen-tool": unseen_tool,
}


class Questions:
    """Draws questions. A tenth of the products are kept for the test, in both orders."""

    def __init__(self, seed: int, *, test: bool) -> None:
        pairs = list(combinations_with_replacement(TWO_DIGITS, 2))
        Random(seed).shuffle(pairs)
        cut = len(pairs) // 10
        pairs = pairs[:cut] if test else pairs[cut:]
        self.factors = sorted({*pairs, *((b, a) for a, b in pairs)})
        self.rng = Random(f"{seed} {test}")

    def draw(self, kind: str, count: int) -> list[Question]:
        if kind == "calc":
            return [calc(a, b) for a, b in self.rng.sample(self.factors, count)]
        return [MAKERS[kind](self.rng) for _ in range(count)]
