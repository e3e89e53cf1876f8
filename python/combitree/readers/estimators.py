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
from combitree.readers.wrappers import schema_of, threshold_of, unwrap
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
    model, steps, decision = unwrap(source)
    members = _members(model)
    schema = schema_of(model, steps, feature_names)
    classes = np.array(model.classes_) if is_classifier(model) else None
    columns = model.estimators_features_ if isinstance(model, _BAGGING) else None
    trees = []
    for index, nodes in enumerate(_nodes_of(members, _draws(model))):
        if columns is not None:
            nodes.feature = np.append(columns[index], -1)[nodes.feature]
            if classes is not None:  # A member knows the classes it drew, by their positions.
                drawn = members[index].classes_.astype(np.intp)
                nodes.values = spread_columns(nodes.values, drawn, len(classes))
        if decision is not None:
            positive, threshold = threshold_of(decision)
            nodes.label = np.where(nodes.values[:, positive] >= threshold, positive, 1 - positive)
        trees.append(Tree(nodes.build(), schema, classes, steps))
    return trees


def is_mean_of_trees(source: Any) -> bool:
    """True if the model answers with the plain mean of trees that split on the columns of X."""
    model, steps, decision = unwrap(source)
    if isinstance(model, _BAGGING):
        model = getattr(model, "estimator_", None)
    first = (
        next(iter(getattr(model, "estimators_", [model])), None)
        if isinstance(model, _FORESTS)
        else model
    )
    is_plain = not np.any(getattr(first, "is_categorical_", None))
    return isinstance(model, _TREES + _FORESTS) and is_plain and steps is None and decision is None


def leaf_variance(source: Any) -> float:
    """The variance of y within a regression tree's or forest's leaves, or NaN if not recorded."""
    model = unwrap(source)[0]
    first = model.estimators_[0] if isinstance(model, _FORESTS + _BAGGING) else model
    if not isinstance(first, _TREES) or first.criterion not in ("squared_error", "friedman_mse"):
        return np.nan
    tree = first.tree_
    leaves = tree.children_left < 0
    return float(np.average(tree.impurity[leaves], weights=tree.weighted_n_node_samples[leaves]))


def refuse_loose_members(trees: list[Any], needs_labels: bool) -> None:
    """An ensemble's members know classes and columns only by position, or are terms of a sum.

    They are told by their seeds: an ensemble draws a large one for each, or shares a generator.
    """
    if len(trees) < 2 or not all(isinstance(tree, _TREES) for tree in trees):
        return
    if any(hasattr(tree, "feature_names_in_") or not hasattr(tree, "tree_") for tree in trees):
        return
    seeds, first = [tree.random_state for tree in trees], trees[0]
    if isinstance(seeds[0], np.random.RandomState):
        # Boosting's later stages fit residuals, whose mean is next to nothing.
        last = trees[-1].tree_
        is_loose = not is_classifier(first) and all(seed is seeds[0] for seed in seeds)
        is_loose = is_loose and (
            getattr(first, "criterion", "") == "friedman_mse"
            or last.value[0, 0, 0] ** 2 < 0.1 * last.impurity[0]
        )
    else:
        is_loose = all(type(seed) is int for seed in seeds) and len(set(seeds)) == len(seeds)
        is_loose = is_loose and np.median(seeds) > 2**25
        # A forest's members see every column, and regression has no classes to lose.
        if is_classifier(first):
            is_loose = is_loose and (needs_labels or first.classes_.dtype.kind != "f")
        else:
            is_loose = is_loose and first.max_features is None
    if is_loose:
        raise ValueError(
            "trees seems to be the estimators_ of an ensemble. Those know classes and columns only "
            "by position, or are terms of a sum, so pass the ensemble itself, or part of "
            "read_trees(ensemble). If they are trees of your own, pass them as {name: tree}"
        )


def _draws(model: Any) -> int | None:
    """How many rows a bootstrap draws for each tree."""
    if not getattr(model, "bootstrap", False):
        return None
    return getattr(model, "_n_samples_bootstrap", None) or getattr(model, "_max_samples", None)


def _rows_of(tree: Any, draws: int | None) -> NDArray[Any]:
    """Each node's rows, whatever their weights. A row drawn twice counts twice."""
    if draws is None:
        return np.asarray(tree.n_node_samples, np.float64)
    weights = tree.weighted_n_node_samples
    if weights[0] == draws and (weights == np.floor(weights)).all():
        return np.asarray(weights)
    return np.round(tree.n_node_samples * (draws / tree.n_node_samples[0]))


def _is_boosting_stages(source: Any) -> bool:
    """Gradient boosting keeps its trees in an array of stages by classes."""
    is_matrix = isinstance(source, np.ndarray) and source.ndim == 2
    return is_matrix and isinstance(next(source.flat, None), _TREES)


def _advice(source: Any) -> str:
    if isinstance(getattr(source, "tree_", None), Tree):
        return ". Pass its tree_"
    if hasattr(source, "predict"):
        return ". ConsensusTree().fit(model, X) takes any model, given rows"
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


def _nodes_of(members: Sequence[Any], draws: int | None) -> Iterator[Nodes]:
    batch, nodes = [], 0
    for member in members:
        batch.append(member.tree_)
        nodes += member.tree_.node_count
        if nodes >= _BATCH_NODES:
            yield from _batch_nodes(batch, draws)
            batch, nodes = [], 0
    if batch:
        yield from _batch_nodes(batch, draws)


def _batch_nodes(batch: list[Any], draws: int | None) -> Iterator[Nodes]:
    def joined(field: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, field) for tree in batch])

    left, right = joined("children_left"), joined("children_right")
    splits = np.flatnonzero(left >= 0)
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
            _rows_of(tree, draws),
            label[own],
            tree.value[:, 0],
        )
