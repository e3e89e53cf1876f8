"""Whether the parts of a restored combiner fit together."""

from typing import Any

from combitree.tree.checks import (
    check_rules,
    require,
    require_count,
    require_distinct,
    require_lengths,
)


def check_combiner(model: Any) -> None:
    blend = model.blend_
    corrections = [tree for trees in blend.corrections for tree in trees]
    check_rules([blend.regions, *corrections], model.schema_)
    require(blend.classifies == hasattr(model, "classes_"), "its classes do not suit its loss")
    if blend.classifies:
        require_distinct(model.classes_.tolist(), "classes")
        require_lengths(model, blend.width, "classes")
    require_distinct(model.model_names_, "model_names")
    require_lengths(model, blend.models, "model_names", "model_columns", "input_spreads")
    require_lengths(model, len(model.schema_.names), "feature_importances")
    for name, column in (model.cv_results_ or {}).items():
        require_count(len(column), blend.models + 2, f"cv_results' {name}")
    if hasattr(model, "n_rounds_"):
        require(blend.regions.n_leaves == 1, "a boosted combiner starts from several regions")
        require(max(map(len, blend.corrections)) <= 101 * model.n_rounds_, "n_rounds is too few")
    else:
        require(not corrections, "a single tree has boosted corrections")
        _check_tree(model)


def _check_tree(model: Any) -> None:
    blend, leaves = model.blend_, model.n_leaves_
    require_count(blend.regions.n_leaves, leaves, "the tree", "leaves")
    require_lengths(model, leaves - 1, "split_recurrence")
    outcomes = blend.width if blend.classifies else 1
    for name, width in ("region_outcomes", outcomes), ("region_losses", blend.models):
        table = getattr(model, f"{name}_")
        require(table is None or table.shape == (leaves, width), f"{name} has the wrong shape")
    steps = len(model.pruning_path_["ccp_alphas"])
    for name, column in model.pruning_path_.items():
        if len(column) or name != "held_out_losses":
            require_count(len(column), steps, f"pruning_path's {name}")
    gaps = model.features_with_gaps_
    require(max(gaps, default=-1) < len(model.schema_.names), "features_with_gaps is out of range")
