"""Seeded properties, at fixed settings and without ties."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from combitree import BoostedCombination, CombinationTree
from experts import experts

SHAPES = pytest.mark.parametrize(("models", "classes", "seed"), [(2, 2, 0), (3, 4, 1), (7, 3, 2)])


def answer(model, X, y, probas, **more):
    return model.fit(X, y, probas, **more).predict_proba(X, probas)


@SHAPES
def test_permuting_models_permutes_the_weights(fixed_tree, models, classes, seed):
    X, y, probas = experts(500, 3, models, classes, seed)
    order = np.roll(np.arange(models), 1)
    plain, turned = fixed_tree().fit(X, y, probas), fixed_tree().fit(X, y, probas[:, order])
    assert_allclose(turned.weights(X), plain.weights(X)[:, order], atol=1e-5)


@SHAPES
def test_permuting_classes_permutes_the_probabilities(fixed_tree, models, classes, seed):
    X, y, probas = experts(500, 3, models, classes, seed)
    order = np.roll(np.arange(classes), 1)
    turned = answer(fixed_tree(), X, np.argsort(order)[y], probas[:, :, order])
    assert_allclose(turned, answer(fixed_tree(), X, y, probas)[:, order], atol=1e-5)


@SHAPES
def test_permuting_columns_permutes_the_importances(fixed_tree, models, classes, seed):
    X, y, probas = experts(500, 3, models, classes, seed)
    plain, turned = fixed_tree().fit(X, y, probas), fixed_tree().fit(X[:, ::-1], y, probas)
    assert_allclose(turned.feature_importances_, plain.feature_importances_[::-1])
    assert_array_equal(turned.apply(X[:, ::-1]), plain.apply(X))


@pytest.mark.parametrize("scale", [1e-30, 3, 1e30])
@pytest.mark.parametrize("rows", [400, 45_000])
def test_only_the_ratios_of_weights_matter(combiner, scale, rows):
    X, y, probas = experts(rows, 2)
    times = np.random.default_rng(0).integers(4, size=rows)
    plain, scaled = (answer(combiner(), X, y, probas, sample_weight=k * times) for k in (1, scale))
    assert_array_equal(scaled, plain)


def test_without_shrinkage_brier_weights_count_as_repeated_rows():
    X, y, probas = experts(400, 3, 3, 4)
    times = np.random.default_rng(0).integers(1, 4, size=400)
    tree = CombinationTree.arpacc(3, min_samples_leaf=1)
    weighted = answer(tree, X, y, probas, sample_weight=times)
    tree.fit(*(np.repeat(a, times, axis=0) for a in (X, y, probas)))
    assert_allclose(weighted, tree.predict_proba(X, probas), atol=1e-8)


def test_weights_that_sum_to_one_count_as_one_row_each(combiner):
    X, y, probas = experts(512)
    shares = answer(combiner(), X, y, probas, sample_weight=np.full(512, 1 / 512))
    assert_allclose(shares, answer(combiner(), X, y, probas), atol=1e-12)


@pytest.mark.parametrize(("rows", "classes"), [(700, 3), (70_000, 2)])
def test_any_number_of_threads_gives_the_same_bits(combiner, rows, classes):
    X, y, probas = experts(rows, 3, 2, classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, rows)
    one, three = (answer(combiner(n_jobs=n), X, y, probas, sample_weight=weights) for n in (1, 3))
    assert_array_equal(one, three)


def test_both_vector_paths_give_the_same_bits():
    data = experts(3000, 4, 3, 3)
    models = [
        CombinationTree(),
        CombinationTree("brier"),
        CombinationTree.arpacc(),
        BoostedCombination(),
    ]
    script = (
        "import pickle, sys; from combitree import _core; assert not _core.uses_avx2();"
        "models, (X, y, p) = pickle.load(sys.stdin.buffer);"
        "pickle.dump([m.fit(X, y, p).predict_proba(X, p) for m in models], sys.stdout.buffer)"
    )
    baseline = subprocess.check_output(
        [sys.executable, "-c", script],
        input=pickle.dumps((models, data)),
        env=os.environ | {"COMBITREE_BASELINE": "1"},
    )
    assert_array_equal(pickle.loads(baseline), [answer(model, *data) for model in models])


def test_one_row_at_a_time_gives_the_same_bits(combiner):
    X, y, probas = experts(classes=3)
    X[::3, 0] = np.nan
    model = combiner().fit(X, y, probas)
    singly = [model.predict_proba(X[i : i + 1], probas[i : i + 1])[0] for i in range(40)]
    assert_array_equal(singly, model.predict_proba(X, probas)[:40])


def test_pickling_and_cloning_change_nothing(combiner):
    X, y, probas = experts()
    model = combiner()
    expected = answer(model, X, y, probas)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X, probas), expected)
    assert_array_equal(answer(clone(model), X, y, probas), expected)
