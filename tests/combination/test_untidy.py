"""Every combiner that was fitted on a random untidy table prints, saves, loads and pickles."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import is_classifier
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import combitree
from experts import experts, forecasters


def untidy(X, rng):
    """Each column follows x0, so that any may be split on. A few of them are kept."""
    rows = len(X)

    def signal():
        return X[:, 0] + rng.uniform(0, 0.5) * rng.normal(size=rows)

    def labels(*names):
        return np.array(names, object)[np.digitize(signal(), np.linspace(-1, 1, len(names) - 1))]

    columns = {
        "size": np.where(signal() > 0.8, np.inf, signal() * 10.0 ** rng.integers(-30, 30)),
        "count": pd.array((signal() * 3).astype(int), "Int64"),
        "flag": pd.array(signal() > 0, "boolean"),
        "rare": np.where(np.arange(rows) < 2, "seldom", labels("a", "b", "")),
        "zip <code>": pd.Categorical(
            labels("01001", "1.5", "true", "ñ\n"), ["01001", "1.5", "true", "ñ\n", "unused"]
        ),
        "id": [f"row {row}" for row in range(rows)],
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta((signal() * 400).round(), "D"),
        "moment": pd.to_datetime(signal() * 1e6, unit="s", utc=True),
        "wait": pd.to_timedelta(signal(), "h"),
        "empty": np.full(rows, np.nan),
    }
    frame = pd.DataFrame(columns).sample(rng.integers(1, 6), axis=1, random_state=rng)
    return frame.mask(rng.random(frame.shape) < rng.choice([0, 0.2]))


def problem(rng, classifies):
    rows, models, seed = rng.choice([25, 150, 500]), rng.integers(1, 5), rng.integers(1000)
    if classifies:
        classes = rng.integers(2, 4)
        X, y, predictions = experts(rows, 1, models, classes, seed)
        y = np.array([["a", "b", "c"], [-1, 4, 10]][rng.integers(2)])[y]
    else:
        X, y, predictions = forecasters(rows, models, seed)
    weights = rng.integers(4, size=rows) if rng.random() < 0.5 else None
    return untidy(X, rng), y, predictions, weights


def assert_whole(model, path, *given):
    def answers(model):
        return getattr(model, "predict_proba", model.predict)(*given)

    assert np.isfinite(answers(model)).all()
    combitree.save(model, path)
    for copy in combitree.load(path), pickle.loads(pickle.dumps(model)):
        assert copy.export_text() == model.export_text()
        assert_array_equal(answers(copy), answers(model))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("kind", ["CombinationTree", "BoostedCombination"])
@pytest.mark.parametrize("task", ["", "Regressor"])
def test_a_combiner_is_whole(kind, task, seed, tmp_path):
    rng, model = np.random.default_rng(seed), getattr(combitree, kind + task)()
    X, y, predictions, weights = problem(rng, not task)
    if task:
        model.loss = ("squared_error", "absolute_error", "quantile")[seed % 3]
        if model.loss == "quantile":
            model.quantiles, predictions = [0.2, 0.7], predictions[..., None] + [-1, 0.5]
    if kind == "CombinationTree" and seed % 2:
        model.set_params(ccp_alpha=0, min_samples_leaf=2)
    predictions[:, 1:][rng.random(predictions[:, 1:].shape[:2]) < rng.choice([0, 0.3, 1])] = np.nan
    assert_whole(model.fit(X, y, predictions, weights), tmp_path / "model.json", X, predictions)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("kind", "models"),
    [
        (combitree.LocalStackingClassifier, [GaussianNB(), DecisionTreeClassifier()]),
        (combitree.LocalStackingRegressor, [Ridge(), DecisionTreeRegressor()]),
    ],
)
def test_a_stack_is_whole(kind, models, seed, tmp_path):
    as_text = FunctionTransformer(partial(np.asarray, dtype=str))
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    stack = kind([(repr(m), make_pipeline(as_text, codes, m)) for m in models], cv=3)
    stack.set_params(combiner__ccp_alpha=0, combiner__min_samples_leaf=3)
    X, y, _, weights = problem(np.random.default_rng(seed), is_classifier(stack))
    copy = pickle.loads(pickle.dumps(stack.fit(X, y, weights)))
    assert copy.export_text() == stack.export_text()
    assert_array_equal(copy.predict(X), stack.predict(X))
    answers = stack.base_probas(X) if is_classifier(stack) else stack.base_predictions(X)
    assert_whole(stack.combiner_, tmp_path / "model.json", X, answers)
