"""Whether the parts of a restored model fit together. Saved files and pickles both come here."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from combitree import _core
from combitree.data.schema import Schema


def check_trees(structures: list[_core.Tree], schema: Schema, classes: Any) -> None:
    """For trees that predict, and that share a schema and classes."""
    _check_rules(structures, schema)
    width = 1
    if classes is not None:
        width = len(classes)
        _require_distinct(classes.tolist(), "classes")
    for structure in structures:
        _require_count(structure.width, width, "a tree's node", "values")
    _require(width > 0, "classes is empty")


def check_combiner(model: Any) -> None:
    *_, models, classes, regions, corrections = model.blend_.arguments()
    _check_rules([regions, *(tree for trees in corrections for tree in trees)], model.schema_)
    _require_distinct(model.classes_.tolist(), "classes")
    _require_distinct(model.model_names_, "model_names")
    _require_lengths(model, classes, "classes")
    _require_lengths(model, models, "model_names")
    _require_lengths(model, len(model.schema_.names), "feature_importances")
    for name, column in (model.cv_results_ or {}).items():
        _require_count(len(column), models + 2, f"cv_results' {name}")
    if hasattr(model, "n_rounds_"):
        scored = len(model.held_out_losses_)
        _require(not scored or model.n_rounds_ < scored, "n_rounds is beyond held_out_losses")
        return
    _require(not any(corrections), "a single tree has boosted corrections")
    _require_count(regions.n_leaves, model.n_leaves_, "the tree", "leaves")
    steps = len(model.pruning_path_["ccp_alphas"])
    for name, column in model.pruning_path_.items():
        if len(column) or name != "held_out_losses":
            _require_count(len(column), steps, f"pruning_path's {name}")
    gaps = model.features_with_gaps_
    _require(max(gaps, default=-1) < len(model.schema_.names), "features_with_gaps is out of range")


def check_consensus(model: Any) -> None:
    _check_support(model.tree_, model.support_)
    _require(np.array_equal(model.classes_, model.tree_.classes), "classes are not the tree's")
    size = len(model.distances_)
    _require_lengths(model, size, "sites")
    _require(model.medoid_index_ is None or model.medoid_index_ < size, "medoid_index is too large")
    likelihood = model.tau_, model.log_likelihood_, model.features_, model.max_depth_
    _require(
        len({part is None for part in likelihood}) == 1,
        "tau, log_likelihood, features and max_depth must all be given, or none",
    )


def check_mixture(model: Any) -> None:
    count, labels = model.n_components_, model.labels_
    _require(count > 0, "n_components is 0")
    _require_lengths(model, count, "trees", "supports", "taus", "weights")
    _require_lengths(model, len(labels), "responsibilities", "sites")
    _require_count(model.responsibilities_.shape[1], count, "a row of responsibilities")
    _require(bool(((labels >= -1) & (labels < count)).all()), "labels is out of range")
    for tree, support in zip(model.trees_, model.supports_, strict=True):
        _check_support(tree, support)


def _check_rules(structures: list[_core.Tree], schema: Schema) -> None:
    _require_distinct(schema.names, "the list of features")
    counts = [-1] * len(schema.names)
    for feature, labels in schema.categories.items():
        _require(0 <= feature < len(counts), f"feature {feature} has categories but no name")
        _require_distinct(labels, f"feature {schema.names[feature]!r}")
        counts[feature] = len(labels)
    _core.check_features(structures, counts)


def _check_support(tree: Any, support: Sequence[Any]) -> None:
    splits = np.flatnonzero(tree.structure.state()["left"] >= 0).tolist()
    _require(sorted(s.node for s in support) == splits, "support must have one entry a split")


def _require_lengths(model: Any, expected: int, *names: str) -> None:
    for name in names:
        if (entries := getattr(model, f"{name}_")) is not None:
            _require_count(len(entries), expected, name)


def _require_count(found: int, expected: int, name: str, noun: str = "entries") -> None:
    _require(found == expected, f"{name} has {found} {noun}, but the rest calls for {expected}")


def _require_distinct(entries: Sequence[Any], name: str) -> None:
    _require(len(set(entries)) == len(entries), f"{name} repeats an entry")


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(f"the model is inconsistent: {problem}")
