"""What the plots of combiners ask of their arguments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from combitree.combination.combiner import Combiner
from combitree.combination.stacking import LocalStackingClassifier
from combitree.data.cells import label_text
from combitree.plot.style import shortened


def unwrapped(model: Any) -> Any:
    """A LocalStackingClassifier's combiner, or else the model itself."""
    if isinstance(model, Combiner | LocalStackingClassifier):
        check_is_fitted(model)
    return model.combiner_ if isinstance(model, LocalStackingClassifier) else model


def combiner_of(model: Any) -> Combiner:
    if not isinstance(combiner := unwrapped(model), Combiner):
        raise TypeError(
            "model must be a CombinationTree, a BoostedCombination or a LocalStackingClassifier; "
            f"got {type(model).__name__}"
        )
    return combiner


class ClassView:
    """One class's weights or, with no label, their mean over the classes."""

    def __init__(self, combiner: Combiner, label: Any) -> None:
        labels = [label_text(each) for each in combiner.classes_]
        if label is not None and label_text(label) not in labels:
            raise ValueError(f"label must be None or one of {labels[:20]}; got {label!r}")
        self.index = None if label is None else labels.index(label_text(label))
        self.caption = "weight"
        if len(labels) > 2:  # Two classes share their weights.
            which = "mean over classes" if label is None else f"class {shortened(label)}"
            self.caption += f" ({which})"

    def of(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Drops the last axis, which is the classes'."""
        return weights.mean(axis=-1) if self.index is None else weights[..., self.index]


def heaviest(weights: NDArray[np.float64], most: int) -> NDArray[np.intp]:
    """Up to `most` models, in their own order, given weights of shape (places, models)."""
    return np.sort(np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:most])
