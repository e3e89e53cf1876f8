"""Checks of the arguments that the consensus functions share."""

from typing import Any

import numpy as np

from combitree import _core
from combitree.data.options import check_choice, check_integer

METRICS = ("topology", "partition", "matching")
UNLIMITED = 2**31 - 1
# With no limit on depth the normaliser diverges below tau = ln 4p, and estimates stick there.
MALLOWS_DEPTH = 4


def metric_of(name: Any, X: Any) -> _core.Metric:
    check_choice("metric", name, METRICS)
    if name != "topology" and X is None:
        raise ValueError(
            f"metric={name!r} compares trees on rows, so it needs X. The rows need no labels; "
            "without any, use metric='topology'"
        )
    metric: _core.Metric = getattr(_core.Metric, name)
    return metric


def topology_of(depth_weights: Any, max_depth: Any) -> _core.Topology:
    if max_depth is None:
        return _core.Topology(_depth_weights(depth_weights), UNLIMITED)
    depth = check_integer("max_depth", max_depth, 1, also="None")
    return _core.Topology(_depth_weights(depth_weights), depth)


def tree_space_of(depth_weights: Any, max_depth: Any) -> _core.Topology:
    """The topology of a Mallows model, whose trees must have a greatest depth."""
    depth = MALLOWS_DEPTH if max_depth is None else max_depth
    return topology_of(
        depth_weights, check_integer("max_depth", depth, 1, _core.DEEPEST_TREE_SPACE)
    )


def require_topology(metric: str, **arguments: Any) -> None:
    for name, value in arguments.items():
        if metric != "topology" and value is not None:
            raise ValueError(
                f"{name} belongs to the topology metric, but the metric is {metric!r}; leave it "
                "out, or set metric='topology'"
            )


def _depth_weights(given: Any) -> list[float]:
    try:
        weights = np.asarray([1] if given is None else given, np.float64)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.ndim != 1 or not weights.size or not ((weights >= 1e-30) & (weights <= 1e30)).all():
        raise ValueError(
            "depth_weights must be a list of numbers from 1e-30 to 1e30, one a level from the root "
            f"down, such as [4, 2, 1]; got {given!r}. To ignore deep splits, set max_depth"
        )
    return list(weights)
