"""Regions in which different models win, found from their losses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.selection.tree import SelectionTree
from combitree.tree import Tree

# Each further region costs the others some power, and a small one can prove nothing.
_MOST_REGIONS, _LEAST_ROWS, _LEAST_SHARE = 8, 20, 0.02


class _SparingTree(SelectionTree):
    def _options(self, seed: int) -> dict[str, Any]:
        return super()._options(seed) | {"sparing": True}


def find_regions(
    X: Any, losses: NDArray[np.float64], weights: NDArray[np.float64], units: Any, seed: int
) -> Tree:
    """A selection tree whose options are the models and a draw. The draw is chosen where the two
    best models are less than half as far apart as they are overall, so a model that wins in one
    place and ties elsewhere is not credited with all of it."""
    gaps = losses - np.nanmean(losses, axis=1, keepdims=True)
    answered = ~np.isnan(gaps)
    gaps, answered = gaps[:, answered.any(axis=0)], answered[:, answered.any(axis=0)]
    usual = (weights @ np.nan_to_num(gaps)) / (weights @ answered)
    gaps = np.where(answered, gaps, usual)
    best = np.argsort(usual)[:2]
    draw = gaps[:, best].mean(axis=1) - np.ptp(usual[best]) / 4
    least = max(_LEAST_ROWS, int(_LEAST_SHARE * len(gaps)))
    tree = _SparingTree(_MOST_REGIONS, min_samples_leaf=least, random_state=seed)
    return tree.fit(X, np.c_[gaps, draw], weights, units if np.ptp(units) else None).tree_
