"""Codecs for the consensus models."""

from combitree.consensus.estimator import ConsensusTree
from combitree.consensus.fidelity import Fidelity, FidelityPath
from combitree.consensus.mallows import MallowsModel
from combitree.consensus.mixture import MallowsMixture
from combitree.consensus.support import Rival, SplitSupport
from combitree.saving.arrays import FLOATS, INTEGERS, MATRIX
from combitree.saving.estimators import estimator
from combitree.saving.labels import LABELS
from combitree.saving.parameters import PARAMETER
from combitree.saving.trees import TREE, TREES
from combitree.saving.values import (
    COUNT,
    NUMBER,
    TEXT,
    converted,
    list_of,
    optional,
    record,
    row_of,
    tuple_of,
)

_SPLIT = record(
    node=COUNT,
    feature=TEXT,
    threshold=optional(NUMBER),
    share=NUMBER,
    thresholds=optional(row_of(*[NUMBER] * 5)),
    sites=tuple_of(TEXT),
)
_SUPPORT = list_of(converted(_SPLIT, vars, lambda parts: SplitSupport(**parts)))
_FIDELITY = record(
    leaves=COUNT,
    explained=NUMBER,
    explained_error=NUMBER,
    agreement=optional(NUMBER),
    agreement_error=optional(NUMBER),
)

CODECS = {
    "consensus": estimator(
        lambda _: ConsensusTree,
        model={"tree": TREE, "classes": optional(LABELS)},
        report={
            "support": _SUPPORT,
            "rivals": list_of(converted(row_of(TEXT, NUMBER), tuple, lambda row: Rival(*row))),
            "metric": TEXT,
            "mean_distance": NUMBER,
            "distances": FLOATS,
            "sites": optional(list_of(TEXT)),
            "tau": optional(NUMBER),
            "log_likelihood": optional(NUMBER),
            "features": optional(tuple_of(TEXT)),
            "max_depth": optional(COUNT),
            "medoid_index": optional(COUNT),
        },
    ),
    "mallows_mixture": estimator(
        lambda _: MallowsMixture,
        model={
            "trees": TREES,
            "centers": TREES,
            "taus": FLOATS,
            "weights": FLOATS,
            "features": tuple_of(TEXT),
            "max_depth": COUNT,
        },
        report={
            "n_components": COUNT,
            "supports": list_of(_SUPPORT),
            "log_likelihood": NUMBER,
            "bic": NUMBER,
            "bic_path": list_of(row_of(COUNT, NUMBER)),
            "labels": INTEGERS,
            "responsibilities": MATRIX,
            "sites": optional(list_of(TEXT)),
        },
    ),
    "fidelity_path": converted(
        record(
            sizes=list_of(converted(_FIDELITY, Fidelity._asdict, lambda parts: Fidelity(**parts))),
            suggested=COUNT,
            rows=COUNT,
        ),
        vars,
        lambda parts: FidelityPath(**parts),
    ),
    "mallows_model": converted(
        record(
            center=TREE,
            tau=NUMBER,
            features=tuple_of(TEXT),
            max_depth=PARAMETER,
            depth_weights=PARAMETER,
        ),
        vars,
        lambda parts: MallowsModel(**parts),
    ),
}
