from functools import partial

import pytest

from combitree import (
    BoostedCombination,
    BoostedCombinationRegressor,
    CombinationTree,
    CombinationTreeRegressor,
)

FIXED = {"max_leaves": 5, "shrinkage": 20, "ccp_alpha": 0}
FIXED_TREES = {
    "brier": partial(CombinationTree, "brier", **FIXED),
    "logit": partial(CombinationTree, **FIXED),
    "exact brier": partial(CombinationTree, "brier", max_bins=None, **FIXED),
    "exact logit": partial(CombinationTree, max_bins=None, **FIXED),
}
COMBINERS = FIXED_TREES | {
    "default": CombinationTree,
    "arpacc": partial(CombinationTree.arpacc, 6),
    "boosted": partial(BoostedCombination, max_rounds=15),
}


@pytest.fixture(params=FIXED_TREES)
def fixed_tree(request):
    """Makes a tree that chooses nothing by validation."""
    return FIXED_TREES[request.param]


@pytest.fixture(params=COMBINERS)
def combiner(request):
    return COMBINERS[request.param]


@pytest.fixture(params=[CombinationTree, BoostedCombination])
def classifier(request):
    return request.param


@pytest.fixture(params=[CombinationTreeRegressor, BoostedCombinationRegressor])
def regressor(request):
    return request.param
