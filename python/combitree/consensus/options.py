"""Checks of the arguments that the consensus functions share. Each gives options for the core."""

from typing import Any

import numpy as np

from combitree import _core
from combitree.data.options import check_integer

METRICS = ("topology", "partition", "matching", "disagreement")
UNLIMITED = 2**31 - 1
# With no limit on depth the normaliser diverges below tau = ln 4p, and estimates stick there.
MALLOWS_DEPTH = 4


def topology_of(depth_weights: Any, max_depth: Any) -> dict[str, Any]:
    depth = (
        UNLIMITED if max_depth is None else check_integer("max_depth", max_depth, 1, also="None")
    )
    return {"depth_weights": _depth_weights(depth_weights), "max_depth": depth}


def tree_space_of(depth_weights: Any, max_depth: Any) -> dict[str, Any]:
    """The topology of a Mallows model, whose trees must have a greatest depth."""
    depth = MALLOWS_DEPTH if max_depth is None else max_depth
    return topology_of(
        depth_weights, check_integer("max_depth", depth, 1, _core.DEEPEST_TREE_SPACE)
    )


def needs_rows(metric: str) -> ValueError:
    return ValueError(
        f"metric={metric!r} compares trees on rows, so it needs X. The rows need no labels; "
        "without any, use metric='topology'"
    )


def require_classes(metric: str, classes: Any) -> None:
    if metric == "disagreement" and classes is None:
        raise ValueError(
            "metric='disagreement' counts differing labels, but the model predicts numbers; use "
            "metric='partition'"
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
