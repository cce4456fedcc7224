"""Next-character prediction on generated episodes."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from .episodes import KINDS, Questions, loss_mask
from .transformer import Transformer, encode

BATCH = 16  # episodes of each kind in one step
LEARNING_RATE = 5e-3
WARM_UP_STEPS = 60
EARLY_STEP = 120  # about here, the tool model can call the calculator but still miscopies
NO_LOSS = -100  # the target that cross_entropy ignores


@dataclass(frozen=True)
class Trained:
    model: Transformer
    early: Transformer  # the same model at EARLY_STEP
    losses: list[float]


def batch(episodes: list[list[str]], masked: bool) -> tuple[Tensor, Tensor]:
    """The inputs, and the character that should follow each one."""
    inputs, targets = [], []
    for episode in episodes:
        tokens = torch.tensor(encode("".join(episode)))
        wanted = tokens.where(torch.tensor(loss_mask(episode)), NO_LOSS) if masked else tokens
        inputs.append(tokens[:-1])
        targets.append(wanted[1:])
    return (
        pad_sequence(inputs, batch_first=True),
        pad_sequence(targets, batch_first=True, padding_value=NO_LOSS),
    )


def train(
    seed: int, steps: int, *, with_tools: bool, masked: bool, on_step: Callable[[], None]
) -> Trained:
    """The seed fixes the first weights and the questions, so only the episodes' form differs."""
    torch.manual_seed(seed)
    model, questions = Transformer(), Questions(seed, test=False)
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
    )
    early, losses = model, []
    for step in range(1, steps + 1):
        loss = torch.tensor(0.0)
        for kind in KINDS:  # episodes of one kind are about equally long, so little is padding
            episodes = [question.episode(with_tools) for question in questions.draw(kind, BATCH)]
            inputs, targets = batch(episodes, masked)
            loss += cross_entropy(model(inputs).flatten(0, 1), targets.flatten()) / len(KINDS)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step == EARLY_STEP:
            early = deepcopy(model)
        on_step()
    return Trained(model, early, losses)
