"""The codec for a selection tree."""

from combitree.saving.arrays import FLOATS, INTEGERS, MATRIX
from combitree.saving.estimators import estimator
from combitree.saving.labels import LABELS
from combitree.saving.parameters import Unsaved
from combitree.saving.trees import TREE
from combitree.saving.values import NUMBER, converted, optional, record
from combitree.selection.tree import SelectionTree

_PARTS = estimator(
    lambda _: SelectionTree,
    model={"tree": TREE, "options": LABELS},
    report={
        "prices": optional(FLOATS),
        "loss": NUMBER,
        "cost": optional(NUMBER),
        "node_losses": MATRIX,
        "cv_results": optional(record(n_leaves=INTEGERS, loss=FLOATS)),
        "cost_path": optional(record(cost=FLOATS, loss=FLOATS, n_leaves=INTEGERS)),
    },
)


def _with_costs(model: SelectionTree) -> SelectionTree:
    """The settings may not hold costs that are keyed by name, but the report has the prices."""
    if isinstance(model.costs, Unsaved) and model.prices_ is not None:
        model.costs = dict(zip(model.options_.tolist(), model.prices_.tolist(), strict=True))
    return model


CODECS = {"selection_tree": converted(_PARTS, lambda model: model, _with_costs)}
