"""A combiner's training data, checked and in the core's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.combination.probas import Arrays, read_probas
from combitree.data.schema import Schema, learn_schema
from combitree.data.sources import Source
from combitree.data.targets import check_weights, encode_labels

_RARE_CATEGORY_ROWS = 5
_HEAVIEST_MEAN_WEIGHT = 1e6


@dataclass(frozen=True)
class Training:
    schema: Schema
    table: _core.Table
    classes: NDArray[Any]
    labels: NDArray[np.int32]
    names: list[str]
    probas: Arrays
    weights: NDArray[np.float64] | None
    row_weight: float  # The mean of the positive weights.

    @property
    def rows(self) -> int:
        return self.table.rows


def read_training(
    source: Source,
    y: Any,
    probas: Any,
    sample_weight: Any,
    *,
    classes: Any,
    split_on: Any,
    min_leaf: int,
) -> Training:
    if source.rows == 0:
        raise ValueError("X has no rows")
    known, labels = _classes_and_labels(y, source.rows, classes)
    names, arrays = read_probas(probas, source.rows, known)
    weights, row_weight = _row_counts(sample_weight, source.rows)
    features = None if split_on is None else source.positions(split_on, "split_on")
    schema, table = learn_schema(source, features, min(min_leaf, _RARE_CATEGORY_ROWS), weights)
    return Training(schema, table, known, labels, names, arrays, weights, row_weight)


def _classes_and_labels(y: Any, rows: int, classes: Any) -> tuple[NDArray[Any], NDArray[np.int32]]:
    known, labels = encode_labels(y, rows)
    if classes is not None:
        seen, known = known, encode_labels(classes)[0]
        place = {label: index for index, label in enumerate(known.tolist())}
        if strays := [label for label in seen.tolist() if label not in place]:
            raise ValueError(f"y has the label {strays[0]!r}, which classes does not list")
        labels = np.array([place[label] for label in seen.tolist()], np.int32).take(labels)
    if len(known) < 2:
        raise ValueError(f"y has only one class, {known.tolist()[0]!r}; there must be two or more")
    if len(known) > _core.MOST_CLASSES:
        raise ValueError(
            f"y has {len(known)} classes, and the limit is {_core.MOST_CLASSES}; is it continuous?"
        )
    return known, labels


def _row_counts(sample_weight: Any, rows: int) -> tuple[NDArray[np.float64] | None, float]:
    """Weights count as rows. Shares that sum to one would leave no region with enough rows, and
    enormous weights would overflow, so their mean is brought within range."""
    if sample_weight is None:
        return None, 1.0
    weights = check_weights(sample_weight, "sample_weight", rows)
    largest = float(weights.max())
    relative = float((weights / largest).sum() / np.count_nonzero(weights))
    mean = min(max(relative * largest, 1.0), _HEAVIEST_MEAN_WEIGHT)
    if mean != relative * largest:
        weights = weights / largest * (mean / relative)
    return weights, mean
