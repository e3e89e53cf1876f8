"""The stacks, which stand where StackingClassifier and StackingRegressor would."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from combitree.combination.base_models import BaseModel, adopt, check_classifier
from combitree.combination.boosted import BoostedCombination, BoostedCombinationRegressor
from combitree.combination.stack import Answers, Stack
from combitree.combination.tree import CombinationTree, CombinationTreeRegressor
from combitree.data.targets import encode_labels, numeric_target


class LocalStackingClassifier(ClassifierMixin, Stack):
    """Fits base models, and a combiner that learns from their out-of-fold probabilities where to
    trust each one.

    Parameters
    ----------
    estimators : a list of (name, classifier). Each gets X untouched. A FrozenEstimator is never
        refitted, and "drop" is left out.
    combiner : a CombinationTree (the default) or a BoostedCombination.
    cv : a number of shuffled folds, a splitter, a list of (train, test) rows, or "prefit" if the
        estimators were fitted already on other rows.
    split_on : the names or positions of the columns that the combiner may split on; by default
        those that move some base model's answer.
    n_jobs : base fits to run at once, through joblib.
    verbose : whether to show progress bars.
    feature_names : for the columns of an array, in printouts, plots and `split_on`.
    random_state : shuffles the folds. None is a fixed seed.

    Attributes
    ----------
    classes_, combiner_, estimators_, named_estimators_
    """

    _combiners = (CombinationTree, BoostedCombination)

    def base_probas(self, X: Any) -> Answers:
        """Each base model's probabilities, as `combiner_` takes them."""
        return self._base_answers(X)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        probas = self._base_answers(X)
        answer: NDArray[np.float64] = self.combiner_.predict_proba(self._table(X), probas)
        return answer

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_.take(best)

    def _read_target(self, y: Any, rows: int) -> tuple[NDArray[Any], NDArray[np.int32] | None]:
        classes, codes = encode_labels(y, rows)
        if classes.dtype == object and not isinstance(classes[0], str):
            classes = np.array(classes.tolist())  # scikit-learn takes no numbers stored as objects.
        if classes.dtype.kind == "f" and (classes != np.floor(classes)).any():
            raise ValueError("Unknown label type: y is continuous; use LocalStackingRegressor")
        labels = classes.take(codes)
        check_classification_targets(labels)
        return labels, codes

    def _adopt(
        self, estimators: list[tuple[str, Any]], y: NDArray[Any]
    ) -> tuple[dict[str, BaseModel], NDArray[Any] | None]:
        classes, models = encode_labels(y)[0], {}
        for name, estimator in estimators:
            check_classifier(name, estimator)
            if self._is_frozen(estimator):
                models[name] = adopt(name, estimator, classes)
        known = classes.tolist()
        if extra := {label for each in models.values() for label in each.labels} - {*known}:
            classes = encode_labels([*known, *extra])[0]
        if len(classes) < 2:
            raise ValueError("y has only one class; there must be two or more")
        return models, classes


class LocalStackingRegressor(RegressorMixin, Stack):
    """Fits base regressors, and a combiner that learns from their out-of-fold predictions where to
    trust each one.

    Parameters
    ----------
    estimators : a list of (name, regressor).
    combiner : a CombinationTreeRegressor (the default) or a BoostedCombinationRegressor.
    The others are those of `LocalStackingClassifier`.

    Attributes
    ----------
    combiner_, estimators_, named_estimators_
    """

    _combiners = (CombinationTreeRegressor, BoostedCombinationRegressor)

    def base_predictions(self, X: Any) -> Answers:
        """Each base model's predictions, as `combiner_` takes them."""
        return self._base_answers(X)

    def predict(self, X: Any) -> NDArray[np.float64]:
        predictions = self._base_answers(X)
        answer: NDArray[np.float64] = self.combiner_.predict(self._table(X), predictions)
        return answer

    def _read_target(self, y: Any, rows: int) -> tuple[NDArray[Any], NDArray[np.int32] | None]:
        return numeric_target(y, rows), None

    def _adopt(
        self, estimators: list[tuple[str, Any]], y: NDArray[Any]
    ) -> tuple[dict[str, BaseModel], NDArray[Any] | None]:
        models = {}
        for name, estimator in estimators:
            tagged = hasattr(estimator, "__sklearn_tags__")
            if not hasattr(estimator, "predict") or (tagged and is_classifier(estimator)):
                raise ValueError(
                    f"model {name!r} is not a regressor; classifiers go in LocalStackingClassifier"
                )
            if self._is_frozen(estimator):
                if tagged:
                    check_is_fitted(
                        estimator,
                        msg=f"model {name!r} is not fitted; fit it first".replace("%", "%%"),
                    )
                models[name] = BaseModel(name, estimator, [])
        return models, None
