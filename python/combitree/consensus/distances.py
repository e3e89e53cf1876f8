"""Distances between all pairs of trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus.options import (
    METRICS,
    needs_rows,
    require_classes,
    require_topology,
    topology_of,
)
from combitree.consensus.rows import Rows
from combitree.consensus.sample import Sample
from combitree.data.options import check_choice, thread_count


def tree_distances(
    trees: Any,
    metric: str = "topology",
    X: Any = None,
    *,
    depth_weights: Any = None,
    max_depth: int | None = None,
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
    """The distance between every two trees, shape (trees, trees).

    trees: anything that `read_trees` takes, a list of such, or {site: such}.
    metric: "topology" adds up the splits that only one of the two has, naming a split by its
        feature and its ancestors' features and sides. "partition" is the mean over X of the squared
        gap between their class shares or values. "matching" is the share of pairs of X's rows that
        share a leaf in exactly one of them. "disagreement" is the share of rows that they label
        differently.
    depth_weights: for topology, what a split counts for at each level from the root down. The last
        stands for all deeper levels. By default every split counts 1.
    max_depth: for topology, ignore splits below this many levels.
    """
    check_choice("metric", metric, METRICS)
    if metric != "topology" and X is None:
        raise needs_rows(metric)
    require_topology(metric, depth_weights=depth_weights, max_depth=max_depth)
    options = topology_of(depth_weights, max_depth) | {"metric": metric}
    threads, sample = thread_count(n_jobs), Sample(trees)
    require_classes(metric, sample.classes)
    _core.require_memory(8.0 * sample.size**2, f"a distance matrix of {sample.size} trees")
    table = None if metric == "topology" else sample.table(Rows(X, None).X)
    if metric == "disagreement":  # Two labels' indicators differ in two places.
        return sample.labelled.distances(table, options | {"metric": "partition"}, threads) / 2
    return sample.core.distances(table, options, threads)
