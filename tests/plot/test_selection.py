"""Pictures of selection trees and comparisons."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt

from combitree import SelectionTree, compare, plot
from plot.pictures import AWKWARD, LONG, assert_legible, problem, strings


def chooser(names, **options):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((600, 2)), columns=["size", names[0]])
    losses = abs(X[["size"]].to_numpy() - np.linspace(0, 1, len(names)))
    return SelectionTree(4, **options).fit(X, pd.DataFrame(losses, columns=names))


@pytest.mark.parametrize("names", [["a", "b"], AWKWARD, [f"{LONG}{k}" for k in range(12)]])
def test_a_selection_tree_and_its_path_are_legible(names):
    model = chooser(names, costs=range(len(names)), budget=len(names) / 4)
    assert_legible(plot.tree(model))
    assert_legible(plot.cost_path(model))
    assert "<b>" not in model._repr_html_()


def test_the_tree_shows_each_leafs_choice_and_the_path_its_points():
    model = chooser(["low", "mid", "high"], costs=[0, 1, 2])
    assert [strings(plot.tree(model)).count(name) for name in model.options_] == [2, 2, 2]
    curve, ring = plot.cost_path(model, ax=plt.subplots()[1]).lines[:2]
    assert np.array_equal(curve.get_xydata().T, [model.cost_path_[k] for k in ("cost", "loss")])
    assert ring.get_xydata().tolist() == [[model.cost_, model.loss_]]
    with pytest.raises(ValueError, match="without costs"):
        plot.cost_path(chooser(["a", "b"]))


@pytest.mark.parametrize(
    ("models", "classes", "prefix"), [(2, 2, ""), (10, 3, LONG), *((3, 2, p) for p in AWKWARD)]
)
def test_a_comparison_is_legible(models, classes, prefix):
    X, y, probas = problem(models, classes, prefix)
    for regions in None, f"{prefix}kind":
        assert_legible(plot.comparison(compare(X, y, probas, regions=regions)))


def test_a_comparison_says_what_it_leaves_out():
    X, y, probas = problem()
    X["shop"] = [f"shop {i % 50}" for i in range(len(X))]
    words = " ".join(strings(plot.comparison(compare(X, y, probas, regions="shop"))))
    assert "10 smaller regions are not shown" in " ".join(words.split())
