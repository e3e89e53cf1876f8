"""Other programs' comparisons, as the largest double that still goes left."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray


def through_float32(thresholds: ArrayLike) -> NDArray[np.float64]:
    """The t' for which x <= t' exactly when float32(x) <= t."""
    exact = np.asarray(thresholds, np.float64)
    with np.errstate(over="ignore", under="ignore"):
        nearest = exact.astype(np.float32)
        low = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        high = np.nextafter(low, np.float32(np.inf))
        # Rounding treats an infinity as the next power of two after the largest float32.
        ends = np.clip(np.array([low, high], np.float64), -(2.0**128), 2.0**128)
        middle = (ends[0] + ends[1]) / 2
        folded = np.where(middle.astype(np.float32) == low, middle, np.nextafter(middle, -np.inf))
    return np.where(exact == np.inf, np.inf, folded)


@lru_cache(4096)
def bounds_of(value: float, narrow_cell: bool, narrow_value: bool) -> tuple[float, float]:
    """The thresholds for x < value and for x <= value. The flags first cast either to float32."""
    if narrow_value:
        with np.errstate(over="ignore", under="ignore"):
            value = float(np.float32(value))
    bounds = math.nextafter(value, -math.inf), value
    below, up_to = through_float32(bounds).tolist() if narrow_cell else bounds
    return below, up_to
