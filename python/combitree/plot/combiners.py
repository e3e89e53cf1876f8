"""What the plots of combiners ask of their arguments."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from combitree.combination.combiner import Combiner
from combitree.combination.stack import Stack


def unwrapped(model: Any) -> Any:
    """A stack's combiner, or else the model itself."""
    if isinstance(model, Combiner | Stack):
        check_is_fitted(model)
    return model.combiner_ if isinstance(model, Stack) else model


def combiner_of(model: Any) -> Combiner:
    if not isinstance(combiner := unwrapped(model), Combiner):
        raise TypeError(
            "model must be a CombinationTree, a BoostedCombination or a LocalStackingClassifier, "
            f"or one of their regressors; got {type(model).__name__}"
        )
    return combiner
