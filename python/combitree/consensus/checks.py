"""Whether the parts of a restored consensus fit together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from combitree.tree.checks import (
    require,
    require_count,
    require_lengths,
)
from combitree.tree.nodes import Nodes


def check_consensus(model: Any) -> None:
    _check_support(model.tree_, model.support_)
    require(np.array_equal(model.classes_, model.tree_.classes), "classes are not the tree's")
    size = len(model.distances_)
    require_lengths(model, size, "sites")
    require(model.medoid_index_ is None or model.medoid_index_ < size, "medoid_index is too large")
    likelihood = model.tau_, model.log_likelihood_, model.features_, model.max_depth_
    require(
        len({part is None for part in likelihood}) == 1,
        "tau, log_likelihood, features and max_depth must all be given, or none",
    )


def check_mixture(model: Any) -> None:
    count, labels = model.n_components_, model.labels_
    require(count > 0, "n_components is 0")
    require_lengths(model, count, "trees", "centers", "supports", "taus", "weights")
    require_lengths(model, len(labels), "responsibilities", "sites")
    require_count(model.responsibilities_.shape[1], count, "a row of responsibilities")
    require(bool(((labels >= -1) & (labels < count)).all()), "labels is out of range")
    for tree, support in zip(model.trees_, model.supports_, strict=True):
        _check_support(tree, support)


def _check_support(tree: Any, support: Sequence[Any]) -> None:
    splits = Nodes.of(tree.structure).splits.tolist()
    require(sorted(s.node for s in support) == splits, "support must have one entry a split")
