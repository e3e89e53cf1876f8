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
    row_weight: float  # What one row's worth of evidence weighs.
    smoothing: float  # Added to probabilities before their log-odds are taken.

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
    weights_are_counts: bool,
) -> Training:
    if source.rows == 0:
        raise ValueError("X has no rows")
    known, labels = _classes_and_labels(y, source.rows, classes)
    names, arrays = read_probas(probas, source.rows, known)
    weights = None if sample_weight is None else _row_counts(sample_weight, source.rows)
    # Uneven weights say less than their sum suggests: Kish's effective size is sum(w) / this.
    row_weight = (
        1.0
        if weights is None or weights_are_counts
        else float(np.square(weights).sum() / weights.sum())
    )
    features = (
        source.worth_splitting() if split_on is None else source.positions(split_on, "split_on")
    )
    rare = min(min_leaf, _RARE_CATEGORY_ROWS) * row_weight
    schema, table = learn_schema(source, features, rare * (1 - 1e-9), weights)
    smoothing = _smoothing(np.bincount(labels, weights))
    return Training(schema, table, known, labels, names, arrays, weights, row_weight, smoothing)


def _smoothing(totals: NDArray[Any]) -> float:
    """Far below the rarest class's share, or its probabilities would all look alike."""
    return float(np.clip(0.02 * totals[totals > 0].min() / totals.sum(), 1e-8, 0.002))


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


def _row_counts(sample_weight: Any, rows: int) -> NDArray[np.float64]:
    """Weights count as rows. Shares that sum to one would leave no region with enough rows, and
    enormous weights would overflow, so their mean is brought within range."""
    weights = check_weights(sample_weight, "sample_weight", rows)
    largest = float(weights.max())
    relative = float((weights / largest).sum() / np.count_nonzero(weights))
    mean = min(max(relative * largest, 1.0), _HEAVIEST_MEAN_WEIGHT)
    if mean != relative * largest:
        weights = weights / largest * (mean / relative)
    return weights
