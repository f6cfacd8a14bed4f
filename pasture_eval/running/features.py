"""Keeps what the image models computed, so that no frame goes through a model twice."""

import hashlib
import time
from pathlib import Path

import diskcache
import numpy as np
from filelock import FileLock

from cow_nav.geometry import Array
from cow_nav.localization.models.runtime import Network


class FeatureCache:
    """Outputs are kept exactly, so a hit changes no result, and with what they cost to compute."""

    def __init__(self, folder: Path, size_limit: int) -> None:
        self._folder = folder
        self._store = diskcache.Cache(
            folder, size_limit=size_limit, eviction_policy="least-recently-used", cull_limit=4
        )
        self.hits = 0
        self.seconds_saved = 0.0  # of CPU, less those that the cache itself took

    def wrap(self, model: str, network: Network) -> Network:
        def run(*inputs: Array) -> list[Array]:
            began = time.process_time()
            outputs, cost = self._fetch(_key(model, inputs), network, inputs)
            self.seconds_saved += cost - (time.process_time() - began)
            return outputs

        return run

    def _fetch(
        self, key: str, network: Network, inputs: tuple[Array, ...]
    ) -> tuple[list[Array], float]:
        # Episodes that share a start ask for the same frame at the same moment.
        with FileLock(self._folder / f"{key[:2]}.lock"):
            entry = self._store.get(key)
            self.hits += entry is not None
            if entry is None:
                began = time.process_time()
                entry = network(*inputs), time.process_time() - began
                self._store.set(key, entry)
            return entry


def _key(model: str, inputs: tuple[Array, ...]) -> str:
    digest = hashlib.sha256(repr((model, [(a.shape, a.dtype.str) for a in inputs])).encode())
    for array in inputs:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
