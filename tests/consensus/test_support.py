from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, norm
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)

from combitree import ConsensusTree
from combitree.consensus.tuning import SPLITS_A_FEATURE, SUPPORT_LEVEL
from combitree.data.schema import Schema
from consensus.oracles import build


def test_a_tree_supports_a_split_if_a_test_of_two_proportions_says_so():
    gaps, X = np.linspace(-0.1, 0.4, 41), np.repeat([[-1.0, 0, 0], [1, 0, 0]], 5, axis=0)
    trees = [build((0, 0, [0.7, 0.3], [0.7 - gap, 0.3 + gap]), count=100) for gap in gaps]
    (split,) = ConsensusTree(max_leaves=2).fit(trees, X).support_
    tables = [[[70, 30], [70 - 100 * gap, 30 + 100 * gap]] for gap in gaps]
    scores = np.sign(gaps) * np.sqrt([chi2_contingency(t, False).statistic for t in tables])
    assert split.share == pytest.approx(np.mean(norm.sf(scores) < SUPPORT_LEVEL / SPLITS_A_FEATURE))
    assert 0.3 < split.share < 0.7


@pytest.mark.parametrize("metric", ["partition", "topology"])
def test_a_site_with_its_outcome_coded_backwards_does_not_support_the_split(metric):
    usual, backwards = ([0.9, 0.1], [0.3, 0.7]), ([0.1, 0.9], [0.7, 0.3])
    sites = {name: build((0, 0, *usual), count=200) for name in ("Oslo", "Lima", "Pune")}
    model = ConsensusTree(metric=metric).fit(sites | {"Kobe": build((0, 0, *backwards), count=200)})
    assert model.support_[0].sites == ("Oslo", "Lima", "Pune")
    assert model.distances_.argmax() == 3 or metric == "topology"


@pytest.mark.parametrize(
    "model",
    [RandomForestClassifier(30, random_state=0), HistGradientBoostingClassifier(max_iter=30)],
)
def test_splits_on_noise_seldom_have_a_majority(model):
    splits = []
    for rng in map(np.random.default_rng, range(8)):
        X, y = rng.normal(size=(300, 4)), rng.integers(2, size=300)
        splits += ConsensusTree(max_leaves=6).fit(model.fit(X, y), X).support_
    assert np.mean([not split.is_minority for split in splits]) <= 0.1


def test_a_twin_column_takes_no_support_away():
    rng = np.random.default_rng(0)
    flag, other = rng.integers(2, size=600), rng.normal(size=600)
    y = 2 * flag + other + rng.normal(size=600)
    for X in np.c_[flag, other], np.c_[flag, other, 1 - flag]:
        forest = RandomForestRegressor(20, random_state=0).fit(X, y)
        assert ConsensusTree(max_leaves=2).fit(forest, X).support_[0].share == 1


def test_a_root_that_could_as_well_be_another_is_announced():
    X = np.random.default_rng(0).normal(size=(1500, 3))
    level, alone = (
        ConsensusTree(max_leaves=4).fit(model, X)
        for model in (lambda X: np.sign(X[:, 0]) + np.sign(X[:, 1]), lambda X: X[:, 0] ** 3)
    )
    assert {level.support_[0].feature, *(r.feature for r in level.rivals_)} == {"x0", "x1"}
    assert "about as good" in level.export_text()
    assert alone.rivals_ == [] and "about as good" not in alone.export_text()


def test_support_tells_a_real_split_from_those_on_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 6))
    y = (X[:, 0] > 0) ^ (rng.random(600) < 0.2)
    forest = RandomForestClassifier(40, random_state=0).fit(X, y)
    real, *noise = ConsensusTree(max_leaves=6).fit(forest, X).support_
    assert real.feature == "x0" and real.share > 0.9
    assert np.mean([split.share for split in noise]) < 0.5


def test_a_chain_on_one_feature_agrees_with_a_split_that_no_link_makes_alone():
    A, B = [1, 0], [0, 1]
    schema = Schema(("ward",), {0: tuple("abcdef")})
    chain = B
    for code in range(4, -1, -1):
        chain = (0, ([code], list(range(code + 1, 6))), B if code % 2 else A, chain)
    model = ConsensusTree(max_leaves=2).fit(
        build(chain, schema, count=50), pd.DataFrame({"ward": [*"abcdef"]})
    )
    assert model.support_[0].share == 1


def test_the_spread_is_of_each_trees_likest_split():
    A, B = [1, 0], [0, 1]
    trees = [build((0, t, A, B), count=50) for t in (2.5, 3.5, 3.5)] + [build((2, 0.5, B, A))]
    trees.append(build((0, -1, A, (0, 4.5, A, B)), count=50))
    X = np.array(list(product(range(8), [0], range(2))), float)
    (split,) = ConsensusTree(max_leaves=2).fit(trees, X).support_
    assert (split.threshold, split.share) == (3.5, pytest.approx(0.8))
    assert split.thresholds == (2.5, 2.5, 3.5, 3.5, 4.5)
