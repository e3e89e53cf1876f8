"""The combiners' task of classifying."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.combination.combiner import Combiner
from combitree.combination.outputs import Outputs
from combitree.combination.training import Arguments
from combitree.data.options import check_choice
from combitree.data.targets import encode_classes

_TO_REGRESSORS = (
    " If y is a quantity, use CombinationTreeRegressor, BoostedCombinationRegressor or "
    "LocalStackingRegressor."
)


class Classifier(Combiner):
    inputs: str
    classes_: NDArray[Any]

    def fit(
        self,
        X: Any,
        y: Any,
        probas: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        classes: Any = None,
        split_on: Any = None,
        feature_names: Any = None,
    ) -> Self:
        """Learn where to trust which model.

        X: an array, sparse matrix or data frame, shape (rows, features).
        y: labels of any one type.
        probas: the models' probabilities for rows that they were not trained on, as a
            (rows, models, classes) array, a list of (rows, classes), or a dict of those by name.
            Columns follow the sorted labels. With two classes, a model may give the second class
            alone, and a data frame may have a column a model. NaN means no answer.
        sample_weight: how much each row counts. Only the ratios matter.
        groups: rows with the same value are never parted by the validation folds.
        classes: all the labels, if y lacks some.
        split_on: the names or positions of the columns to split on; by default all.
        feature_names: for the columns of an array.
        """
        return self._fit(
            Arguments(X, y, probas, sample_weight, groups, classes, split_on, feature_names)
        )

    def predict_proba(self, X: Any, probas: Any) -> NDArray[np.float64]:
        """The combined probabilities, shape (rows, classes)."""
        return self._answers(X, probas)

    def predict(self, X: Any, probas: Any) -> NDArray[Any]:
        """The label with the largest combined probability, shape (rows,)."""
        best = self.predict_proba(X, probas).argmax(axis=1)
        return self.classes_.take(best)

    def weights(self, X: Any, probas: Any = None) -> NDArray[np.float64]:
        """Each model's weight at each row, shape (rows, models, classes).

        With logit pooling, predict_proba is the softmax over the classes of

            intercepts(X) + (weights(X) * z).sum(axis=1)

        For probabilities p of shape (rows, models, classes) and s = smoothing_, z is
        log((p + s) / (1 - p + s)) / 2 with two classes, and log(p + s) with more. With Brier
        pooling it is (weights(X) * p).sum(axis=1), clipped and renormalised. Given `probas`, a
        model that gave no answer has weight 0, and the others share what it had.
        """
        weights = self._weights(X, probas)
        return weights.repeat(2, axis=2) if len(self.classes_) == 2 else weights

    def intercepts(self, X: Any) -> NDArray[np.float64]:
        """What each row's scores get from its region alone, shape (rows, classes). With two
        classes, the second less the first is the shift in log-odds that `export_text` prints."""
        shifts = self._intercepts(X)
        return shifts * [-0.5, 0.5] + 0.0 if len(self.classes_) == 2 else shifts

    @property
    def smoothing_(self) -> float:
        return self.blend_.settings["smoothing"][0]

    def _read_target(self, given: Arguments, rows: int) -> tuple[NDArray[Any], Outputs]:
        known, labels = encode_classes(given.y, rows, given.classes)
        advice = _TO_REGRESSORS * (known.dtype.kind in "iuf" and len(known) > 2)
        if len(known) > _core.MOST_CLASSES:
            raise ValueError(
                f"y has {len(known)} classes, and the limit is {_core.MOST_CLASSES}.{advice}"
            )
        if self.inputs == "scores" and len(known) > 2:
            raise ValueError(f'inputs="scores" is for two classes, but y has {len(known)}.{advice}')
        return labels, Outputs(known, True, self.inputs == "scores", advice)

    def _loss_options(self, outputs: Outputs) -> dict[str, Any]:
        check_choice("inputs", self.inputs, ("probabilities", "scores"))
        loss = "two_classes" if outputs.width == 2 else "many_classes"
        return {"loss": "scores" if self.inputs == "scores" else loss, "settings": {}}

    def _outputs(self) -> Outputs:
        return Outputs(self.classes_, True, self.blend_.loss == "scores")
