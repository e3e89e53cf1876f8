import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from combitree import BoostedCombination, CombinationTree
from experts import experts

X, CODES, PROBAS = experts(400)
Y = np.array(["no", "yes"])[CODES]
A, B = PROBAS[:, 0], PROBAS[:, 1]


def tree(pooling="logit"):
    return CombinationTree(pooling, max_leaves=2, shrinkage=20, ccp_alpha=0)


@pytest.mark.parametrize(
    "probas",
    [
        [A, B],
        (A.tolist(), B.tolist()),
        {"a": A, "b": B},
        [A[:, 1], B[:, 1:]],
        {"a": pd.Series(A[:, 1]), "b": pd.DataFrame(B)},
        [pd.DataFrame({"yes": A[:, 1], "no": A[:, 0]}), pl.DataFrame({"no": B[:, 0]})],
        np.asfortranarray(PROBAS),
        PROBAS[:, :, ::-1].copy()[:, :, ::-1],
        PROBAS.astype(">f8"),
        PROBAS.astype(np.float32),
    ],
    ids=lambda probas: type(probas).__name__,
)
def test_every_form_gives_the_same_answer(probas):
    expected = tree().fit(X, Y, PROBAS).predict_proba(X, PROBAS)
    assert_allclose(tree().fit(X, Y, probas).predict_proba(X, probas), expected, atol=1e-5)


def test_rounded_probabilities_work():
    X, y, probas = experts(600, classes=12)
    exact = tree("brier").fit(X, y, probas).predict_proba(X, probas)
    rounded = tree("brier").fit(X, y, probas.round(2)).predict_proba(X, probas.round(2))
    assert np.abs(rounded - exact).mean() < 0.005
    assert_allclose(rounded.sum(axis=1), 1)


def test_models_are_matched_by_name_at_prediction():
    model = tree().fit(X, Y, {"a": A, "b": B})
    assert_array_equal(model.predict_proba(X, {"b": B, "a": A}), model.predict_proba(X, PROBAS))
    with pytest.raises(ValueError, match=r"\['a', 'c'\], but fit saw \['a', 'b'\]"):
        model.predict(X, {"a": A, "c": B})
    with pytest.raises(ValueError, match="1 models, but fit saw 2"):
        model.predict(X, [A])


def spoilt(row):
    copy = B.copy()
    copy[7] = row
    return copy


@pytest.mark.parametrize("make", [tree, lambda: tree("brier"), BoostedCombination])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (spoilt([np.nan, 0.5]), "row 7 has a NaN"),
        (spoilt([np.inf, 0.5]), "row 7 has an infinite"),
        (spoilt([-0.2, 1.2]), "row 7 has a negative"),
        (spoilt([0.4, 0.4]), "row 7 sums to 0.8"),
        (spoilt([0, 3])[:, 1], "row 7 has 3, which is above 1"),
        (B[1:], r"has shape \(399, 2\)"),
        (np.c_[B, B], "has 4 columns, but there are 2 classes"),
        (pd.DataFrame(B, columns=["no", "maybe"]), "has the columns"),
        (Y, "array of numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_probabilities_name_the_model_and_the_cause(make, bad, cause):
    model = make().fit(X, Y, {"good": A, "bad": B})
    before = model.predict_proba(X, PROBAS)
    with pytest.raises(ValueError, match=f"model 'bad'.*{cause}"):
        model.fit(X, Y, {"good": A, "bad": bad})
    with pytest.raises(ValueError, match=f"model 'bad'.*{cause}"):
        model.predict(X, {"good": A, "bad": bad})
    assert_array_equal(model.predict_proba(X, PROBAS), before)


@pytest.mark.parametrize(
    ("probas", "cause"),
    [(A, "ambiguous"), ([], "0 models"), ([A] * 300, "300 models"), (PROBAS[1:], "400 rows")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_overall_shape_is_refused(probas, cause):
    with pytest.raises(ValueError, match=cause):
        tree().fit(X, Y, probas)


def test_too_few_classes_are_refused_and_absent_ones_can_be_listed():
    X, y, probas = experts(classes=3)
    with pytest.raises(ValueError, match="'model 1' has 2 columns, but there are 3 classes"):
        tree().fit(X, y, [probas[:, 0], probas[:, 1, :2]])
    seen = y != 1
    model = tree().fit(X[seen], y[seen], probas[seen], classes=[0, 1, 2])
    assert model.predict_proba(X, probas).shape == (600, 3)


@pytest.mark.parametrize(
    "setting",
    [
        {"pooling": "mean"},
        {"max_leaves": 0},
        {"min_samples_leaf": 0.1},
        {"shrinkage": -1},
        {"ccp_alpha": "auto"},
        {"cv": 1},
        {"cv": [([0, 1], [1, 2])]},
        {"max_bins": 256},
        {"floor": 2},
        {"fit_intercept": "yes"},
        {"n_jobs": 0},
        {"random_state": -1},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        CombinationTree(**setting).fit(X, Y, PROBAS)


def test_an_unfitted_combiner_says_so(combiner):
    with pytest.raises(NotFittedError):
        combiner().predict(X, PROBAS)
