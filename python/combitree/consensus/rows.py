"""What the user hands over as `X`, `y` and `sample_weight`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.consensus.leaves import outcomes_of
from combitree.data.subsets import count_rows, take_rows
from combitree.data.targets import as_vector, check_weights


class Rows:
    """Without those of weight zero. `X`, `y` and `weights` may each be None."""

    def __init__(self, X: Any, y: Any, sample_weight: Any = None) -> None:
        self.X, self.y = X, y
        self.weights: NDArray[np.float64] | None = None
        if X is None:
            for name, given in ("y", y), ("sample_weight", sample_weight):
                if given is not None:
                    raise ValueError(
                        f"{name} was given without X; give the rows that it belongs to"
                    )
            return
        if hasattr(X, "collect") and not hasattr(X, "shape"):
            raise TypeError("X is a lazy frame; collect it first")
        if count_rows(X) == 0:
            raise ValueError("X has no rows; give at least one, or leave X out")
        if sample_weight is not None:
            weights = check_weights(sample_weight, "sample_weight", count_rows(X))
            weights = weights / weights.max()
            kept = np.flatnonzero(weights)
            if len(kept) < len(weights):
                self.X = take_rows(X, kept)
                self.y = None if y is None else as_vector(y, "y", len(weights))[kept]
            self.weights = None if (weights[kept] == 1).all() else weights[kept]

    def outcomes(self, classes: NDArray[Any] | None) -> NDArray[Any] | None:
        return None if self.y is None else outcomes_of(self.y, classes, count_rows(self.X))
