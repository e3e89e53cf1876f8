import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import ConsensusTree, MallowsMixture, read_trees
from combitree.consensus.imputation import impute
from combitree.consensus.sample import Sample
from combitree.data.schema import Schema
from consensus.oracles import build

A, B = [1, 0], [0, 1]


def cart(leaves, **options):
    return DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0, **options)


def table(rows, seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 3)), columns=list("abc"))


def test_imputed_rows_fill_a_trees_leaves_as_its_own_rows_did(data):
    X, _, y = data
    sample = Sample(tree := cart(9).fit(X, y))
    ends = sample.structures[0].route(impute(sample, 0).table, 1)
    wanted = np.bincount(tree.apply(X)) / len(X)
    np.testing.assert_allclose(np.bincount(ends) / len(ends), wanted, atol=1e-3)


def test_the_trees_alone_give_a_tree_that_beats_a_typical_site():
    ratios = []
    for seed in range(3):
        X, y = make_classification(6000, 8, n_informative=5, random_state=seed)
        sites = [cart(8, min_samples_leaf=5).fit(X[i:3000:10], y[i:3000:10]) for i in range(10)]
        model = ConsensusTree().fit(sites)
        assert model.metric_ == "partition" and model.tree_.n_leaves <= 8
        ours, *theirs = (1 - each.score(X[3000:], y[3000:]) for each in (model, *sites))
        ratios.append(ours / np.mean(theirs))
    assert np.mean(ratios) < 0.9


def test_regression_sites_with_different_features_are_joined():
    sites = {}
    for i, columns in enumerate(["ab", "ba", "bc", "cb", "ac", "ca"]):
        X = table(500, i)
        y = np.sign(X).sum(axis=1)
        sites[columns] = DecisionTreeRegressor(max_leaf_nodes=4).fit(X[list(columns)], y)
    new = table(1000, 9)
    assert ConsensusTree(max_leaves=8).fit(sites).score(new, np.sign(new).sum(axis=1)) > 0.75


def test_categories_and_gaps_are_imputed():
    schema = Schema(("ward",), {0: tuple("pqrs")})
    trees = [build((0, ([0, 2], [1, 3]), A, B), schema)] * 2 + [
        build((0, ([0], [2]), A, A), schema)
    ]
    assert "".join(ConsensusTree().fit(trees).predict(pd.DataFrame({"ward": [*"pqrs"]}))) == "abab"
    sites = []
    for X in (table(400, seed) for seed in range(4)):
        X = X.assign(a=X.a.where(X.c < 1))[["a", "b"]]
        sites.append(cart(2).fit(X, ~(X.a < 0.8)))
    found = ConsensusTree().fit(sites).predict(pd.DataFrame({"a": [0, 2, np.nan], "b": 0}))
    assert found.tolist() == [False, True, True]


def test_trees_without_counts_keep_the_topology_centre():
    assert ConsensusTree().fit([build((0, 0, A, B), count=0)] * 2).metric_ == "topology"


@pytest.mark.parametrize("metric", ["partition", "topology"])
def test_leaves_count_whole_rows_whatever_the_weights(metric):
    big, small = table(701, 0), table(90, 1)
    sites = {
        "big": cart(2).fit(big, big.a > 0),
        "small": cart(2, class_weight={True: 30}).fit(small, small.b > 0, np.full(90, 200.5)),
    }
    assert read_trees(sites["small"])[0].structure.state()["count"][0] == 90
    model = ConsensusTree(metric=metric).fit(sites, tree_weight="rows")
    assert (model.support_[0].feature, model.support_[0].share) == ("a", pytest.approx(701 / 791))
    assert sum(map(int, re.findall(r"; (\S+) rows\)", model.export_text()))) == 791


def test_a_least_leaf_size_counts_all_the_sites_rows():
    sites = [cart(8).fit(X, X.a + X.b > 0) for X in (table(250, seed) for seed in range(4))]
    tree = ConsensusTree(min_samples_leaf=150).fit(sites).tree_
    assert tree.n_leaves > 2 and tree.structure.state()["count"].min() >= 150


def test_each_component_of_a_mixture_has_a_full_tree_that_predicts(forest, data, new_rows):
    mixture = MallowsMixture(2).fit(forest, data[0])
    for tree, centre in zip(mixture.trees_, mixture.centers_, strict=True):
        assert tree.n_leaves == 16 > centre.n_leaves
        assert np.mean(tree.predict(new_rows) == forest.predict(new_rows)) > 0.65
