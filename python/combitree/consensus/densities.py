"""One feature's distribution in each class, fitted by EM to counts of rows in boxes.

cells: a value in each cell. The last is NaN, for "missing".
allowed: (boxes, cells), true where the box has the cell. Box 0 has all that can occur.
counts: (boxes, classes). The fits return (cells, classes) chances.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from combitree.consensus.tuning import EM_STEPS, PRIOR_ROWS, THRESHOLD_SPREAD

Floats = NDArray[np.float64]
_LEAST = 1e-12


def category_chances(cells: Floats, allowed: NDArray[np.bool_], counts: Floats) -> Floats:
    boxes, counts = _telling(allowed, counts)
    chances = np.repeat(allowed[:1].T / allowed[0].sum(), counts.shape[1], axis=1)
    for _ in range(EM_STEPS):
        chances = _shrunk(_expected(boxes, counts, chances) + _LEAST * allowed[:1].T)
    return chances


def interval_chances(cells: Floats, allowed: NDArray[np.bool_], counts: Floats) -> Floats:
    """A normal distribution for each class, and a chance of being missing."""
    boxes, counts = _telling(allowed, counts)
    edges = _scores(cells[:-2])[:, None]
    mean, spread = np.zeros(counts.shape[1]), np.ones(counts.shape[1])
    missing, zeros = 0.1 * allowed[0, -1] * spread, mean[None]
    for _ in range(EM_STEPS):
        z = (edges - mean) / spread
        mass = np.diff(ndtr(z), axis=0, prepend=zeros, append=zeros + 1) + _LEAST
        chances = np.vstack([mass * (1 - missing), missing + _LEAST])
        expected = _expected(boxes, counts, chances) + _LEAST
        # The first two moments of z within each interval.
        height = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        first = -np.diff(height, axis=0, prepend=zeros, append=zeros) / mass
        second = 1 - np.diff(z * height, axis=0, prepend=zeros, append=zeros) / mass
        rows = expected[:-1].sum(axis=0)
        z_sums, z_squares = ((expected[:-1] * each).sum(axis=0) for each in (first, second))
        sums = rows * mean + spread * z_sums
        squares = rows * mean**2 + 2 * mean * spread * z_sums + spread**2 * z_squares
        overall = sums.sum() / rows.sum()
        variance = squares.sum() / rows.sum() - overall**2
        mean = (sums + PRIOR_ROWS * overall) / (rows + PRIOR_ROWS)
        scatter = squares - 2 * mean * sums + rows * mean**2 + PRIOR_ROWS * variance
        spread = np.sqrt(np.maximum(scatter / (rows + PRIOR_ROWS), _LEAST))
        missing = _shrunk(np.vstack([rows, expected[-1]]))[1] * allowed[0, -1]
    return chances


def _scores(thresholds: Floats) -> Floats:
    """The thresholds on the scale where EM starts, which has them a little closer than rows."""
    if len(thresholds) < 2:
        return np.zeros(len(thresholds))
    scaled = thresholds / np.abs(thresholds).max()
    return np.asarray(THRESHOLD_SPREAD * (scaled - scaled.mean()) / scaled.std())


def _telling(allowed: NDArray[np.bool_], counts: Floats) -> tuple[Floats, Floats]:
    """Rows that may lie anywhere would only slow EM down."""
    kept = counts.any(axis=1) & (allowed != allowed[0]).any(axis=1)
    return allowed[kept].astype(np.float64), counts[kept]


def _expected(boxes: Floats, counts: Floats, chances: Floats) -> Floats:
    """The rows of each class in each cell, if each box shares its own out by the chances."""
    return chances * (boxes.T @ (counts / (boxes @ chances)))


def _shrunk(rows: Floats) -> Floats:
    """Each class's shares, pulled toward those of all classes."""
    pulled = rows + PRIOR_ROWS * rows.sum(axis=1, keepdims=True) / rows.sum()
    return np.asarray(pulled / pulled.sum(axis=0))
