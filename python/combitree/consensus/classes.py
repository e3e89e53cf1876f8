"""Pooling the class shares of sources that have not all seen the same classes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from combitree.consensus.regions import ratio
from combitree.consensus.tuning import TELLING_ABSENCE

_STEPS = 30


def known_classes(shares: NDArray[np.float64], rows: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which classes each source can speak of, from its class shares and rows (0 if not known).

    Those are the classes that it saw, and those too rare for their absence to be a surprise.
    """
    seen = shares > 0
    usual = ratio(shares.sum(axis=0), seen.sum(axis=0))
    return np.asarray(seen | (np.where(rows > 0, rows, 1e300)[:, None] * usual < TELLING_ABSENCE))


def pooled_shares(
    answers: Sequence[NDArray[np.float64]], weights: NDArray[np.float64], known: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """The weighted mean of (rows, classes) shares, where a source tells only how the classes that
    it knows divide their part. It takes that part from the pool, so this finds a fixed point."""
    heard = weights @ known
    pooled = np.ones_like(answers[0]) / known.shape[1]
    for _ in range(1 if known.all() else _STEPS):
        parts = zip(answers, weights, (pooled @ known.T).T, strict=True)
        told = sum(own * (weight * part[:, None]) for own, weight, part in parts)
        pooled = ratio(np.asarray(told), heard)
        pooled = ratio(pooled, pooled.sum(axis=1, keepdims=True))
    return pooled
