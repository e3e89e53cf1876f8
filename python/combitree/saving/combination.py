"""Codecs for the combiners."""

from typing import Any

from combitree import _core
from combitree.combination.boosted import BoostedCombination, BoostedCombinationRegressor
from combitree.combination.tree import CombinationTree, CombinationTreeRegressor
from combitree.saving.arrays import FLOATS, INTEGERS, MATRIX
from combitree.saving.estimators import estimator
from combitree.saving.labels import LABELS
from combitree.saving.trees import NODES, SCHEMA, only
from combitree.saving.values import (
    COUNT,
    NUMBER,
    TEXT,
    converted,
    list_of,
    mapping_of,
    optional,
    record,
    row_of,
)

_BLEND: dict[str, Any] = {
    "loss": TEXT,
    "settings": mapping_of(list_of(NUMBER)),
    "models": COUNT,
    "width": COUNT,
    "regions": only(NODES),
    "corrections": list_of(NODES),
}
_MODEL = {
    "model_names": list_of(TEXT),
    "model_columns": optional(list_of(optional(list_of(TEXT)))),
    "classes": optional(LABELS),
    "schema": SCHEMA,
    "blend": converted(
        record(**_BLEND),
        lambda blend: {name: getattr(blend, name) for name in _BLEND},
        lambda parts: _core.Blend(**parts),
    ),
}
_REPORT = {
    "feature_importances": FLOATS,
    "input_spreads": optional(FLOATS),
    "cv_results": optional(record(name=list_of(TEXT), loss=FLOATS)),
}

CODECS = {
    "combination_tree": estimator(
        lambda model: CombinationTree if model["blend"].classifies else CombinationTreeRegressor,
        _MODEL,
        _REPORT
        | {
            "n_leaves": COUNT,
            "shrinkage": NUMBER,
            "ccp_alpha": NUMBER,
            "features_with_gaps": list_of(COUNT),
            "pruning_path": record(
                ccp_alphas=FLOATS, n_leaves=INTEGERS, impurities=FLOATS, held_out_losses=FLOATS
            ),
            "region_outcomes": optional(MATRIX),
            "region_losses": optional(MATRIX),
            "split_recurrence": optional(list_of(row_of(COUNT, COUNT))),
        },
    ),
    "boosted_combination": estimator(
        lambda model: (
            BoostedCombination if model["blend"].classifies else BoostedCombinationRegressor
        ),
        _MODEL,
        _REPORT | {"n_rounds": COUNT, "learning_rate": NUMBER, "held_out_losses": FLOATS},
    ),
}
