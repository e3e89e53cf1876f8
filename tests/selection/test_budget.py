"""Prices, budgets and cascades."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from combitree import SelectionTree

PRICES = np.array([1.0, 3.0, 10.0])


def services(rows=3000, seed=0):
    """Dearer options fail less, and the first feature says how hard a row is."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 3))
    return X, 1.0 * (rng.random((rows, 3)) < X[:, :1] * [0.9, 0.5, 0.1])


@pytest.mark.parametrize("budget", [1, 1.05, 2, 4.5, 9])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_budget_holds_and_no_other_choice_for_the_leaves_is_better(budget, weighted):
    X, losses = services()
    shares = 1 + weighted * 5 * X[:, 1]
    shares /= shares.sum()
    model = SelectionTree(5, PRICES, budget).fit(X, losses, shares)
    assert model.cost_ == pytest.approx(PRICES[model.predict(X)] @ shares)
    assert model.cost_ <= budget * (1 + 1e-9)
    leaves = np.unique(model.apply(X), return_inverse=True)[1]
    for choices in itertools.product(range(3), repeat=model.n_leaves_):
        chosen = np.array(choices)[leaves]
        if PRICES[chosen] @ shares <= budget:
            assert losses[np.arange(len(X)), chosen] @ shares >= model.loss_ - 1e-9


@pytest.mark.parametrize("rows", [2000, 20_000])
@pytest.mark.parametrize("budget", [0.1, 0.37, 0.8])
def test_a_budget_is_spent_on_the_rows_that_gain_most(rows, budget):
    x = np.random.default_rng(0).random((rows, 1))
    model = SelectionTree(costs=[0, 1], budget=budget).fit(x, np.c_[x, 0 * x])
    least = np.sort(x[:, 0])[: -int(budget * rows)].sum() / rows
    assert least - 1e-9 <= model.loss_ <= least + 0.005


def test_a_budget_is_used_even_if_no_feature_says_where():
    X = np.random.default_rng(0).random((1000, 2))
    model = SelectionTree(costs=[0, 1], budget=0.5).fit(X, np.tile([1, 0], (1000, 1)))
    assert model.loss_ == pytest.approx(0.5, abs=0.01)


def test_the_path_runs_from_the_cheapest_option_past_the_fitted_tree():
    X, losses = services()
    model = SelectionTree(costs=PRICES, budget=4).fit(X, losses)
    cost, loss = model.cost_path_["cost"], model.cost_path_["loss"]
    assert (cost[0], loss[0]) == pytest.approx((1, losses[:, 0].mean()))
    assert len(cost) > 5 and (np.diff(cost) > 0).all() and (np.diff(loss) < 0).all()
    assert loss[-1] <= losses[:, 2].mean() + 1e-9
    assert loss[cost <= 4 + 1e-9][-1] == pytest.approx(model.loss_)


@pytest.mark.parametrize(
    ("costs", "budget", "words"),
    [
        ({"a": 0, "b": 1, "c": 2}, None, "unknown option 'c'"),
        ({"a": 0}, None, r"no price for \['b'\]"),
        ({"a": 0, "b": np.nan}, None, "price of 'b'"),
        ({"a": -1, "b": 1}, None, "price of 'a'"),
        ([1, 2, 3], None, "2 prices"),
        ({"a": 2, "b": 3}, 1.5, "below the cheapest price in costs, 2"),
        ({"a": 2, "b": 3}, np.nan, "budget"),
        (None, 1, "needs costs"),
    ],
)
def test_bad_prices_and_budgets_are_refused(costs, budget, words):
    with pytest.raises(ValueError, match=words):
        SelectionTree(costs=costs, budget=budget).fit([[0], [1]], {"a": [0, 1], "b": [1, 0]})


def test_the_guides_cascade_calls_the_costly_model_only_on_the_rows_sent_to_it(monkeypatch):
    page = (Path(__file__).parents[2] / "docs/selection.md").read_text("utf-8")
    names = {}
    for example in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if "plot." not in example:
            exec(example, names)
    X, y, cheap, costly = (names[name] for name in ("X_new", "y_new", "cheap", "costly"))
    predict, asked = costly.predict, []
    monkeypatch.setattr(costly, "predict", lambda rows: asked.append(rows) or predict(rows))
    answers = names["answer"](X)
    sent = names["router"].predict(names["first_look"](X)) == "costly"
    assert len(asked) == 1 and np.array_equal(asked[0], X[sent])
    assert 0 < len(asked[0]) <= 1.25 * names["router"].budget * len(X)
    assert np.mean(answers != y) < 0.7 * np.mean(cheap.predict(X) != y)
    names["answer"](X[~sent])
    assert len(asked) == 1
