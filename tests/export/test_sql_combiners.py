from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

import combitree
from combitree import export_sql
from export.untidy import signals, table

MODELS = ["ours", "the vendor's", "v"]
LEVELS = [0.1, 0.5, 0.9]


def noise(X, rng, width):
    """Each model is best where other columns say. The last two are sometimes absent."""
    spread = 0.3 + signals(X) @ np.random.default_rng(0).random((7, 3)).round() ** 2
    found = rng.normal(size=(len(X), 3, width)) * spread[:, :, None]
    found[:, 1:][rng.random((len(X), 2)) < 0.2] = np.nan
    return found


def classes_problem(X, count, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(count, size=len(X))
    P = softmax(2 * np.eye(count)[codes][:, None] + noise(X, rng, count), axis=2)
    P[:3, 0], P[3] = np.eye(count)[0], np.r_[5e-324, 1, [0] * (count - 2)]
    return np.array(["no", "o'k", "yes"])[codes], P


def stored(X, answers, parts):
    columns = {
        f"{model}_{part}" if part else model: answers[:, k, place]
        for k, model in enumerate(MODELS)
        for place, part in parts.items()
    }
    return X.assign(**columns)


def by_name(answers):
    return dict(zip(MODELS, np.moveaxis(answers, 1, 0), strict=True))


CLASSIFIERS = {
    "tree": lambda: combitree.CombinationTree(ccp_alpha=0),
    "brier": lambda: combitree.CombinationTree("brier", ccp_alpha=0),
    "boosted": lambda: combitree.BoostedCombination(max_rounds=12),
}


@cache
def classifier(kind, count):
    X = table(2000, 0)
    y, P = classes_problem(X, count, 0)
    return CLASSIFIERS[kind]().fit(X, y, by_name(P))


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_classifier_gives_its_own_probabilities(database, kind, count):
    model, X = classifier(kind, count), table(300, 1, later=True)
    P = classes_problem(X, count, 1)[1]
    parts = {1: ""} if count == 2 else dict(enumerate(model.classes_))
    found = database.answers(model, stored(X, P, parts))
    assert len(model.blend_.features) > 3
    assert list(found) == ["prediction", *(f"p_{label}" for label in model.classes_)]
    assert_allclose(found.iloc[:, 1:], model.predict_proba(X, by_name(P)), rtol=0, atol=1e-9)
    assert_array_equal(found["prediction"], model.predict(X, by_name(P)))


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_row_that_predict_refuses_gets_nulls(database, kind, count):
    model, X = classifier(kind, count), table(5, 1)
    P = np.full((5, 3, count), 1 / count)
    P[0], P[1, 0], P[2, 1], P[3, 2, 1] = np.nan, 7, -1, np.inf
    parts = {1: ""} if count == 2 else dict(enumerate(model.classes_))
    gaps = database.answers(model, stored(X, P, parts)).isna()
    assert gaps.all(axis=1).tolist() == gaps.any(axis=1).tolist() == [True] * 4 + [False]


def test_scores_on_any_scale_are_calibrated_as_in_python(database):
    def problem(X, seed):
        y, P = classes_problem(X, 2, seed)
        return y, pd.DataFrame(P[..., 1] * [-550, 1e-3, 1] + [850, 0, 0], columns=MODELS)

    X, later = table(2000, 0), table(300, 1, later=True)
    model = combitree.CombinationTree(inputs="scores").fit(X, *problem(X, 0))
    scores = problem(later, 1)[1]
    scores.iloc[5, 0] = 1e9
    found = database.answers(model, later.join(scores))
    assert_allclose(found.iloc[:, 1:], model.predict_proba(later, scores), rtol=0, atol=1e-9)


def test_odds_and_probabilities_as_scores_are_calibrated_as_in_python(database):
    X, rng = table(2000, 0), np.random.default_rng(0)
    y = rng.integers(2, size=len(X))
    odds = np.exp(4 * (y[:, None] - 0.5) + 2 * rng.normal(size=(len(X), 3)))
    scores = pd.DataFrame(odds * [1, -1, 1] / (1 + odds * [0, 0, 1]), columns=MODELS)
    model = combitree.CombinationTree(inputs="scores").fit(X, y, scores)
    assert model.blend_.settings["shape"] == [1, 1, 2]
    scores.iloc[:3] = [[0, 0, 0], [-1, 1, 1], [np.nan, -1, np.nan]]
    found = database.answers(model, X.join(scores))
    assert_allclose(found.iloc[:, 1:], model.predict_proba(X, scores), rtol=0, atol=1e-9)


def numbers_problem(X, width, seed, wild):
    """If `wild`, rows differ in scale, and now and then a model is far off."""
    rng = np.random.default_rng(seed)
    y, errors = 100 + rng.normal(size=len(X)), noise(X, rng, width)
    scale = rng.lognormal(0, 2, len(X)) if wild else np.ones(len(X))
    errors[:, 0] *= np.where(wild & (rng.random((len(X), 1)) < 0.1), 300, 1)
    return y * scale, (y[:, None, None] + errors) * scale[:, None, None]


@cache
def regressor(kind, loss, wild):
    X, options = table(2000, 0), {"quantiles": LEVELS} if loss == "quantile" else {}
    options |= {"max_rounds": 12} if "Boosted" in kind else {"ccp_alpha": 0}
    y, P = numbers_problem(X, 3 if loss == "quantile" else 1, 0, wild)
    return getattr(combitree, kind)(loss=loss, **options).fit(X, y, by_name(P.squeeze()))


@pytest.mark.parametrize("wild", [False, True])
@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "quantile"])
@pytest.mark.parametrize("kind", ["CombinationTreeRegressor", "BoostedCombinationRegressor"])
def test_a_regressor_gives_its_own_numbers(database, kind, loss, wild):
    model, X = regressor(kind, loss, wild), table(300, 1, later=True)
    parts = dict(enumerate(LEVELS)) if loss == "quantile" else {0: ""}
    P = numbers_problem(X, len(parts), 1, wild)[1]
    P[1] = 7
    wanted = model.predict(X, by_name(P.squeeze()))
    P[0] = np.nan
    found = database.answers(model, stored(X, P, parts))
    assert found.iloc[0].isna().all()
    if loss == "quantile":
        assert list(found) == ["prediction", "q_0.1", "q_0.5", "q_0.9"]
        wanted = np.c_[wanted[:, 1], wanted]
    assert_allclose(found[1:].squeeze(), wanted[1:], rtol=1e-9)


def test_the_cases_above_reach_every_step_of_the_formula():
    kind, losses = "CombinationTreeRegressor", ("squared_error", "quantile")
    settings = [regressor(kind, loss, wild).blend_.settings for loss in losses for wild in (0, 1)]
    for name in "clip", "by_spread":
        assert {bool(own[name][0]) for own in settings} == {True, False}


def test_a_model_named_as_a_feature_is_refused():
    X = table(2000, 0)
    y, P = classes_problem(X, 2, 0)
    model = combitree.CombinationTree(ccp_alpha=0).fit(X, y, {"JOB": P[:, 0], "other": P[:, 1]})
    with pytest.raises(ValueError, match="model 'JOB' and the feature 'job'"):
        export_sql(model)
