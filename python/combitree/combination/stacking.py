"""From estimators to a fitted combiner, where StackingClassifier would stand."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Bunch, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from combitree.combination.base_models import BaseModel, adopt, check_estimator, weight_keys
from combitree.combination.combiner import Combiner
from combitree.combination.named_estimators import NamedEstimators
from combitree.combination.out_of_fold import Labelled, fit_base_models
from combitree.combination.stacking_folds import StackingFolds, plan_folds
from combitree.combination.stacking_table import table_for_combiner, usable_columns
from combitree.combination.tree import CombinationTree
from combitree.data.subsets import count_rows, take_columns, take_rows
from combitree.data.targets import as_vector, check_weights, encode_labels


class LocalStackingClassifier(ClassifierMixin, NamedEstimators):
    """Fits base models, and a combiner that learns from their out-of-fold probabilities where to
    trust each one.

    Parameters
    ----------
    estimators : a list of (name, classifier). Each gets X untouched. A FrozenEstimator is never
        refitted, and "drop" is left out.
    combiner : a CombinationTree (the default) or a BoostedCombination.
    cv : a number of folds, a splitter, a list of (train, test) rows, or "prefit" if the estimators
        were fitted already on other rows.
    split_on : the names or positions of the columns that the combiner may split on; by default all
        that it can use.
    n_jobs : base fits to run at once, through joblib.
    verbose : whether to show progress bars.
    feature_names : for the columns of an array, in printouts, plots and `split_on`.

    Attributes
    ----------
    classes_, combiner_, estimators_, named_estimators_
    """

    def __init__(
        self,
        estimators: Any,
        combiner: Combiner | None = None,
        cv: Any = 5,
        split_on: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        feature_names: Any = None,
    ) -> None:
        self.estimators = estimators
        self.combiner = combiner
        self.cv = cv
        self.split_on = split_on
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.feature_names = feature_names

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same `groups` value are never parted, by these folds or the combiner's."""
        estimators, combiner = self._active_estimators(), self._new_combiner()
        rows = count_rows(X)
        y, classes = _read_labels(y, rows)
        weights = (
            None if sample_weight is None else check_weights(sample_weight, "sample_weight", rows)
        )
        groups = None if groups is None else as_vector(groups, "groups", rows)
        source = table_for_combiner(X)
        source.name_columns(self.feature_names)
        if self.split_on is None:
            split_on = usable_columns(source)
        else:
            split_on = source.positions(self.split_on, "split_on")

        models: dict[str, BaseModel] = {}
        for name, estimator in estimators:
            check_estimator(name, estimator)
            if self._is_prefit() or isinstance(estimator, FrozenEstimator):
                models[name] = adopt(name, estimator, classes)
            elif weights is not None:
                weight_keys(name, estimator)
        if extra := {label for each in models.values() for label in each.labels} - {
            *classes.tolist()
        }:
            classes = encode_labels([*classes.tolist(), *extra])[0]
        if len(classes) < 2:
            raise ValueError("y has only one class; there must be two or more")
        probas = {name: model.probabilities(X, classes) for name, model in models.items()}
        if self._is_prefit():
            folds = StackingFolds([], np.ones(rows, np.intp), groups)
        else:
            folds = plan_folds(self.cv, X, y, groups)
            to_fit = [pair for pair in estimators if pair[0] not in models]
            data = Labelled(X, y, weights, classes)
            fitted, held_out = fit_base_models(to_fit, data, folds, self.n_jobs, self.verbose)
            models, probas = models | fitted, probas | held_out

        kept: Any = slice(None)
        if not folds.times_held_out.all():
            kept = np.flatnonzero(folds.times_held_out)
            source = table_for_combiner(take_rows(X, kept))
        own_cv = combiner.get_params()["cv"]
        # A mere number of folds would be shuffled, so it gives way to folds that keep an order.
        if folds.combiner_cv != "auto" and (own_cv is None or isinstance(own_cv, str | Integral)):
            combiner.set_params(cv=folds.combiner_cv)
        combiner.fit(
            source,
            y[kept],
            {name: probas[name][kept] for name, _ in estimators},
            sample_weight=None if weights is None else weights[kept],
            groups=None if folds.combiner_groups is None else folds.combiner_groups[kept],
            classes=classes,
            split_on=split_on,
            feature_names=self.feature_names,
        )
        if isinstance(folds.combiner_cv, list):
            combiner.set_params(cv=own_cv)  # A fitted model keeps nothing for each row.
        self.base_models_ = [models[name] for name, _ in estimators]
        self.combiner_, self.classes_ = combiner, classes
        return self

    def base_probas(self, X: Any) -> dict[str, NDArray[np.float64]]:
        """Each base model's probabilities, as `combiner_` takes them."""
        check_is_fitted(self)
        X = self._as_fitted(X)
        return {model.name: model.probabilities(X, self.classes_) for model in self.base_models_}

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        X = self._as_fitted(X)  # Once, so that base_probas finds the columns in order already.
        probas = self.base_probas(X)
        return self.combiner_.predict_proba(table_for_combiner(X), probas)

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_.take(best)

    def weights(self, X: Any) -> NDArray[np.float64]:
        """Each model's weight at each row, shape (rows, models, classes)."""
        check_is_fitted(self)
        return self.combiner_.weights(table_for_combiner(X))

    def intercepts(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.combiner_.intercepts(table_for_combiner(X))

    def export_text(self) -> str:
        check_is_fitted(self)
        return self.combiner_.export_text()

    @property
    def estimators_(self) -> list[Any]:
        return [model.estimator for model in self.base_models_]

    @property
    def named_estimators_(self) -> Bunch:
        return Bunch(**{model.name: model.estimator for model in self.base_models_})

    @property
    def n_features_in_(self) -> int:
        if not self.combiner_.n_features_in_:
            raise AttributeError("X was not a table")
        return self.combiner_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return self.combiner_.feature_names_in_

    def set_params(self, **params: Any) -> Self:
        """Nested `combiner__` parameters also reach the default combiner."""
        nested = any(key.startswith("combiner__") for key in params)
        if nested and params.get("combiner", self.combiner) is None:
            params["combiner"] = CombinationTree()
        return super().set_params(**params)

    def __sklearn_clone__(self) -> Self:
        copy: Self = super().__sklearn_clone__()
        if self._is_prefit():
            copy.estimators = list(self.estimators)  # Their clones would be unfitted.
        return copy

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = [
            get_tags(e).input_tags for _, e in self._pairs() if hasattr(e, "__sklearn_tags__")
        ]
        tags.input_tags.allow_nan = all(each.allow_nan for each in inputs)
        tags.input_tags.sparse = all(each.sparse for each in inputs)
        return tags

    def _is_prefit(self) -> bool:
        return isinstance(self.cv, str) and self.cv == "prefit"

    def _new_combiner(self) -> Combiner:
        if self.combiner is not None and not isinstance(self.combiner, Combiner):
            raise TypeError(
                f"combiner must be a CombinationTree or a BoostedCombination; got {self.combiner!r}"
            )
        combiner: Combiner = CombinationTree() if self.combiner is None else clone(self.combiner)
        combiner._check_settings()  # Now, and not after all the base fits.
        return combiner.set_params(verbose=True) if self.verbose else combiner

    def _as_fitted(self, X: Any) -> Any:
        """X with its columns in the order of fit, since some models go by position in silence."""
        schema = self.combiner_.schema_
        source = table_for_combiner(X) if schema.named else None
        if source is None or (names := source.names) is None or tuple(names) == schema.names:
            return X
        place = {name: index for index, name in enumerate(names)}
        if absent := [name for name in schema.names if name not in place]:
            raise ValueError(f"X lacks the columns {absent}, which it had in fit")
        return take_columns(X, [place[name] for name in schema.names])


def _read_labels(y: Any, rows: int) -> tuple[NDArray[Any], NDArray[Any]]:
    if y is None:
        raise ValueError(
            "LocalStackingClassifier requires y to be passed, but the target y is None"
        )
    if rows == 0:
        raise ValueError("X has no rows")
    if np.asarray(y).ndim == 2:
        y = column_or_1d(y, warn=True)
    classes, codes = encode_labels(y, rows)
    if classes.dtype == object and not isinstance(classes[0], str):
        classes = np.array(classes.tolist())  # scikit-learn takes no numbers stored as objects.
    labels = classes.take(codes)
    check_classification_targets(labels)
    return labels, classes
