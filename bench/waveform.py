"""The waveform problem of Breiman, Friedman, Olshen and Stone (1984)."""

import numpy as np
from numpy.typing import NDArray

_PEAKS = np.array([7, 15, 11])
_PAIRS = np.array([[0, 1], [0, 2], [1, 2]])


def waveform(rows: int, rng: np.random.Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Each of three classes blends two of three triangular waves, seen with noise at 21 points."""
    waves = np.maximum(6 - abs(np.arange(1, 22) - _PEAKS[:, None]), 0)
    y = rng.integers(3, size=rows)
    share = rng.random((rows, 1))
    signal = share * waves[_PAIRS[y, 0]] + (1 - share) * waves[_PAIRS[y, 1]]
    return signal + rng.normal(size=signal.shape), y
