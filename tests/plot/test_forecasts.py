"""Pictures of regressors and quantile models, and the map of who has most say."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.special import softmax

from combitree import BoostedCombinationRegressor, CombinationTree, CombinationTreeRegressor, plot
from experts import experts, forecasters
from plot.pictures import assert_legible

X, Y, P = forecasters(900)
QUANTILES = {"loss": "quantile", "quantiles": [0.1, 0.9]}
PICTURES = {
    "tree": lambda tree: plot.tree(tree, label=0.9),
    "table": lambda tree: plot.weights(tree, per_class=True),
    "curves": lambda tree: plot.weights(tree, X, label=0.1),
    "map": lambda tree: plot.regions(tree, X, Y),
    "pruning": plot.pruning_path,
}


def cells_of(ax):
    return np.ravel(ax.collections[0].get_array())


@pytest.mark.parametrize("picture", PICTURES)
def test_a_quantile_tree_is_legible(picture):
    tree = CombinationTreeRegressor(**QUANTILES, max_leaves=4).fit(X, Y, P[..., None] + [-1, 1])
    assert_legible(PICTURES[picture](tree))


def test_each_forecaster_has_most_say_where_it_is_sharp():
    ax = plot.regions(CombinationTreeRegressor().fit(X, Y, P), X, features=[0, 1])
    x = np.asarray(ax.collections[0].get_coordinates())[1:, :, 0]
    for model, middle in enumerate([-2 / 3, 0, 2 / 3]):
        there = (x[:, :-1] <= middle) & (middle < x[:, 1:])
        assert set(cells_of(ax)[there.ravel()]) == {model}


@pytest.mark.parametrize("classes", [2, 3])
def test_rescaling_a_models_log_odds_leaves_the_map_of_most_say_alone(classes):
    X, y, probas = experts(3000, classes=classes)
    maps = []
    for scale in 1, 0.1, 3:
        given = softmax(np.log(probas) * [[scale], [1]], axis=2)
        tree = CombinationTree(max_leaves=2).fit(X, y, given)
        maps.append(cells_of(plot.regions(tree, X, features=[0, 1])))
    assert set(maps[0]) == {0, 1}
    assert_array_equal(maps[1:], [maps[0]] * 2)


def test_boostings_curve_bottoms_out_at_the_loss_that_the_legend_gives():
    model = BoostedCombinationRegressor(**QUANTILES).fit(X, Y, P[..., None] + [-1, 1])
    curve = plot.pruning_path(model).lines[0].get_ydata()
    assert [curve[0], curve.min()] == pytest.approx(model.cv_results_["loss"][-2:])


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_the_axis_of_losses_can_be_read_at_any_scale(scale):
    tree = CombinationTreeRegressor().fit(X, Y * scale, P * scale)
    ax = plot.pruning_path(tree)
    first = ax.get_yticklabels()[0].get_text()
    assert len(first) < 12
    assert float(first) == pytest.approx(ax.get_yticks()[0], abs=0)


@pytest.mark.parametrize(
    ("days", "tick"), [(5000, "2001-01-01"), (200, "2000-04-01"), (6, "2000-03-15")]
)
def test_dates_are_marked_at_the_starts_of_years_or_months(days, tick):
    when = pd.Timestamp("2000-03-15") + pd.to_timedelta((X[:, 0] + 1) / 2 * days, "D")
    frame = pd.DataFrame({"when": when})
    ax = plot.weights(CombinationTreeRegressor().fit(frame, Y, P), frame)
    assert tick in [label.get_text() for label in ax.get_xticklabels()]
