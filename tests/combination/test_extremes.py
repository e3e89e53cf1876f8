import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from combitree import CombinationTree
from experts import experts

X, Y, PROBAS = experts(500, classes=3)


def assert_sound(model, X, probas):
    answer = model.predict_proba(X, probas)
    assert (answer >= 0).all()
    assert_allclose(answer.sum(axis=1), 1)


def test_constant_and_empty_columns_give_the_global_blend(combiner):
    for useless in np.c_[np.ones(500), np.full(500, np.nan)], np.empty((500, 0)):
        model = combiner().fit(useless, Y, PROBAS)
        assert not np.ptp(model.weights(useless), axis=0).any()
        assert not model.feature_importances_.any()


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (-np.inf, np.inf),
        (1e300, np.inf),
        (-1.7e308, 1.7e308),
        (1, 1 + 2e-16),
        (0, 5e-324),
        (3, np.nan),
    ],
)
def test_any_two_values_can_be_told_apart(combiner, low, high):
    column = np.where(X[:, :1] < 0, low, high)
    weights = combiner().fit(column, Y, PROBAS).weights([[low], [high]])
    assert_array_equal(weights.mean(axis=2).argmax(axis=1), [0, 1])


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_a_handful_of_rows_is_enough(combiner, rows):
    assert_sound(combiner().fit(X[:rows], Y[:rows], PROBAS[:rows], classes=range(3)), X, PROBAS)


def test_no_rows_get_no_answers(combiner):
    assert combiner().fit(X, Y, PROBAS).predict_proba(X[:0], PROBAS[:0]).shape == (0, 3)


def test_one_model_is_enough(combiner):
    assert_sound(combiner().fit(X, Y, PROBAS[:, :1]), X, PROBAS[:, :1])


def test_certain_models_may_be_always_right_or_always_wrong(combiner):
    certain = np.eye(3)[np.c_[Y, Y, (Y + 1) % 3]]
    model = combiner().fit(X, Y, certain)
    assert_array_equal(model.predict(X, certain), Y)
    assert_sound(model, X, certain[::-1, ::-1])


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_weights_of_any_scale_work(combiner, scale):
    weights = scale * np.random.default_rng(0).lognormal(0, 3, 500)
    assert_sound(combiner().fit(X, Y, PROBAS, sample_weight=weights), X, PROBAS)


def test_fifty_thousand_categories_leave_the_real_split_and_no_trace():
    X, y, probas = experts(50_000)
    frame = pd.DataFrame({"id": [f"person {i}" for i in range(50_000)], "x": X[:, 0]})
    model = CombinationTree().fit(frame, y, probas, sample_weight=10)
    assert list(model.feature_importances_) == [0, 1]
    assert b"person" not in pickle.dumps(model)


def test_a_tree_of_thousands_of_leaves_prunes_prints_and_pickles():
    X, y, probas = experts(8000, 1, 1)
    model = CombinationTree(
        max_leaves=10**9, min_samples_leaf=1, shrinkage=0, ccp_alpha=0, max_bins=None
    ).fit(X, y, probas)
    assert model.n_leaves_ > 1000
    assert model.export_text().count("\nregion ") == model.n_leaves_
    assert_array_equal(pickle.loads(pickle.dumps(model)).apply(X), model.apply(X))


def test_a_request_too_large_for_memory_is_refused_before_it_is_tried():
    model = CombinationTree(max_leaves=1).fit(X, Y, np.repeat(PROBAS, 100, axis=1))
    with pytest.raises(MemoryError, match="the result needs"):
        model.weights(np.broadcast_to(X[0], (2 * 10**9, 4)))
