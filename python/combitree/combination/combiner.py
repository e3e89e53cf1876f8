"""What CombinationTree and BoostedCombination share: everything but how they are fitted."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from combitree import _core
from combitree.combination.probas import read_probas
from combitree.combination.training import Training, read_training
from combitree.consistency import check_combiner
from combitree.data.options import check_choice, check_integer, thread_count
from combitree.data.schema import Schema
from combitree.data.sources import source_of
from combitree.model import Model


class Combiner(Model):
    min_samples_leaf: int
    shrinkage: float | str
    fit_intercept: bool
    n_jobs: int | None

    blend_: _core.Blend
    schema_: Schema
    classes_: NDArray[Any]
    model_names_: list[str]
    feature_importances_: NDArray[np.float64]
    cv_results_: dict[str, Any] | None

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
            Columns follow the sorted labels. With two classes, a model in a list or dict may give
            the second class alone.
        sample_weight: how many rows each row counts as.
        groups: rows with the same value are never parted by the validation folds.
        classes: all the labels, if y lacks some.
        split_on: the names or positions of the columns to split on; by default all.
        feature_names: for the columns of an array.
        """
        self._check_settings()
        source = source_of(X)
        source.name_columns(feature_names)
        training = read_training(
            source,
            y,
            probas,
            sample_weight,
            classes=classes,
            split_on=split_on,
            min_leaf=self.min_samples_leaf,
            weights_are_counts=self.shrinkage != "auto",
        )
        options = self._options(training.rows, training.row_weight) | {
            "min_leaf": self.min_samples_leaf * training.row_weight,
            "fit_intercept": bool(self.fit_intercept),
            "row_weight": training.row_weight,
            "smoothing": training.smoothing,
        }
        fitted = self._learn(training, groups, options)
        schema = training.schema.keeping(fitted["blend_"].features)
        # All at once, so that an error or Ctrl-C leaves an earlier fit whole.
        self.__dict__.update(
            fitted, schema_=schema, classes_=training.classes, model_names_=training.names
        )
        return self

    def predict_proba(self, X: Any, probas: Any) -> NDArray[np.float64]:
        """The combined probabilities, shape (rows, classes)."""
        table = self._table(X)
        names, arrays = read_probas(probas, table.rows, self.classes_, self.model_names_)
        return self.blend_.predict(table, arrays, names, thread_count(self.n_jobs))

    def predict(self, X: Any, probas: Any) -> NDArray[Any]:
        """The label with the largest combined probability, shape (rows,)."""
        best = self.predict_proba(X, probas).argmax(axis=1)
        return self.classes_.take(best)

    def weights(self, X: Any) -> NDArray[np.float64]:
        """Each model's weight at each row, shape (rows, models, classes).

        With logit pooling, predict_proba is the softmax over the classes of

            intercepts(X) + (weights(X) * log((p + s) / (1 - p + s)) / 2).sum(axis=1)

        for probabilities p of shape (rows, models, classes) and s = smoothing_. With Brier pooling
        it is (weights(X) * p).sum(axis=1), clipped and renormalised.
        """
        table = self._table(X)
        return self.blend_.weights(table, thread_count(self.n_jobs))

    def intercepts(self, X: Any) -> NDArray[np.float64]:
        """What each row's scores get from its region alone, shape (rows, classes)."""
        table = self._table(X)
        return self.blend_.intercepts(table, thread_count(self.n_jobs))

    @property
    def smoothing_(self) -> float:
        return self.blend_.smoothing

    @property
    def n_features_in_(self) -> int:
        return len(self.schema_.names)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        if not self.schema_.named:
            raise AttributeError("X had no column names")
        return np.array(self.schema_.names, dtype=object)

    def _check_settings(self) -> None:
        check_integer("min_samples_leaf", self.min_samples_leaf, 1)
        check_choice("fit_intercept", self.fit_intercept, (True, False))
        thread_count(self.n_jobs)
        self._options(1, 1.0)

    def _options(self, rows: int, row_weight: float) -> dict[str, Any]:
        """The core's options that are this combiner's own, checked."""
        raise NotImplementedError

    def _learn(self, training: Training, groups: Any, options: dict[str, Any]) -> dict[str, Any]:
        """Return the fitted attributes."""
        raise NotImplementedError

    def _check_restored(self) -> None:
        check_combiner(self)

    def _require_fitted(self) -> None:
        if not hasattr(self, "blend_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")

    def _table(self, X: Any) -> _core.Table:
        self._require_fitted()
        return self.schema_.table(X, self.blend_.features)


def shares(gains: NDArray[np.float64]) -> NDArray[np.float64]:
    return gains / gains.sum() if gains.any() else gains


def held_out_scores(
    training: Training, result: dict[str, Any], blend: int, name: str, chosen: int
) -> dict[str, Any] | None:
    """cv_results_, given where the global blend and the chosen model are in the held-out losses."""
    if not result["model_losses"]:
        return None
    losses = [*result["model_losses"], *result["held_out_losses"][[blend, chosen]]]
    return {"name": [*training.names, "global blend", name], "loss": np.array(losses)}
