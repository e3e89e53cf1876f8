"""Bringing a combiner of format 1, from a file or a pickle, up to date."""

from typing import Any

from combitree import _core
from combitree.data.schema import Schema
from combitree.tree.nodes import CategorySets, Nodes, Unlisted, Way

_NOT_RECORDED = ("input_spreads_", "region_outcomes_", "region_losses_", "split_recurrence_")


def migrate(model: Any) -> None:
    state, blend = vars(model), model.blend_
    if state.get("classes_", ()) is None:  # A regressor's file has a null there.
        del state["classes_"]
    if state.get("model_columns_") is not None:
        return
    state["model_columns_"] = [None] * len(model.model_names_)
    state |= dict.fromkeys(_NOT_RECORDED[: None if "n_leaves_" in state else 1])
    regions = _without_rare_code(blend.regions, model.schema_)
    corrections = [[_without_rare_code(t, model.schema_) for t in own] for own in blend.corrections]
    model.blend_ = _core.Blend(
        blend.loss, blend.settings, blend.models, blend.width, regions, corrections
    )


def _without_rare_code(tree: _core.Tree, schema: Schema) -> _core.Tree:
    """Format 1 could list a code one past a feature's labels, for all its rare and unseen
    categories. Its side becomes that of the unlisted, and the known labels get listed."""
    if schema.categories.keys().isdisjoint(tree.features):
        return tree
    nodes = Nodes.of(tree)
    for place, (node, *sides) in enumerate(nodes.sets):
        rare = len(schema.categories.get(int(nodes.feature[node]), ()))
        if rare not in sides[0] + sides[1]:
            continue
        nodes.unlisted.append(
            Unlisted(node, 0, [], [], Way.LEFT if rare in sides[0] else Way.RIGHT)
        )
        sides[nodes.fallback[node]] += set(range(rare)).difference(*sides)
        left, right = (sorted(set(side) - {rare}) for side in sides)
        nodes.sets[place] = CategorySets(node, left, right)
    return nodes.build()
