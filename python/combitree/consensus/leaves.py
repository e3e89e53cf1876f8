"""What a consensus tree's nodes hold: values, labels and counts of rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus.regions import Regions, ratio, summed_upwards
from combitree.consensus.tuning import LEANING_ERRORS, LEANING_RATIO, RARE_RATIO
from combitree.data.labels import LabelIndex
from combitree.data.targets import as_vector, encode_labels
from combitree.tree.nodes import Nodes


def class_codes(y: Any, classes: NDArray[Any], rows: int | None) -> NDArray[np.intp]:
    """Each label's position among the classes, or -1."""
    labels, codes = encode_labels(y, rows)
    places = map(LabelIndex(classes, "y").find, labels.tolist())
    return np.array([-1 if place is None else place for place in places], np.intp).take(codes)


def outcomes_of(y: Any, classes: NDArray[Any] | None, rows: int) -> NDArray[Any]:
    """Each row's class position, or its value for regression."""
    if classes is not None:
        codes = class_codes(y, classes, rows)
        if (codes < 0).any():
            raise ValueError(
                f"y has the label {as_vector(y, 'y').tolist()[codes.argmin()]!r}, but the trees "
                f"know {classes.tolist()[:20]}. Match them with read_trees(source, rename=...), or "
                "add it with classes="
            )
        return codes
    vector = as_vector(y, "y", rows)
    try:
        values = vector.astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(
            "y must hold one number a row, because the model predicts numbers"
        ) from None
    if not np.isfinite(values).all():
        raise ValueError("y contains NaN or infinity; drop those rows")
    return values


def revalued(
    regions: Regions, values: NDArray[np.float64], votes: NDArray[np.float64] | None
) -> Nodes:
    """Nodes that no row reaches keep what they have. Labels follow `votes`, or else the values."""
    nodes, reached = regions.nodes, regions.rows > 0
    label = np.where(reached, -1 if votes is None else votes.argmax(axis=1), nodes.label)
    values = np.where(reached[:, None], values, nodes.values)
    return replace(nodes, values=values, label=label, count=regions.rows)


def sparing_rare_classes(
    smoothed: NDArray[np.float64], real: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The smoothed shares, but the real rows' own in a node that smoothing takes from a rare class.

    A rare row's neighbours are mostly of other classes, so the synthetic rows made from it are too.
    """
    overall = real[0]
    lost = RARE_RATIO * overall[real.argmax(axis=1)] < overall[smoothed.argmax(axis=1)]
    return np.where(lost[:, None], real, smoothed)


def observed(regions: Regions, nodes: Nodes, y: NDArray[Any], classifies: bool) -> Nodes:
    """The nodes with the observed means for values.

    A model that favours a class by weights, costs or a threshold has its labels kept, since the
    largest observed share would undo that choice.
    """
    if not classifies:
        return revalued(regions, regions.means(y[:, None]), None)
    size, width = nodes.values.shape
    sums = np.bincount(regions.ends.astype(np.intp) * width + y, regions.weights, size * width)
    shares = ratio(summed_upwards(regions.nodes, sums.reshape(size, width)), regions.mass[:, None])
    largest = nodes.values.argmax(axis=1)
    labels = np.where(nodes.label < 0, largest, nodes.label)
    given, seen = nodes.values[0], shares[0]
    error = np.sqrt(given * (1 - given).clip(min=0) / len(y))
    leans = (given > LEANING_RATIO * seen) & (given - seen > LEANING_ERRORS * error)
    keeps_labels = leans.any() or (labels != largest).any()
    return revalued(regions, shares, labels[:, None] == np.arange(width) if keeps_labels else None)


def with_whole_rows(nodes: Nodes, rows: int) -> _core.Tree:
    """The tree, with `rows` shared out whole among its leaves in proportion to their counts."""
    own = np.where(nodes.left < 0, nodes.count, 0)
    reached = np.round(ratio(own.cumsum(), own.sum()) * rows)
    return replace(nodes, count=summed_upwards(nodes, np.diff(reached, prepend=0))).build()
