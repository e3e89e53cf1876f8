"""Tables that would fool a validation: sorted, with copies, in a few groups, with an id."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import (
    BoostedCombination,
    BoostedCombinationRegressor,
    LocalStackingClassifier,
    LocalStackingRegressor,
)
from combitree.data.copies import find_copies
from combitree.data.sources import source_of
from experts import experts, forecasters, log_loss, squared_error

# The full trees remember their training rows.
CLASSIFIERS = [("line", LogisticRegression()), ("tree", DecisionTreeClassifier(random_state=0))]
REGRESSORS = [("line", Ridge()), ("tree", DecisionTreeRegressor(random_state=0))]
STACKS = {
    "classes": LocalStackingClassifier(CLASSIFIERS),
    "boosted classes": LocalStackingClassifier(CLASSIFIERS, BoostedCombination()),
    "numbers": LocalStackingRegressor(REGRESSORS),
    "boosted numbers": LocalStackingRegressor(REGRESSORS, BoostedCombinationRegressor()),
}


@pytest.fixture(params=STACKS)
def stack(request):
    return clone(STACKS[request.param])


def table(stack, rows, seed, shifts=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    y = X[:, 0] + np.sin(2 * X[:, 1]) + shifts + rng.normal(size=rows)
    return X, (y > 0).astype(int) if is_classifier(stack) else y


def loss(stack, X, y):
    if is_classifier(stack):
        return log_loss(stack.predict_proba(X), y)
    return squared_error(stack.predict(X), y)


@pytest.mark.parametrize("seed", range(2))
def test_a_stacks_loss_hardly_depends_on_the_order_of_the_rows(stack, seed):
    (X, y), new = table(stack, 800, seed), table(stack, 2000, 9)
    orders = slice(None), np.argsort(y), np.argsort(X[:, 0]), np.argsort(X[:, 3])
    losses = [loss(stack.fit(X[order], y[order]), *new) for order in orders]
    assert max(losses) < 1.05 * min(losses)


@pytest.mark.parametrize("rows", [1500, 30_000])
def test_a_combiners_loss_hardly_depends_on_the_order_of_the_rows(classifier, regressor, rows):
    tasks = (
        (classifier, experts, "predict_proba", log_loss),
        (regressor, forecasters, "predict", squared_error),
    )
    for make, problem, method, measure in tasks:
        (X, y, given), (new, truth, later) = problem(rows), problem(3000, seed=1)
        orders = slice(None), np.argsort(y), np.argsort(X[:, 0])
        models = (make().fit(X[order], y[order], given[order]) for order in orders)
        losses = [measure(getattr(model, method)(new, later), truth) for model in models]
        assert max(losses) < 1.05 * min(losses)


COPIES = {
    "bootstrap": (500, lambda rng: rng.integers(500, size=1500)),
    "oversampled tenth": (500, lambda rng: np.r_[:500, rng.integers(50, size=1000)]),
    "forty of each": (100, lambda rng: np.arange(4000) % 100),
    "few rows": (60, lambda rng: np.arange(240) % 60),
}


@pytest.mark.parametrize("kind", COPIES)
def test_copied_rows_are_not_memorised(stack, kind):
    count, pick = COPIES[kind]
    (X, y), new = table(stack, count, 0), table(stack, 2000, 9)
    rows = pick(np.random.default_rng(0))
    stack.fit(X[rows], y[rows])
    assert loss(stack, *new) < 1.15 * loss(stack.named_estimators_.line, *new)


def test_rows_that_agree_by_nature_are_not_copies():
    rng = np.random.default_rng(0)
    flags, station = rng.integers(2, size=(3000, 7)), rng.integers(40, size=3000)
    assert find_copies(source_of(flags / 2), flags[:, 0] ^ flags[:, 1]) is None
    places = rng.normal(size=(40, 2))[station]
    assert find_copies(source_of(places), rng.random(3000) < station / 40) is None


@pytest.mark.parametrize("kind", ["classes", "numbers"])
@pytest.mark.parametrize("seed", range(2))
def test_a_few_groups_of_unequal_levels_make_no_regions(kind, seed):
    stack, groups = clone(STACKS[kind]), np.arange(1000) // 200
    X, y = table(stack, 1000, seed, np.array([0, 2, -1, 1, -2])[groups])
    stack.set_params(tree__max_depth=4).fit(np.c_[X, groups], y, groups=groups)
    assert stack.combiner_.feature_importances_[4] == 0


def test_a_column_that_every_model_drops_is_not_split_on(stack):
    X, y = table(stack, 600, 0)
    frame = pd.DataFrame(X, columns=[*"abcd"]).assign(
        id=np.argsort(np.argsort(y)), day=pd.to_datetime(y * 100, unit="D"), answer=y
    )
    keep = make_column_transformer(("passthrough", [*"abcd"]))
    stack.estimators = [(name, make_pipeline(keep, each)) for name, each in stack.estimators]
    assert not stack.fit(frame, y).combiner_.feature_importances_[4:].any()
    assert len(stack.predict(frame[[*"abcd"]])) == len(y)
