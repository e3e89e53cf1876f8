"""From estimators to a fitted combiner, whatever the task."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Bunch, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import check_is_fitted, column_or_1d

from combitree.combination.base_models import BaseModel
from combitree.combination.combiner import Combiner
from combitree.combination.fit_parameters import routed
from combitree.combination.ignored_columns import ignored_columns
from combitree.combination.named_estimators import NamedEstimators
from combitree.combination.out_of_fold import Labelled, fit_base_models, takes_kernel
from combitree.combination.stacking_folds import StackingFolds, plan_stacking
from combitree.combination.stacking_table import (
    table_for_combiner,
    table_for_copies,
    usable_columns,
)
from combitree.combination.training import Arguments
from combitree.data.copies import find_copies
from combitree.data.folds import Rows, is_count
from combitree.data.options import seed_of
from combitree.data.sources import Source
from combitree.data.subsets import count_rows, take_columns, take_rows
from combitree.data.targets import as_vector, check_weights, encode_labels

Answers = dict[str, NDArray[np.float64]]


class Stack(NamedEstimators):
    # The combiner uses both, whichever base models ask for them too.
    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}
    _combiners: ClassVar[tuple[type[Combiner], ...]]  # The default first.

    base_models_: list[BaseModel]
    combiner_: Any

    def __init__(
        self,
        estimators: Any,
        combiner: Combiner | None = None,
        cv: Any = 5,
        split_on: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        feature_names: Any = None,
        random_state: Any = None,
    ) -> None:
        self.estimators = estimators
        self.combiner = combiner
        self.cv = cv
        self.split_on = split_on
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.feature_names = feature_names
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **params: Any
    ) -> Self:
        """Rows with the same `groups` value are never parted, by these folds or the combiner's.
        With scikit-learn's metadata routing, each model gets the parameters that it asks for."""
        self.fit_out_of_fold(X, y, sample_weight, groups, **params)
        return self

    def fit_out_of_fold(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **params: Any
    ) -> Answers:
        """Fit, and return each model's out-of-fold predictions, which the stack does not keep.
        They are NaN for a row that no fold held out."""
        estimators, combiner = self._active_estimators(), self._new_combiner()
        count = count_rows(X)
        y, codes = self._read_target(self._as_target(y, count), count)
        weights = (
            None if sample_weight is None else check_weights(sample_weight, "sample_weight", count)
        )
        groups = None if groups is None else as_vector(groups, "groups", count)
        source = table_for_combiner(X)
        source.name_columns(self.feature_names)
        split_on = self._candidate_columns(source)

        to_fit = [pair for pair in estimators if not self._is_frozen(pair[1])]
        models, classes = self._adopt(estimators, y)
        parameters = routed(self, to_fit, params | {"sample_weight": weights, "groups": groups})
        answers = {name: model.answers(X, classes) for name, model in models.items()}
        groups = None if groups is None else encode_labels(groups, name="groups")[1]
        folds = StackingFolds([], np.ones(count, np.intp), groups)
        if not self._is_prefit():
            copies = find_copies(table_for_copies(X, source), y if codes is None else codes)
            rows = Rows(count, codes, groups, copies)
            folds = plan_stacking(self.cv, X, y, rows, seed_of(self.random_state))
            data = Labelled(X, y, classes, parameters)
            fitted, held_out = fit_base_models(to_fit, data, folds, self.n_jobs, self.verbose)
            models, answers = models | fitted, answers | held_out

        in_order = [models[name] for name, _ in estimators]
        answers = {model.name: answers[model.name] for model in in_order}
        given = Arguments(
            source,
            y,
            answers,
            weights,
            folds.combiner_groups,
            classes,
            split_on,
            self.feature_names,
            folds.batches,
        )
        self._fit_combiner(combiner, X, given, folds, in_order)
        self.base_models_, self.combiner_ = in_order, combiner
        if classes is not None:
            self.classes_ = classes
        return answers

    def apply(self, X: Any) -> NDArray[np.int32]:
        """Each row's region, numbered from 0 as in `export_text`, shape (rows,)."""
        table = self._table(X)
        if not hasattr(self.combiner_, "apply"):
            raise TypeError("a boosted combiner has no regions; use a single tree, or weights(X)")
        regions: NDArray[np.int32] = self.combiner_.apply(table)
        return regions

    def weights(self, X: Any) -> NDArray[np.float64]:
        """Each model's weight at each row, as the combiner's `weights` gives it."""
        table = self._table(X)
        weights: NDArray[np.float64] = self.combiner_.weights(table)
        return weights

    def intercepts(self, X: Any) -> NDArray[np.float64]:
        table = self._table(X)
        intercepts: NDArray[np.float64] = self.combiner_.intercepts(table)
        return intercepts

    def export_text(self) -> str:
        check_is_fitted(self)
        return str(self.combiner_.export_text())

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
        return int(self.combiner_.n_features_in_)

    @property
    def feature_names_in_(self) -> Any:
        return self.combiner_.feature_names_in_

    def set_params(self, **params: Any) -> Self:
        """Nested `combiner__` parameters also reach the default combiner."""
        nested = any(key.startswith("combiner__") for key in params)
        if nested and params.get("combiner", self.combiner) is None:
            params["combiner"] = self._combiners[0]()
        return super().set_params(**params)

    def get_metadata_routing(self) -> MetadataRouter:
        to_fit = {n: e for n, e in self._pairs() if hasattr(e, "fit") and not self._is_frozen(e)}
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(method_mapping=MethodMapping().add(caller="fit", callee="fit"), **to_fit)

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
        tags.input_tags.pairwise = any(each.pairwise for each in inputs)
        return tags

    # The task's part.

    def _read_target(self, y: Any, rows: int) -> tuple[NDArray[Any], NDArray[np.int32] | None]:
        """The target as the base models get it, and its class codes if it has classes."""
        raise NotImplementedError

    def _adopt(
        self, estimators: list[tuple[str, Any]], y: NDArray[Any]
    ) -> tuple[dict[str, BaseModel], NDArray[Any] | None]:
        """Check all the estimators. Return those that are fitted already, and the classes."""
        raise NotImplementedError

    # The rest.

    def _fit_combiner(
        self,
        combiner: Combiner,
        X: Any,
        given: Arguments,
        folds: StackingFolds,
        models: list[BaseModel],
    ) -> None:
        source = given.X
        if not folds.times_held_out.all():
            kept = np.flatnonzero(folds.times_held_out)
            given = _only_rows(given, table_for_combiner(take_rows(X, kept)), kept)
        own_cv = combiner.cv
        # A mere number of folds would be shuffled, so it gives way to folds that keep an order.
        if folds.combiner_cv != "auto" and is_count(own_cv):
            combiner.cv = folds.combiner_cv
        answers = [partial(model.answers, classes=given.classes) for model in models]
        heeded: set[int] = set()
        while wanted := [f for f in combiner._fit(given).blend_.features if f not in heeded]:
            if self.split_on is not None or not (
                ignored := ignored_columns(answers, X, source, wanted)
            ):
                break
            heeded |= set(wanted) - set(ignored)
            allowed = range(source.width) if given.split_on is None else given.split_on
            given = replace(given, split_on=sorted(set(allowed) - set(ignored)))
        if isinstance(folds.combiner_cv, list):
            combiner.cv = own_cv  # A fitted model keeps nothing for each row.

    def _candidate_columns(self, source: Source) -> list[int] | None:
        if self.split_on is not None:
            return source.positions(self.split_on, "split_on")
        return [] if any(takes_kernel(e) for _, e in self._pairs()) else usable_columns(source)

    def _as_target(self, y: Any, rows: int) -> Any:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if rows == 0:
            raise ValueError("X has no rows")
        return column_or_1d(y, warn=True) if np.asarray(y).ndim == 2 else y

    def _base_answers(self, X: Any) -> Answers:
        check_is_fitted(self)
        X, absent = self._as_fitted(X)
        classes = getattr(self, "classes_", None)
        try:
            return {model.name: model.answers(X, classes) for model in self.base_models_}
        except Exception as error:
            if absent:
                raise ValueError(f"X lacks the columns {absent}, which it had in fit") from error
            raise

    def _table(self, X: Any) -> Any:
        """What the combiner reads. If that is no column, X need not be a table at all."""
        check_is_fitted(self)
        if self.combiner_.blend_.features:
            return table_for_combiner(X)
        return np.broadcast_to(0.0, (count_rows(X), self.combiner_.n_features_in_))

    def _as_fitted(self, X: Any) -> tuple[Any, list[str]]:
        """X with its columns in the order of fit, since some models go by position in silence; and
        the columns that it lacks, which no model may need."""
        schema = self.combiner_.schema_
        source = table_for_combiner(X) if schema.named else None
        if source is None or (names := source.names) is None or tuple(names) == schema.names:
            return X, []
        place = {name: index for index, name in enumerate(names)}
        absent = [name for name in schema.names if name not in place]
        return take_columns(X, [place[name] for name in schema.names if name in place]), absent

    def _html(self) -> str:
        return str(self.combiner_._html())

    def _is_prefit(self) -> bool:
        return isinstance(self.cv, str) and self.cv == "prefit"

    def _is_frozen(self, estimator: Any) -> bool:
        return self._is_prefit() or isinstance(estimator, FrozenEstimator)

    def _new_combiner(self) -> Combiner:
        if self.combiner is not None and not isinstance(self.combiner, self._combiners):
            kinds = " or a ".join(kind.__name__ for kind in self._combiners)
            raise TypeError(f"combiner must be a {kinds}; got {self.combiner!r}")
        combiner: Combiner = self._combiners[0]() if self.combiner is None else clone(self.combiner)
        combiner._check_settings()  # Now, and not after all the base fits.
        return combiner.set_params(verbose=True) if self.verbose else combiner


def _only_rows(given: Arguments, source: Source, kept: NDArray[np.intp]) -> Arguments:
    by_row = {name: getattr(given, name) for name in ("y", "sample_weight", "groups", "batches")}
    return replace(
        given,
        X=source,
        predictions={name: answer[kept] for name, answer in given.predictions.items()},
        **{name: values[kept] for name, values in by_row.items() if values is not None},
    )
