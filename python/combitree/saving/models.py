"""What a file holds for each kind of model.

Files must load for ever: a change here needs a new version, and a reader for the old one.
"""

from typing import Any

import combitree  # Its names are imported on use, so loading a Tree does not need scikit-learn.
from combitree.saving.arrays import FLOATS, INTEGERS, MATRIX
from combitree.saving.labels import LABELS
from combitree.saving.parameters import PARAMETER, PARAMETERS
from combitree.saving.trees import BLEND, SCHEMA, TREE, TREES
from combitree.saving.values import (
    COUNT,
    NUMBER,
    TEXT,
    Codec,
    converted,
    list_of,
    members_of,
    optional,
    record,
    row_of,
    tuple_of,
    within,
)
from combitree.tree import Tree


def _estimator(kind: str, **attributes: Codec) -> Codec:
    """`attributes` are the fitted ones, without their last underscore."""

    def apart(model: Any) -> dict[str, Any]:
        from sklearn.utils.validation import check_is_fitted

        check_is_fitted(model)
        fitted = {name: getattr(model, f"{name}_") for name in attributes}
        return {"parameters": model.get_params(deep=False), "fitted": fitted}

    def together(parts: dict[str, Any]) -> Any:
        model, parameters = getattr(combitree, kind)(), parts["parameters"]
        known = model.get_params(deep=False)
        within("parameters", lambda given: members_of(given, known, required=False), parameters)
        model.__setstate__(parameters | {f"{name}_": v for name, v in parts["fitted"].items()})
        return model

    return converted(record(parameters=PARAMETERS, fitted=record(**attributes)), apart, together)


def _split_support(parts: dict[str, Any]) -> Any:
    from combitree.consensus.support import SplitSupport

    return SplitSupport(**parts)


_COMBINER = {
    "model_names": list_of(TEXT),
    "classes": LABELS,
    "schema": SCHEMA,
    "feature_importances": FLOATS,
    "cv_results": optional(record(name=list_of(TEXT), loss=FLOATS)),
    "blend": BLEND,
}
_SPLIT = record(
    node=COUNT,
    feature=TEXT,
    threshold=optional(NUMBER),
    share=NUMBER,
    thresholds=optional(row_of(*[NUMBER] * 5)),
    sites=tuple_of(TEXT),
)
_SUPPORT = list_of(converted(_SPLIT, vars, _split_support))

KINDS = {
    "Tree": converted(record(tree=TREE), lambda tree: {"tree": tree}, lambda parts: parts["tree"]),
    "list": converted(
        record(trees=TREES), lambda all: {"trees": all}, lambda parts: parts["trees"]
    ),
    "CombinationTree": _estimator(
        "CombinationTree",
        n_leaves=COUNT,
        shrinkage=NUMBER,
        ccp_alpha=NUMBER,
        features_with_gaps=list_of(COUNT),
        pruning_path=record(
            ccp_alphas=FLOATS, n_leaves=INTEGERS, impurities=FLOATS, held_out_losses=FLOATS
        ),
        **_COMBINER,
    ),
    "BoostedCombination": _estimator(
        "BoostedCombination",
        n_rounds=COUNT,
        learning_rate=NUMBER,
        held_out_losses=FLOATS,
        **_COMBINER,
    ),
    "ConsensusTree": _estimator(
        "ConsensusTree",
        tree=TREE,
        support=_SUPPORT,
        classes=optional(LABELS),
        metric=TEXT,
        mean_distance=NUMBER,
        distances=FLOATS,
        sites=optional(list_of(TEXT)),
        tau=optional(NUMBER),
        log_likelihood=optional(NUMBER),
        features=optional(tuple_of(TEXT)),
        max_depth=optional(COUNT),
        medoid_index=optional(COUNT),
    ),
    "MallowsMixture": _estimator(
        "MallowsMixture",
        n_components=COUNT,
        trees=TREES,
        supports=list_of(_SUPPORT),
        taus=FLOATS,
        weights=FLOATS,
        log_likelihood=NUMBER,
        bic=NUMBER,
        bic_path=list_of(row_of(COUNT, NUMBER)),
        features=tuple_of(TEXT),
        max_depth=COUNT,
        labels=INTEGERS,
        responsibilities=MATRIX,
        sites=optional(list_of(TEXT)),
    ),
    "MallowsModel": converted(
        record(
            center=TREE,
            tau=NUMBER,
            features=tuple_of(TEXT),
            max_depth=PARAMETER,
            depth_weights=PARAMETER,
        ),
        vars,
        lambda parts: combitree.MallowsModel(**parts),
    ),
}


def kind_of(model: Any) -> str:
    if isinstance(model, list | tuple) and all(type(tree) is Tree for tree in model):
        return "list"
    name = type(model).__name__
    if name in combitree.__all__ and type(model) is getattr(combitree, name):
        if name in KINDS:
            return name
        raise TypeError(
            f"a {name} holds your own estimators, which JSON cannot store. Use pickle or skops "
            "for the whole of it, or save its combiner_ alone"
        )
    raise TypeError(
        f"model must be a {', '.join(kind for kind in KINDS if kind != 'list')} or list of Trees; "
        f"got {name}. Use read_trees for another library's trees, and pickle or skops for the rest"
    )
