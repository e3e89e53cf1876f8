"""Predictions as they arrive: a column a model, gaps, newcomers, and scores on any scale."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from combitree import CombinationTree, CombinationTreeRegressor
from experts import experts, forecasters, log_loss, squared_error

X, Y, P = forecasters()
FRAME = pd.DataFrame(P, columns=[*"abc"])


def with_gaps(predictions, seed=0):
    """A third of the answers go, but one in each row stays."""
    rng, (rows, models) = np.random.default_rng(seed), predictions.shape[:2]
    absent = rng.random((rows, models)) < 1 / 3
    absent[np.arange(rows), rng.integers(models, size=rows)] = False
    predictions = predictions.copy()
    predictions[absent] = np.nan
    return predictions, absent


@pytest.mark.parametrize(
    "form",
    [
        P,
        P.tolist(),
        list(P.T),
        P.T.tolist(),
        dict(FRAME),
        FRAME[[*"cab"]],
        FRAME.astype("Float64"),
        FRAME[::-1],
        pl.DataFrame(P, schema=[*"abc"]),
    ],
)
def test_every_form_of_forecasts_gives_the_same_answer(form):
    features = pd.DataFrame(X)
    tree = CombinationTreeRegressor(max_leaves=3).fit(features, Y, FRAME)
    assert_array_equal(tree.predict(features, form), tree.predict(X, P))


def test_as_many_lists_as_rows_and_as_models_are_refused():
    tree = CombinationTreeRegressor(max_leaves=1).fit(X, Y, P)
    with pytest.raises(ValueError, match="one a row or one a model"):
        tree.predict(X[:3], P[:3].tolist())


def test_a_classifier_takes_a_column_a_model_but_not_a_column_a_class(classifier):
    X, y, probas = experts()
    frame = pd.DataFrame(probas[..., 1], columns=["old", "new"])
    model = classifier().fit(X, y, frame)
    expected = classifier().fit(X, y, probas).predict_proba(X, probas)
    assert_allclose(model.predict_proba(X, frame[["new", "old"]]), expected, atol=1e-6)
    with pytest.raises(ValueError, match="ambiguous"):
        classifier().fit(X, y, pd.DataFrame(probas[:, 0], columns=["old", "new"]))


def test_an_absent_forecast_has_no_weight_and_the_rest_give_the_answer(regressor):
    old, y, forecasts = forecasters(models=2)
    model = regressor().fit(old, y, with_gaps(forecasts)[0])
    new, y, forecasts = forecasters(models=2, seed=1)
    forecasts, absent = with_gaps(forecasts, 1)
    weights, answers = model.weights(new, forecasts), model.predict(new, forecasts)
    assert not weights[absent].any()
    assert_allclose(weights.sum(axis=1), 1)
    assert_allclose(
        answers, model.intercepts(new, forecasts) + np.nansum(weights * forecasts, axis=1)
    )
    assert squared_error(answers, y) < 0.85 * squared_error(np.nanmean(forecasts, axis=1), y)


@pytest.mark.parametrize("classes", [2, 3])
def test_an_absent_classifier_has_no_weight(classifier, classes):
    X, y, probas = experts(2400, models=3, classes=classes)
    probas, absent = with_gaps(probas)
    model = classifier().fit(X[:1200], y[:1200], probas[:1200])
    assert not model.weights(X, probas)[absent].any()
    own, mean = model.predict_proba(X, probas), np.nanmean(probas, axis=1)
    assert log_loss(own[1200:], y[1200:]) < 0.85 * log_loss(mean[1200:], y[1200:])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_model_with_no_record_costs_nothing_and_gets_an_equal_share_later(regressor, seed):
    old, y, forecasts = forecasters(seed=seed)
    model = regressor().fit(old, y, np.c_[forecasts, np.nan * y])
    without = regressor().fit(old, y, forecasts)
    silent = FRAME.assign(new=np.nan).to_numpy()
    error = squared_error(without.predict(X, P), Y)
    assert squared_error(model.predict(X, silent), Y) < 1.05 * error
    assert_allclose(model.weights(X)[:, 3], 1 / 4)
    assert model.predict(X[:1], [[np.nan, np.nan, np.nan, 5]])[0] == pytest.approx(5, abs=0.3)
    with pytest.raises(ValueError, match="but fit saw"):
        without.predict(X, silent)


def test_a_row_that_no_model_answers_is_named(regressor, classifier):
    blank = (np.arange(len(Y)) == 7)[:, None]
    with pytest.raises(ValueError, match="no model answers row 7"):
        regressor().fit(X, Y, np.where(blank, np.nan, P))
    model = classifier().fit(X, Y > 10, list(expit(P - 10).T))
    with pytest.raises(ValueError, match="no model answers row 7"):
        model.predict(X, list(np.where(blank, np.nan, 0.5).repeat(3, axis=1).T))


SCALES = {
    "credit score": lambda z: 600 - 40 * z,
    "tiny and far away": lambda z: 1e3 + 1e-6 * z,
    "odds": np.exp,
    "debt": lambda z: -1000 * np.exp(z),
    "probability": expit,
}


@pytest.mark.parametrize("scale", SCALES)
def test_scores_on_any_scale_are_as_good_as_log_odds(classifier, scale):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4000, 2)), rng.integers(2, size=4000)
    log_odds = 4 * (y[:, None] - 0.5) + 2 * rng.normal(size=(4000, 2))  # Independent, calibrated.
    scores = SCALES[scale](log_odds)
    model = classifier(inputs="scores").fit(X[:2000], y[:2000], scores[:2000])
    best = expit(log_odds.sum(axis=1)[2000:, None] * [-1, 1])
    found = model.predict_proba(X, scores)[2000:]
    assert log_loss(found, y[2000:]) < 1.04 * log_loss(best, y[2000:])


@pytest.mark.parametrize("target", [Y, Y.round(), (Y * 1000).astype(int)])
@pytest.mark.parametrize("form", [P, FRAME, dict(FRAME)])
def test_a_quantity_given_to_a_classifier_is_pointed_to_the_regressors(classifier, target, form):
    with pytest.raises(ValueError, match="CombinationTreeRegressor"):
        classifier().fit(X, target, form)


TREES = {
    "logit": (CombinationTree, partial(experts, models=3)),
    "classes": (CombinationTree, partial(experts, models=3, classes=3)),
    "brier": (partial(CombinationTree, "brier"), partial(experts, models=3)),
    "numbers": (CombinationTreeRegressor, forecasters),
}


@pytest.mark.parametrize("kind", TREES)
def test_convex_weights_stay_convex_in_every_region_and_with_gaps(kind):
    make, problem = TREES[kind]
    X, y, predictions = problem(1200)
    tree = make(convex=True).fit(X, y, predictions)
    assert tree.n_leaves_ >= 3
    for weights in tree.weights(X), tree.weights(X, with_gaps(predictions)[0]):
        assert weights.min() >= 0
        assert_allclose(weights.sum(axis=1), 1)


@pytest.mark.parametrize("kind", TREES)
def test_the_prior_decides_what_the_rows_cannot(kind):
    make, problem = TREES[kind]
    X, y, predictions = problem(200)
    twins = dict.fromkeys("abc", predictions[:, 0])
    weights = make(prior={"b": 3, "a": 1}, convex=True).fit(X, y, twins).weights(X[:1])
    assert_allclose(weights.reshape(3, -1).mean(axis=1), [0.25, 0.75, 0], atol=0.01)
    with pytest.raises(ValueError, match="prior names the model 'd'"):
        make(prior={"d": 1}).fit(X, y, twins)


def test_a_score_with_no_record_has_no_scale_and_no_weight():
    X, y, probas = experts()
    scores = pd.DataFrame(probas[..., 1], columns=["a", "b"])
    tree = CombinationTree(inputs="scores").fit(X, y, scores.assign(new=np.nan))
    assert not tree.weights(X, scores.assign(new=700))[:, 2].any()
    assert "new had no record" in tree.export_text()
