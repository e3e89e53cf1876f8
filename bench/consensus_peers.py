"""Other ways to get one small tree from a model. Each gets the model's answers on `rows`."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pystreed import STreeDClassifier, STreeDRegressor
from sklearn.ensemble import GradientBoostingRegressor

from combitree import ConsensusTree

Array = NDArray[Any]
CUTS = 100


def rows_searched(model: Any, X: Array) -> Array:
    """X, and the synthetic rows that a consensus asks the model about."""
    asked = []

    def answer(rows: Array) -> Array:
        asked.append(rows)
        return model.predict_proba(rows)

    ConsensusTree(max_leaves=2).fit(answer, X)
    plain = len(asked)
    ConsensusTree(max_leaves=2, smooth=False).fit(answer, X)
    return np.vstack([X, asked[plain - 1]]) if 2 * plain > len(asked) else X


def useful_cuts(rows: Array, chances: Array) -> tuple[Array, Array]:
    """The features and thresholds that gain most in a small boosted model of the chances."""
    edges = [np.unique(np.quantile(c, np.linspace(0, 1, 65), method="lower")) for c in rows.T]
    bins = np.column_stack([np.searchsorted(e, c) for e, c in zip(edges, rows.T, strict=True)])
    guide = GradientBoostingRegressor(n_estimators=60, max_depth=4, subsample=0.2, random_state=0)
    splits = []
    for (member,) in guide.fit(bins, chances).estimators_:
        tree = member.tree_
        at, error = tree.children_left >= 0, tree.impurity * tree.n_node_samples
        gains = error - error[tree.children_left] - error[tree.children_right]
        splits += zip(tree.feature[at], tree.threshold[at].astype(int), gains[at], strict=True)
    best = pd.DataFrame(splits).groupby([0, 1])[2].sum().nlargest(CUTS).index
    return np.array([f for f, _ in best]), np.array([edges[f][at] for f, at in best])


def optimal_trees(rows: Array, chances: Array, X_test: Array, depth: int) -> tuple[Array, Array]:
    """The test rows' chances and labels by STreeD's trees, which are optimal on the useful cuts."""
    features, thresholds = useful_cuts(rows, chances)
    seen, new = ((X[:, features] <= thresholds).astype(np.int32) for X in (rows, X_test))
    limits = {"max_depth": depth, "cost_complexity": 0.0}
    by_gap = STreeDRegressor(regression_lower_bound="equivalent", **limits).fit(seen, chances)
    by_labels = STreeDClassifier(**limits).fit(seen, (chances > 0.5).astype(np.int32))
    return by_gap.predict(new), by_labels.predict(new)
