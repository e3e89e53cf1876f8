"""LocalStackingRegressor as a scikit-learn estimator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from combitree import LocalStackingClassifier, LocalStackingRegressor

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (1200, 4))
Y = np.where(X[:, 0] > 0, 3 * np.sign(X[:, 1]), X[:, 1:].sum(axis=1)) + 0.2 * RNG.normal(size=1200)
PAIR = [("line", Ridge()), ("cart", DecisionTreeRegressor(max_depth=3, random_state=0))]


@parametrize_with_checks(
    [LocalStackingRegressor(PAIR)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "only the weights' ratios matter"
        for kind in ("dense", "sparse")
    },
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_stands_where_scikit_learns_stack_would_and_does_better(regressor):
    ours = LocalStackingRegressor(estimators=PAIR, combiner=regressor(), cv=5).fit(X[:800], Y[:800])
    theirs = StackingRegressor(estimators=PAIR, cv=5).fit(X[:800], Y[:800])
    assert 1 - ours.score(X[800:], Y[800:]) < 0.9 * (1 - theirs.score(X[800:], Y[800:]))
    for name, answers in ours.base_predictions(X).items():
        assert_array_equal(answers, theirs.named_estimators_[name].predict(X))


def test_it_gives_its_out_of_fold_predictions():
    folds = KFold(4, shuffle=True, random_state=0)
    held_out = LocalStackingRegressor(PAIR, cv=folds).fit_out_of_fold(X, Y)
    for name, model in PAIR:
        assert_allclose(held_out[name], cross_val_predict(model, X, Y, cv=folds))


def test_fitted_models_are_kept_as_they_are():
    fitted = [(name, clone(model).fit(X[:600], Y[:600])) for name, model in PAIR]
    stack = clone(LocalStackingRegressor(fitted, cv="prefit")).fit(X[600:], Y[600:])
    assert stack.estimators_ == [model for _, model in fitted]


def test_routed_weights_reach_the_models_that_ask_and_no_others():
    weights, groups = np.arange(len(Y)) % 5, np.arange(len(Y)) % 9
    with pytest.raises(ValueError, match="'near' cannot take it"):
        LocalStackingRegressor([("near", KNeighborsRegressor())]).fit(X, Y, weights)
    with config_context(enable_metadata_routing=True):
        stack = LocalStackingRegressor(
            [
                ("asks", Ridge().set_fit_request(sample_weight=True)),
                ("declines", Ridge().set_fit_request(sample_weight=False)),
                ("near", KNeighborsRegressor()),
            ]
        ).set_score_request(sample_weight=False)
        params = {"sample_weight": weights, "groups": groups}
        found = cross_validate(
            stack, X, Y, cv=GroupKFold(2), params=params, return_estimator=True, return_indices=True
        )
    models, rows = found["estimator"][0].named_estimators_, found["indices"]["train"][0]
    assert_allclose(models.asks.coef_, Ridge().fit(X[rows], Y[rows], weights[rows]).coef_)
    assert_allclose(models.declines.coef_, Ridge().fit(X[rows], Y[rows]).coef_)


def test_each_stack_points_to_the_other():
    classifiers = [("logit", LogisticRegression())]
    with pytest.raises(ValueError, match="LocalStackingRegressor"):
        LocalStackingClassifier(classifiers).fit(X, Y)
    with pytest.raises(ValueError, match="LocalStackingClassifier"):
        LocalStackingRegressor(classifiers).fit(X, Y > 0)
