"""Regions that come from a fitted tree."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from combitree.combination.tree_learner import TreeLearner
from combitree.evidence.partitions import Leaves
from combitree.export.models import combiner_in
from combitree.readers import read_trees
from combitree.tree import Tree

_WANTED = "regions must be None, a column of X, or one fitted tree or a stack that holds one"


def leaves_of(model: Any, X: Any) -> Leaves:
    if hasattr(model, "fit"):
        check_is_fitted(model)
    if (combiner := combiner_in(model)) is not None:
        if not isinstance(combiner, TreeLearner):
            raise TypeError(f"{_WANTED}; a {type(combiner).__name__} has no one set of regions")
        return Leaves(Tree(combiner.blend_.regions, combiner.schema_), X)
    if isinstance(tree := getattr(model, "tree_", model), Tree):
        return Leaves(tree, X)
    if not hasattr(model, "fit") or len(trees := read_trees(model)) != 1:
        raise TypeError(f"{_WANTED}; got {type(model).__name__}")
    return Leaves(trees[0], X)


def blends_of(combiner: Any, X: Any, predictions: Any) -> NDArray[np.float64]:
    """The answers of the tree and of its global blend: (rows, 2, outputs)."""
    root = copy(combiner)
    root.blend_ = combiner.blend_.root_only()
    method = "predict_proba" if hasattr(combiner, "predict_proba") else "predict"
    answers = [getattr(each, method)(X, predictions) for each in (combiner, root)]
    return np.stack([answer.reshape(len(answer), -1) for answer in answers], axis=1)
