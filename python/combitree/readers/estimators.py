"""scikit-learn's trees, forests and Bagging."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree.readers.naming import spread_columns
from combitree.readers.refusals import BOOSTED
from combitree.readers.thresholds import through_float32
from combitree.readers.wrappers import schema_of, unwrap
from combitree.tree import Tree
from combitree.tree.nodes import Nodes, Way

_TREES = (DecisionTreeClassifier, DecisionTreeRegressor)
_BAGGING = (ensemble.BaggingClassifier, ensemble.BaggingRegressor)
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BATCH_NODES = 8192  # Enough to spread NumPy's cost a call, and few enough to stay in cache.


def read_estimator(source: Any, feature_names: tuple[str, ...] | None) -> list[Tree]:
    model, steps = unwrap(source)
    members = _members(model)
    schema = schema_of(model, steps, feature_names)
    classes = np.array(model.classes_) if is_classifier(model) else None
    columns = model.estimators_features_ if isinstance(model, _BAGGING) else None
    trees = []
    for index, nodes in enumerate(_nodes_of(members)):
        if columns is not None:
            nodes.feature = np.append(columns[index], -1)[nodes.feature]
            if classes is not None:  # A member knows the classes it drew, by their positions.
                drawn = members[index].classes_.astype(np.intp)
                nodes.values = spread_columns(nodes.values, drawn, len(classes))
        trees.append(Tree(nodes.build(), schema, classes, steps))
    return trees


def _is_boosting_stages(source: Any) -> bool:
    """Gradient boosting keeps its trees in an array of stages by classes."""
    is_matrix = isinstance(source, np.ndarray) and source.ndim == 2
    return is_matrix and isinstance(next(source.flat, None), _TREES)


def _advice(source: Any) -> str:
    if isinstance(getattr(source, "tree_", None), Tree):
        return ". Pass its tree_"
    if len(getattr(source, "shape", ())) > 1:
        return ". The trees come first, and a table of rows goes in X"
    return ""


def _members(model: Any) -> Sequence[Any]:
    kind = type(model).__name__
    if not isinstance(model, _TREES + _FORESTS + _BAGGING):
        library = type(model).__module__.partition(".")[0]
        if "Boost" in kind or library in ("xgboost", "lightgbm", "catboost"):
            raise ValueError(f"source is a {kind}, which is boosted. {BOOSTED}")
        if _is_boosting_stages(model):
            raise ValueError(f"source is the estimators_ of a boosted model. {BOOSTED}")
        raise TypeError(
            "source must be a fitted scikit-learn decision tree, random forest, extra trees or "
            f"Bagging of trees, or the path of a PMML file or of rpart's printout; got {kind}"
            + _advice(model)
        )
    if not hasattr(model, "tree_" if isinstance(model, _TREES) else "estimators_"):
        raise NotFittedError(f"source is a {kind} that is not fitted; call its fit first")
    members = [model] if isinstance(model, _TREES) else model.estimators_
    if not members:
        raise NotFittedError(f"source is a {kind} with no trees; call its fit first")
    first = members[0]
    if not isinstance(first, _TREES):
        raise TypeError(
            f"source is a {kind} of {type(first).__name__}; its estimator must be a decision tree"
        )
    if first.n_outputs_ != 1:
        raise ValueError(
            f"source is a {kind} with {first.n_outputs_} outputs, but a Tree predicts one; fit a "
            "model to each column of y"
        )
    if np.any(getattr(first, "is_categorical_", None)):
        raise ValueError(
            f"source is a {kind} with categorical_features, whose splits scikit-learn does not "
            "publish; encode those columns in a Pipeline instead"
        )
    return members


def _nodes_of(members: Sequence[Any]) -> Iterator[Nodes]:
    batch, nodes = [], 0
    for member in members:
        batch.append(member.tree_)
        nodes += member.tree_.node_count
        if nodes >= _BATCH_NODES:
            yield from _batch_nodes(batch)
            batch, nodes = [], 0
    if batch:
        yield from _batch_nodes(batch)


def _batch_nodes(batch: list[Any]) -> Iterator[Nodes]:
    def joined(field: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, field) for tree in batch])

    left, right = joined("children_left"), joined("children_right")
    count, splits = joined("weighted_n_node_samples"), np.flatnonzero(left >= 0)
    feature, label = np.maximum(joined("feature"), -1), np.full(len(left), -1)
    threshold, fallback = np.zeros(len(left)), np.full(len(left), Way.REFUSE.value)
    threshold[splits] = through_float32(joined("threshold")[splits])
    fallback[splits] = np.where(joined("missing_go_to_left")[splits], Way.LEFT, Way.RIGHT)
    end = 0
    for tree in batch:
        own = slice(end, end := end + tree.node_count)
        yield Nodes(
            left[own],
            right[own],
            feature[own],
            threshold[own],
            fallback[own],
            count[own],
            label[own],
            tree.value[:, 0],
        )
