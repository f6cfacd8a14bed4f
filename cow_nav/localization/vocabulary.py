"""Everyday nouns that a detection must beat to count as what was asked for."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from cow_nav.geometry import Array
from cow_nav.localization.models.text import TextEncoder

NOUNS = tuple(
    noun
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines()
    for noun in line.split(", ")
)

# SigLIP text vectors nearer than this name the same thing: "couch" and "sofa", "cup" and "mug".
SAME_MEANING = 0.955


@cache
def siglip_text(threads: int) -> TextEncoder:
    return TextEncoder("siglip", ["a photo of a {}"], threads)


class Rivals:
    """Which of `NOUNS` compete with a noun: all but its synonyms and its kinds."""

    def __init__(self, threads: int) -> None:
        self._text = siglip_text(threads)
        self.vectors = self._text.stored(NOUNS)

    def masks(self, nouns: Sequence[str]) -> Array:
        """One row of booleans for each noun."""
        related = np.array([_with_same_head(noun) for noun in nouns])
        return (self._text(nouns) @ self.vectors.T < SAME_MEANING) & ~related


@lru_cache(maxsize=4096)
def _with_same_head(noun: str) -> Array:
    return np.array([_same_head(noun, rival) for rival in NOUNS])


def _same_head(noun: str, other: str) -> bool:
    first, second = (f" {name.removesuffix('s')}" for name in (noun, other))
    return first.endswith(second) or second.endswith(first)
