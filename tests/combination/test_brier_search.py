"""The fast search against the paper's, done by brute force."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from combitree import CombinationTree, optimal_weights
from experts import brier, experts


def sums(y, probas):
    errors = np.eye(probas.shape[2])[y][:, None] - probas
    return np.einsum("nic,njc->cij", errors, errors)


def loss(S):
    weights = np.linalg.pinv(S / (np.trace(S, axis1=1, axis2=2).max() or 1) + 1, 1e-11).sum(axis=2)
    weights /= weights.sum(axis=1, keepdims=True)
    return np.einsum("ci,cij,cj->", weights, S, weights)


def left_sides(column):
    missing = pd.isna(column)
    values = np.unique(column[~missing])
    if column.dtype == object:
        sets = [s for size in range(len(values)) for s in combinations(values, size + 1)]
        sides = [np.isin(column, chosen) for chosen in sets]
    else:
        sides = [column <= value for value in values]
    return sides + [side | missing for side in sides if missing.any()]


def brute_force(columns, y, probas, leaves, shrinkage, least):
    """Return each region's rows and shrunk error sums."""

    def best_split(rows, shrunk, count):
        prior, found = shrinkage * shrunk / count, (0, None)
        before = loss(sums(y[rows], probas[rows]) + prior) + loss(prior)
        for column in columns:
            for side in left_sides(column[rows]):
                parts = rows[side], rows[~side]
                if min(map(len, parts)) >= least:
                    children = [
                        (r, sums(y[r], probas[r]) + prior, len(r) + shrinkage) for r in parts
                    ]
                    gain = before - sum(loss(child[1]) for child in children)
                    found = max(found, (gain, children), key=lambda each: each[0])
        return found

    root = np.arange(len(y)), sums(y, probas), len(y)
    regions = [(root, *best_split(*root))]
    while len(regions) < leaves:
        *_, children = regions.pop(np.argmax([gain for _, gain, _ in regions]))
        regions += [(child, *best_split(*child)) for child in children]
    return [region[:2] for region, *_ in regions]


def assert_same_regions(tree, X, expected):
    region, weights = tree.apply(X), tree.weights(X)
    assert tree.n_leaves_ == len(expected)
    for rows, shrunk in expected:
        assert set(np.flatnonzero(region == region[rows[0]])) == set(rows)
        assert_allclose(weights[rows[0]].T, [optimal_weights(E) for E in shrunk], atol=1e-6)


@pytest.mark.parametrize("max_bins", [None, 255])
@pytest.mark.parametrize(
    ("models", "classes", "shrinkage"), [(2, 2, 0), (3, 3, 0), (4, 2, 15), (9, 3, 5)]
)
def test_growth_agrees_with_brute_force(models, classes, shrinkage, max_bins):
    X, y, probas = experts(110, 2, models, classes, seed=models)
    X[::7, 1] = np.nan
    X[:, 0] = X[:, 0].round(1)
    tree = CombinationTree.arpacc(4, shrinkage=shrinkage, max_bins=max_bins, min_samples_leaf=12)
    assert_same_regions(tree.fit(X, y, probas), X, brute_force(X.T, y, probas, 4, shrinkage, 12))


def test_singular_candidates_agree_with_brute_force():
    X, y, probas = experts(90, 2, 2)
    probas = np.concatenate([probas, probas[:, :1], probas.mean(axis=1, keepdims=True)], axis=1)
    tree = CombinationTree.arpacc(4).fit(X, y, probas)
    assert_same_regions(tree, X, brute_force(X.T, y, probas, 4, 0, 5))


def test_category_sets_agree_with_brute_force():
    X, y, probas = experts(150, 2, 3, 3)
    kind = np.array([*"dbeac", None], dtype=object)[((X[:, 0] + 1) * 3).astype(int)]
    frame = pd.DataFrame({"kind": kind, "other": X[:, 1]})
    tree = CombinationTree.arpacc(3, min_samples_leaf=8).fit(frame, y, probas)
    assert_same_regions(tree, frame, brute_force([kind, X[:, 1]], y, probas, 3, 0, 8))


def test_one_leaf_is_the_global_blend():
    X, y, probas = experts(models=3, classes=3)
    tree = CombinationTree.arpacc(1).fit(X, y, probas)
    weights = np.array([optimal_weights(E) for E in sums(y, probas)]).T
    blend = (weights * probas).sum(axis=1).clip(0, 1)
    assert_allclose(tree.predict_proba(X, probas), blend / blend.sum(axis=1, keepdims=True))
    assert brier(blend, y) <= min(brier(probas[:, k], y) for k in range(3))


def test_only_the_paper_gives_probability_zero():
    X, y, probas = experts(400, models=4, classes=3)
    assert (CombinationTree.arpacc().fit(X, y, probas).predict_proba(X, probas) == 0).any()
    floored = CombinationTree("brier", shrinkage=0, ccp_alpha=0, min_samples_leaf=5)
    assert (floored.fit(X, y, probas).predict_proba(X, probas) > 0).all()


def test_a_region_with_a_perfect_model_is_not_split_further():
    X, y, probas = experts()
    probas[X[:, 0] < 0, 0] = np.eye(2)[y[X[:, 0] < 0]]
    probas[X[:, 0] >= 0, 1] = np.eye(2)[y[X[:, 0] >= 0]]
    tree = CombinationTree.arpacc().fit(X, y, probas)
    assert tree.n_leaves_ == 2
    assert_allclose(tree.predict_proba(X, probas), np.eye(2)[y], atol=1e-9)


def test_the_pruning_path_agrees_with_refitting_at_each_alpha():
    X, y, probas = experts(500)
    tree = CombinationTree.arpacc(12)
    path = tree.cost_complexity_pruning_path(X, y, probas)
    assert not hasattr(tree, "n_leaves_")
    assert (path.n_leaves[0], path.n_leaves[-1]) == (12, 1)
    assert_allclose(np.diff(path.impurities), -np.diff(path.n_leaves) * path.ccp_alphas[1:])
    for alpha, leaves, impurity in zip(
        path.ccp_alphas, path.n_leaves, path.impurities, strict=True
    ):
        tree.set_params(ccp_alpha=alpha).fit(X, y, probas)
        assert tree.n_leaves_ == leaves
        assert brier((tree.weights(X) * probas).sum(axis=1), y) == pytest.approx(impurity)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_diagonal_scan_for_many_models_is_nearly_as_good_as_the_full_one(classes):
    X, y, probas = experts(3000, 3, 4, classes)
    probas = np.concatenate([probas, probas[:, :1], experts(3000, 3, 9, classes, 1)[2]], axis=1)
    binned, exact = (
        CombinationTree.arpacc(4, shrinkage=20, max_bins=bins).fit(X, y, probas).pruning_path_
        for bins in (255, None)
    )
    assert exact["impurities"][0] < 0.9 * exact["impurities"][-1]
    assert binned["impurities"][0] == pytest.approx(exact["impurities"][0], rel=0.01)
