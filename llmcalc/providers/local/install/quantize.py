"""Encodes weights as Q4_K, which the `gguf` package can read but not write.

Of the engine's formats it is the quickest on a CPU, and the most faithful at four bits. A block
is 8 groups of 32 weights. Each weight is `step * level - offset`, with a 4-bit level; each group's
step and offset are 6-bit multiples of two half-precision units that the block shares.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

_GROUP = 32
_TOP_LEVEL = 15
_REFINEMENTS = 3


def q4_k(rows: Floats) -> NDArray[np.uint8]:
    # With a group to a column, numpy sums over groups several times faster.
    weights = np.ascontiguousarray(rows.reshape(-1, _GROUP).T)
    step, offset = _fit(weights)
    step_unit, steps = _six_bits(step)
    offset_unit, offsets = _six_bits(offset)
    levels = _levels(
        weights,
        (step_unit.astype(np.float32) * steps).ravel(),
        (offset_unit.astype(np.float32) * offsets).ravel(),
    )
    pairs = levels.astype(np.uint8).T.reshape(-1, 4, 2, _GROUP)
    fields = [
        step_unit.view(np.uint8),
        offset_unit.view(np.uint8),
        steps[:, :4] | (steps[:, 4:] >> 4 << 6),
        offsets[:, :4] | (offsets[:, 4:] >> 4 << 6),
        (steps[:, 4:] & 15) | (offsets[:, 4:] << 4),
        (pairs[:, :, 0] | (pairs[:, :, 1] << 4)).reshape(-1, 4 * _GROUP),
    ]
    return np.concatenate(fields, axis=1).astype(np.uint8).reshape(len(rows), -1)


def _fit(weights: Floats) -> tuple[Floats, Floats]:
    """Start from each group's range, then alternate rounding and least squares."""
    offset = np.maximum(-weights.min(axis=0), 0)
    step = (weights.max(axis=0) + offset) / _TOP_LEVEL
    mean = weights.mean(axis=0)
    for _ in range(_REFINEMENTS):
        levels = _levels(weights, step, offset)
        mean_level = levels.mean(axis=0)
        levels -= mean_level
        spread = np.einsum("ij,ij->j", levels, levels)
        slope = np.einsum("ij,ij->j", levels, weights) * _inverse(spread)
        fitted_offset = slope * mean_level - mean
        usable = (slope > 0) & (fitted_offset >= 0)
        step, offset = np.where(usable, slope, step), np.where(usable, fitted_offset, offset)
    return step, offset


def _levels(weights: Floats, step: Floats, offset: Floats) -> Floats:
    levels = weights + offset
    levels *= _inverse(step)
    np.rint(levels, out=levels)
    return levels.clip(0, _TOP_LEVEL, out=levels)


def _six_bits(per_group: Floats) -> tuple[NDArray[np.float16], NDArray[np.uint8]]:
    blocks = per_group.reshape(-1, 8)
    unit = (blocks.max(axis=1, keepdims=True) / 63).astype(np.float16)
    multiples = np.rint(blocks * _inverse(unit.astype(np.float32)))
    return unit, multiples.clip(0, 63).astype(np.uint8)


def _inverse(values: Floats) -> Floats:
    inverse: Floats = np.divide(1, values, out=np.zeros_like(values), where=values > 1e-30)
    return inverse
