"""What the combiners find, and what they rightly do not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.model_selection import KFold

from combitree import BoostedCombination, CombinationTree
from experts import experts, log_loss


def inputs_of(probas, smoothing=0.001):
    if probas.shape[-1] > 2:
        return np.log(probas + smoothing)
    return np.log((probas + smoothing) / (1 - probas + smoothing)) / 2


@pytest.mark.parametrize("make", [CombinationTree, BoostedCombination])
@pytest.mark.parametrize(("models", "classes"), [(2, 2), (3, 4), (9, 2)])
def test_weights_and_intercepts_give_the_probabilities(make, models, classes):
    X, y, probas = experts(2000, 3, models, classes)
    model = make().fit(X, y, probas)
    scores = model.intercepts(X) + (model.weights(X) * inputs_of(probas, model.smoothing_)).sum(
        axis=1
    )
    assert np.ptp(model.weights(X), axis=0).max() > 0.1
    assert_allclose(model.predict_proba(X, probas), softmax(scores, axis=1), atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_global_blend_reaches_the_maximum_likelihood(classes):
    X, y, probas = experts(5000, 1, 2, classes, local=False)
    z = inputs_of(probas)

    def loss(flat):
        b, *w = flat.reshape(3, classes)
        return log_loss(softmax(b + (w * z).sum(axis=1), axis=1), y)

    found = CombinationTree(max_leaves=1).fit(X, y, probas).predict_proba(X, probas)
    assert log_loss(found, y) == pytest.approx(minimize(loss, np.zeros(3 * classes)).fun, rel=2e-3)


@pytest.mark.parametrize(
    "model", [CombinationTree(), CombinationTree("brier"), BoostedCombination()], ids=repr
)
@pytest.mark.parametrize("classes", [2, 4])
def test_each_model_is_trusted_where_it_is_good(model, classes):
    X, y, probas = experts(3000, classes=classes)
    model.fit(X, y, probas)
    left, right = model.weights([[-0.5, 0, 0, 0], [0.5, 0, 0, 0]]).mean(axis=2)
    assert min(left[0], right[1]) > 0.6
    assert max(left[1], right[0]) < 0.25
    assert model.feature_importances_.argmax() == 0
    scores = dict(zip(*model.cv_results_.values(), strict=True))
    assert model.cv_results_["loss"][-1] < scores["global blend"] < scores["model 0"]


@pytest.mark.parametrize("pooling", ["logit", "brier"])
@pytest.mark.parametrize("seed", range(8))
def test_without_local_structure_there_is_one_leaf(pooling, seed):
    X, y, probas = experts(1500, 6, 3, 2 + seed % 2, seed, local=False)
    assert CombinationTree(pooling).fit(X, y, probas).n_leaves_ == 1


def test_without_local_structure_boosting_stops_early():
    X, y, probas = experts(2000, local=False)
    assert BoostedCombination().fit(X, y, probas).n_rounds_ <= 5


def test_held_out_scores_agree_with_refitting_each_fold():
    X, y, probas = experts(900)
    folds = list(KFold(3).split(X))
    tree = CombinationTree(max_leaves=2, shrinkage=20, cv=folds, max_bins=None).fit(X, y, probas)

    def held_out(leaves):
        model = CombinationTree(max_leaves=leaves, shrinkage=20, ccp_alpha=0, max_bins=None)
        fits = (model.fit(X[a], y[a], probas[a]).predict_proba(X[b], probas[b]) for a, b in folds)
        return log_loss(np.concatenate(list(fits)), y)

    expected = [log_loss(probas[:, 0], y), log_loss(probas[:, 1], y), held_out(1), held_out(2)]
    assert tree.cv_results_["name"] == ["model 0", "model 1", "global blend", "tree"]
    assert_allclose(tree.cv_results_["loss"], expected, rtol=0.01)


def test_boosting_ends_by_training_on_the_rows_that_it_held_out():
    X, y, probas = experts(1500, classes=3)
    X[::5, 0] = np.nan
    frame = pd.DataFrame(X).assign(kind=np.array([*"abc"])[y * (X[:, 1] > 0)])
    model = BoostedCombination(cv=[(np.arange(1000), np.arange(1000, 1500))]).fit(frame, y, probas)
    found = log_loss(model.predict_proba(frame, probas)[1000:], y[1000:])
    assert model.n_rounds_ > 5
    assert model.cv_results_["loss"][-1] == pytest.approx(model.held_out_losses_.min(), rel=0.01)
    assert found < 0.9 * model.cv_results_["loss"][-1]
    assert model.blend_.regions.size == 1


@pytest.mark.parametrize("make", [CombinationTree, BoostedCombination])
def test_groups_stop_the_validation_from_rewarding_memory(make):
    X, y, probas = (np.repeat(a, 25, axis=0) for a in experts(60, local=False))
    X += 1e-6 * np.random.default_rng(0).normal(size=X.shape)  # Exact copies need no groups.
    groups = np.repeat(np.arange(60), 25).astype(str)
    leaky, honest = (make().fit(X, y, probas, groups=g).cv_results_["loss"] for g in (None, groups))
    assert leaky[-1] < 0.6 * leaky[-2]
    assert honest[-1] > 0.85 * honest[-2]


@pytest.mark.parametrize("make", [CombinationTree, BoostedCombination])
def test_without_intercepts_it_only_blends(make):
    X, y, probas = experts(1000, classes=3)
    assert not make(fit_intercept=False).fit(X, y, probas).intercepts(X).any()


def test_a_large_table_is_sampled_without_losing_a_rare_class():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(120_000, 3))
    y = rng.random(len(X)) < np.where(X[:, 1] > 0.9, 0.01, 0.0002)
    tree = CombinationTree().fit(X, y, [np.full(len(X), y.mean())])
    low, high = tree.predict_proba([[0.5, 0.5, 0.5], [0.5, 0.95, 0.5]], [[y.mean()] * 2])[:, 1]
    assert low < 0.0006 < 0.005 < high


@pytest.mark.parametrize("classes", [2, 150])
def test_small_calibrated_probabilities_are_not_flattened(classes):
    rng = np.random.default_rng(0)
    rows = 300_000 if classes == 2 else 6000
    scores = 2 * rng.normal(size=(rows, classes)) + (classes == 2) * 11 * np.eye(classes)[0]
    y, p = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1), softmax(scores, axis=1)
    blend = CombinationTree(max_leaves=1, shrinkage=0, ccp_alpha=0).fit(p[:, :0], y, [p])
    assert log_loss(blend.predict_proba(p[:, :0], [p]), y) < 1.003 * log_loss(p, y)


def test_a_flag_on_a_few_rows_of_a_large_table_is_found():
    X, y, probas = experts(400_000, 8, 1)
    for flag in range(8):
        rows = np.flatnonzero(probas[:, 0].max(axis=1) > 0.99)[flag::8][:40]
        X[:, flag] = np.isin(np.arange(len(X)), rows)
        y[rows] = probas[rows, 0].argmin(axis=1)
    tree = CombinationTree(max_leaves=9, ccp_alpha=0).fit(X, y, probas)
    assert tree.feature_importances_.all()
    assert np.bincount(tree.apply(X)).min() >= 20


def test_very_uneven_weights_do_not_pass_for_many_rows():
    losses = []
    for seed in range(6):
        X, y, probas = experts(4000, seed=seed, local=False)
        weights = np.random.default_rng(seed).lognormal(0, 3, 2000)
        tree = CombinationTree().fit(X[:2000], y[:2000], probas[:2000], weights)
        losses.append([log_loss(p, y) for p in (tree.predict_proba(X, probas), probas[:, 0])])
    ours, one_model = np.mean(losses, axis=0)
    assert ours < 1.03 * one_model


def test_many_meaningless_categories_do_not_hide_a_real_split():
    X, y, probas = experts(1500)
    probas = 0.3 * probas + 0.7 * experts(1500, seed=0, local=False)[2]
    noise = np.random.default_rng(1).integers(150, size=1500).astype(str)
    tree = CombinationTree(max_leaves=2, ccp_alpha=0)
    assert tree.fit(pd.DataFrame({"noise": noise, "x": X[:, 0]}), y, probas).feature_importances_[1]


def test_many_categories_are_sorted_into_their_true_sets(combiner):
    X, y, probas = experts(4000)
    names = np.random.default_rng(0).permutation(30).astype(str)
    frame = pd.DataFrame({"kind": names[((X[:, 0] + 1) * 15).astype(int)]})
    weights = combiner().fit(frame, y, probas).weights(frame)[:, :, 0]
    assert np.mean(weights.argmax(axis=1) == (X[:, 0] > 0)) > 0.95


@pytest.mark.parametrize("pooling", ["logit", "brier"])
def test_sixty_four_models_combine(pooling):
    X, y, probas = experts(1500, 2)
    probas = np.concatenate([probas, experts(1500, 2, 62, seed=1)[2]], axis=1)
    tree = CombinationTree(pooling, max_leaves=2, shrinkage=50, ccp_alpha=0).fit(X, y, probas)
    assert list(tree.weights([[-0.5, 0], [0.5, 0]])[:, :, 0].argmax(axis=1)) == [0, 1]
