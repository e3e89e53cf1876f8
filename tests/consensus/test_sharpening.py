import numpy as np
from numpy.testing import assert_allclose
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from combitree import ConsensusTree


def test_sharpening_trades_a_little_distance_for_the_samples_own_labels():
    agreement, distance = [], []
    for seed in range(3):
        X, y = make_classification(2400, 8, n_informative=6, n_classes=3, random_state=seed)
        tree = {"max_leaf_nodes": 8, "min_samples_leaf": 5, "random_state": 0}
        sites = [DecisionTreeClassifier(**tree).fit(X[i::10], y[i::10]) for i in range(10)]
        mean = np.mean([site.predict_proba(X) for site in sites], axis=0)
        plain, sharp = (ConsensusTree(sharpen=flag).fit(sites, X) for flag in (False, True))
        agreement.append([np.mean(m.predict(X) == mean.argmax(axis=1)) for m in (plain, sharp)])
        distance.append(sharp.mean_distance_ / plain.mean_distance_)
        together = sharp.apply(X) == sharp.apply(X[:1])
        assert_allclose(sharp.predict_proba(X[:1])[0], mean[together].mean(axis=0))
    assert np.diff(np.mean(agreement, axis=0)) > 0
    assert 1 < np.mean(distance) < 1.1


def test_sharpening_still_tells_risks_apart_where_one_class_always_leads():
    X = np.random.default_rng(0).random((20_000, 2))
    risk = np.select([X[:, 0] > 0.8, X[:, 1] > 0.5], [0.2, 0.08], 0.01)
    y = np.random.default_rng(1).random(len(X)) < risk
    sites = [DecisionTreeClassifier(max_leaf_nodes=3).fit(X[i::4], y[i::4]) for i in range(4)]
    found = ConsensusTree().fit(sites, X).predict_proba([[0.9, 0.2], [0.2, 0.9], [0.2, 0.2]])
    assert_allclose(found[:, 1], [0.2, 0.08, 0.01], atol=0.02)
