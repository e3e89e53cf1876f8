import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score
from sklearn.tree import DecisionTreeClassifier

from combitree import ConsensusTree
from combitree.data.schema import Schema
from consensus.oracles import build

A, B = [1, 0], [0, 1]


def rare(seed):
    X, y = make_classification(
        9000, 6, n_informative=4, weights=[0.96], flip_y=0, random_state=seed
    )
    return X[:1000], y[:1000], X[1000:], y[1000:]


def test_smoothing_keeps_a_rare_class():
    recalls = []
    for X, y, new, wanted in map(rare, range(4)):
        forest = RandomForestClassifier(25, random_state=0).fit(X, y)
        fits = (ConsensusTree(smooth=smooth).fit(forest, X) for smooth in (True, False))
        recalls.append([recall_score(wanted, fit.predict(new)) for fit in fits])
    smoothed, plain = np.mean(recalls, axis=0)
    assert smoothed > 0.8 * plain


def test_y_gives_observed_shares_but_keeps_the_labels_that_class_weights_chose():
    X, y, new, _ = rare(0)
    forest = RandomForestClassifier(
        25, min_samples_leaf=30, class_weight="balanced", random_state=0
    )
    forest.fit(X, y)
    without, given = (ConsensusTree(max_leaves=4).fit(forest, X, labels) for labels in (None, y))
    assert (given.predict(new) == without.predict(new)).all() and given.predict(new).any()
    assert given.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean())


@pytest.mark.parametrize("with_rows", [False, True])
def test_a_class_that_most_sites_never_met_is_predicted(with_rows):
    rng, sites = np.random.default_rng(0), []
    for top in (1, 1, 0.7, 0.7, 0.7):
        X = rng.random((400, 2)) * [1, top]
        y = np.where(X[:, 1] > 0.7, "new", np.where(X[:, 0] > 0.5, "high", "low"))
        sites.append(DecisionTreeClassifier(random_state=0).fit(X, y))
    model = ConsensusTree().fit(sites, rng.random((500, 2)) if with_rows else None)
    assert model.predict([[0.2, 0.9], [0.2, 0.2], [0.8, 0.2]]).tolist() == ["new", "low", "high"]


@pytest.mark.parametrize(
    "classes, y",
    [(("0", "1"), [0, 1]), (("0", "1"), [0.0, 1.0]), (("FALSE", "TRUE"), [False, True])],
)
def test_labels_read_as_text_match_typed_ones(classes, y):
    X = np.array([[-1.0, 0, 0], [1, 0, 0]])
    model = ConsensusTree().fit(build((0, 0, A, B), classes=classes), X, y)
    assert (model.score(X, y), model.score(X, y[::-1])) == (1, 0)
    with pytest.raises(ValueError, match="none of the tree's classes"):
        model.score(X, ["x", "y"])


def test_categories_read_as_text_match_a_boolean_column():
    tree = build((0, ([0], [1]), A, B), Schema(("smokes",), {0: ("FALSE", "TRUE")}))
    X = pd.DataFrame({"smokes": [True, False, True]})
    assert ConsensusTree().fit(tree, X).predict(X).tolist() == ["b", "a", "b"]
