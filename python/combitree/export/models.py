"""What an export finds inside the model that it is given."""

from typing import TYPE_CHECKING, Any

from sklearn.utils.validation import check_is_fitted

from combitree.model import Model
from combitree.tree import Tree

if TYPE_CHECKING:
    from combitree.combination.combiner import Combiner


def combiner_in(model: Any) -> "Combiner | None":
    """A fitted combiner itself, or that of a fitted stack."""
    if isinstance(model, Model):
        check_is_fitted(model)
    inner = getattr(model, "combiner_", model)
    return inner if hasattr(inner, "blend_") else None


def tree_in(model: Any, argument: str) -> Tree:
    tree = getattr(model, "tree_", model)
    if not isinstance(tree, Tree):
        raise TypeError(
            f"{argument} must be one of combitree's trees or fitted models; got "
            f"{type(model).__name__}. For another library's model, export "
            "ConsensusTree().fit(model, X), or one of the trees of read_trees(model)"
        )
    return tree
