"""Text embeddings, computed once for each phrase."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer

from cow_nav.cache import derived_file
from cow_nav.geometry import Array
from cow_nav.localization.models.catalog import EXPORT_FOLDER
from cow_nav.localization.models.runtime import exported, load_network


class TextEncoder:
    """Embeds a phrase as the mean over `templates`, each with a {} where the phrase goes."""

    def __init__(self, model: str, templates: Sequence[str], threads: int = 0) -> None:
        self._name, self._templates = f"{model}-text", tuple(templates)
        self._network = load_network(self._name, threads)
        self._tokenizer = Tokenizer.from_file(str(exported(f"{model}-tokenizer.json")))
        self._embed = lru_cache(maxsize=4096)(self._compute)

    def __call__(self, phrases: Sequence[str]) -> Array:
        """Unit vectors, one row a phrase."""
        return np.array([self._embed(phrase) for phrase in phrases])

    def stored(self, phrases: Sequence[str]) -> Array:
        """The same for a long, fixed list, kept on disk between runs."""
        key = hashlib.sha256(repr((self._templates, tuple(phrases))).encode()).hexdigest()[:16]
        name = f"{EXPORT_FOLDER}/{self._name}-{key}.npy"
        return np.load(derived_file(name, lambda path: np.save(path, self(phrases))))

    def _compute(self, phrase: str) -> Array:
        rows = self._tokenizer.encode_batch([text.format(phrase) for text in self._templates])
        mean = self._network(np.array([row.ids for row in rows]))[0].mean(0)
        return mean / np.linalg.norm(mean)
