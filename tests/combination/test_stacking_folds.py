"""Groups, time order and sample weights: nothing leaks and nothing is dropped."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from combitree import CombinationTree, LocalStackingClassifier
from combitree.combination import training

X, Y = make_moons(600, noise=0.25, random_state=0)
WEIGHTS = np.where(Y == 1, 5.0, 1.0)
LINEAR = [("linear", LogisticRegression())]


@pytest.fixture
def inner_folds(monkeypatch):
    """Collects the (train, held-out) rows that the combiner validates on."""
    seen, real = [], training.plan_folds

    def record(*arguments):
        folds = real(*arguments)
        seen.extend((np.flatnonzero(fold == 1), np.flatnonzero(fold == 2)) for fold in folds.roles)
        return folds

    monkeypatch.setattr(training, "plan_folds", record)
    return seen


@pytest.mark.parametrize("how", ["count", "splitter", "list"])
def test_no_group_is_parted_by_either_level_of_folds(how, inner_folds):
    groups = np.arange(600) % 60
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 2))[groups], rng.integers(2, size=60)[groups]
    cv = {"count": 4, "splitter": GroupKFold(4), "list": list(GroupKFold(4).split(X, y, groups))}
    stack = LocalStackingClassifier([("memory", KNeighborsClassifier(1))], cv=cv[how])
    stack.fit(X, y, groups=None if how == "list" else groups)
    assert stack.combiner_.cv_results_["loss"].min() > 0.6  # The labels are noise.
    assert len(inner_folds) == 5
    assert not any(set(groups[train]) & set(groups[test]) for train, test in inner_folds)


@pytest.mark.parametrize("groups", [None, np.arange(600) // 10])
def test_time_order_holds_for_the_combiner_too(groups, inner_folds):
    splits = list(TimeSeriesSplit(5, gap=7).split(X))
    stack = LocalStackingClassifier(LINEAR, cv=splits).fit(X, Y, groups=groups)
    usable = [(train, test) for train, test in inner_folds if len(train)]
    assert len(usable) == 4
    assert all(train.max() + 7 < test.min() for train, test in usable)
    assert usable[-1][1].max() == 499  # The first hundred rows have no prediction.
    assert stack.score(X, Y) > 0.85


def test_overlapping_group_folds_hold_for_the_combiner_too(inner_folds):
    groups = np.arange(600) % 30
    splits = list(GroupShuffleSplit(4, test_size=0.4, random_state=0).split(X, Y, groups))
    LocalStackingClassifier(LINEAR, CombinationTree(cv=3), cv=splits).fit(X, Y)
    kept = groups[np.unique([test for _, test in splits])]
    assert len(inner_folds) == 4
    assert not any(set(kept[train]) & set(kept[test]) for train, test in inner_folds)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    "setting",
    [{"cv": KFold()}, {"combiner": CombinationTree(cv=KFold())}, {"cv": [(range(600), range(9))]}],
)
def test_folds_that_leak_are_refused(setting):
    with pytest.raises(ValueError, match="that it also holds out"):
        LocalStackingClassifier(LINEAR, **setting).fit(X, Y, groups=np.arange(600) % 30)


def test_a_class_that_its_fold_never_saw_does_not_teach_the_combiner():
    y = np.repeat(np.arange(9), 30)
    rows = y[:, None] + np.random.default_rng(0).normal(0, 0.1, (270, 1))
    stack = LocalStackingClassifier([("knn", KNeighborsClassifier(1))], cv=KFold(5))
    assert stack.fit(rows, y).score(rows, y) > 0.95


def test_a_first_fold_with_one_class_is_fine():
    order = np.r_[np.flatnonzero(Y == 0)[:150], np.arange(450)]
    stack = LocalStackingClassifier(LINEAR, cv=TimeSeriesSplit()).fit(X[order], Y[order])
    assert stack.score(X, Y) > 0.7


def test_rows_held_out_twice_or_never_are_fine():
    stack = LocalStackingClassifier(LINEAR, cv=ShuffleSplit(4, test_size=0.3, random_state=0))
    assert stack.fit(X, Y).score(X, Y) > 0.85


def test_sample_weight_reaches_every_step_and_the_combiner():
    nested = make_pipeline(
        make_pipeline(StandardScaler(), "passthrough"), make_pipeline(LogisticRegression())
    )
    stack = LocalStackingClassifier([("nested", nested)], CombinationTree(max_leaves=1))
    (scaler, _), (linear,) = stack.fit(X, Y, sample_weight=WEIGHTS).estimators_[0]
    expected = LogisticRegression().fit(scaler.transform(X), Y, sample_weight=WEIGHTS)
    assert_allclose(scaler.mean_, np.average(X, axis=0, weights=WEIGHTS))
    assert_allclose(linear.coef_, expected.coef_)
    assert "(600 rows)" in stack.export_text()
    assert_allclose(stack.combiner_.region_outcomes_, [[1 / 6, 5 / 6]])


@pytest.mark.filterwarnings("ignore")
def test_sample_weight_passes_through_a_search_and_through_metadata_routing():
    expected = LogisticRegression().fit(X, Y, sample_weight=WEIGHTS).coef_
    search = GridSearchCV(make_pipeline(LogisticRegression()), {}, cv=2)
    stack = LocalStackingClassifier([("search", search)]).fit(X, Y, sample_weight=WEIGHTS)
    assert_allclose(stack.estimators_[0].best_estimator_[0].coef_, expected)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(LogisticRegression().set_fit_request(sample_weight=True))
        stack = LocalStackingClassifier([("routed", routed)]).fit(X, Y, sample_weight=WEIGHTS)
    assert_allclose(stack.estimators_[0][0].coef_, expected)


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline, CalibratedClassifierCV])
def test_a_model_that_cannot_take_weights_raises(wrap):
    stack = LocalStackingClassifier([("knn", wrap(KNeighborsClassifier()))])
    with pytest.raises(ValueError, match="model 'knn' cannot take it"):
        stack.fit(X, Y, sample_weight=WEIGHTS)
