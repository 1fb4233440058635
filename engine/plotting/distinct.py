"""Tells which colours could be taken for each other, so that their curves get other dashes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from engine.common.arrays import Array

# Linear RGB as it is, and as seen without red or green cones (Machado and others, 2009).
_SIGHTS = np.array([
    [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
])  # fmt: skip
_LEAST_GAPS = np.array([0.14, 0.07, 0.07])  # In Oklab, for each sight. Black to white is 1.
_TO_CONES = np.array([[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]])
_TO_OKLAB = np.array([[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]])


@lru_cache(maxsize=512)
def _as_seen(colour: str) -> Array:
    """Return its place in Ottosson's Oklab, for each sight."""
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    places: Array = np.cbrt(np.clip(_SIGHTS @ linear, 0, 1) @ _TO_CONES.T) @ _TO_OKLAB.T
    return places


def separation(one: str, other: str) -> float:
    """Return how far apart two colours are, to the eye that sees least of it. Under 1 is close."""
    return float((np.linalg.norm(_as_seen(one) - _as_seen(other), axis=1) / _LEAST_GAPS).min())


def patterns_for(colours: Sequence[str], available: int) -> list[int]:
    """Give each colour the first line style that no close one has, or else the least alike."""
    patterns: list[int] = []
    for colour in colours:
        gaps = [1.0] * available
        for earlier, pattern in zip(colours, patterns, strict=False):
            gaps[pattern] = min(gaps[pattern], separation(colour, earlier))
        patterns.append(gaps.index(max(gaps)))
    return patterns
