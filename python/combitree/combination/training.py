"""A combiner's training data, checked and in the core's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.combination.outputs import Outputs
from combitree.combination.predictions import Predictions, read_predictions
from combitree.data.alignment import index_of
from combitree.data.copies import find_copies
from combitree.data.folds import Folds, Rows, plan_folds
from combitree.data.schema import Schema, learn_schema
from combitree.data.sources import source_of
from combitree.data.targets import check_weights, encode_labels, evidence_weights

_RARE_CATEGORY_ROWS = 5


@dataclass(frozen=True)
class Arguments:
    """Those of `fit`.

    batches: for each row, which fold's models made its predictions, if a stack knows.
    """

    X: Any
    y: Any
    predictions: Any
    sample_weight: Any = None
    groups: Any = None
    classes: Any = None
    split_on: Any = None
    feature_names: Any = None
    batches: NDArray[np.uint8] | None = None


@dataclass(frozen=True)
class Training:
    schema: Schema
    table: _core.Table
    target: NDArray[Any]  # Class codes, or real numbers.
    predictions: Predictions
    weights: NDArray[np.float64] | None
    rows: Rows
    batches: NDArray[np.uint8] | None

    def folds(self, cv: Any, seed: int) -> Folds:
        folds = plan_folds(cv, self.rows, seed, self.target)
        return replace(folds, batches=self.batches) if folds.batches is None else folds


def read_training(given: Arguments, read_target: Any, min_leaf: int) -> tuple[Training, Outputs]:
    """`read_target(given, rows)` returns the target and the Outputs."""
    source = source_of(given.X)
    source.name_columns(given.feature_names)
    if source.rows == 0:
        raise ValueError("X has no rows")
    target, outputs = read_target(given, source.rows)
    index = index_of(given.y if index_of(given.X) is None else given.X)
    predictions = read_predictions(given.predictions, source.rows, outputs, index)
    copies = find_copies(source, target)
    weights = evidence_weights(given.sample_weight, source.rows, copies)
    groups = None if given.groups is None else encode_labels(given.groups, source.rows, "groups")[1]
    rows = Rows(source.rows, target if outputs.classifies else None, groups, copies)
    features = None if given.split_on is None else source.positions(given.split_on, "split_on")
    counted = None if weights is None else weights > 0
    schema, table = learn_schema(source, features, min(min_leaf, _RARE_CATEGORY_ROWS), counted)
    source.require_exact(features)
    return Training(schema, table, target, predictions, weights, rows, given.batches), outputs


def prior_weights(prior: Any, names: list[str]) -> list[float]:
    """One for each model, summing to one; or none. A model that a dict leaves out gets 0."""
    if prior is None:
        return []
    if hasattr(prior, "items"):
        named: Mapping[str, Any] = {str(name): weight for name, weight in prior.items()}
        if unknown := [name for name in named if name not in names]:
            raise ValueError(f"prior names the model {unknown[0]!r}, but the models are {names}")
        prior = [named.get(name, 0) for name in names]
    if np.shape(prior) != (len(names),):
        raise ValueError(
            f"prior must be a dict, or have a weight for each of {names}; got {prior!r}"
        )
    weights = check_weights(prior, "prior", len(names))
    weights = weights / weights.max()
    return list(weights / weights.sum())
