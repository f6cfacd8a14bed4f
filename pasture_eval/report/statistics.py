"""Means over splits, with 95% intervals from resampling whole homes."""

from collections.abc import Sequence

import numpy as np

from cow_nav.geometry import Array
from pasture_eval.running.records import EpisodeResult

RESAMPLES = 4000

Interval = tuple[float, float]


def estimate(
    results: Sequence[EpisodeResult], values: Sequence[float]
) -> tuple[float, Interval | None]:
    """The mean of the splits' means of a value for each result. One home gives no interval."""
    homes, home = np.unique([result.building for result in results], return_inverse=True)
    splits, split = np.unique([result.split for result in results], return_inverse=True)
    sums, counts = np.zeros((2, len(homes), len(splits)))
    np.add.at(sums, (home, split), values)
    np.add.at(counts, (home, split), 1)

    def means(weights: Array) -> Array:
        return np.ma.divide(weights @ sums, weights @ counts).mean(axis=-1)

    mean = float(means(np.ones(len(homes))))
    if len(homes) < 2:
        return mean, None
    chances = np.full(len(homes), 1 / len(homes))
    drawn = means(np.random.default_rng(0).multinomial(len(homes), chances, RESAMPLES))
    low, high = np.percentile(np.asarray(drawn), [2.5, 97.5]).tolist()
    return mean, (low, high)
