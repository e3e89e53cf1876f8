import numpy as np
import pytest
from matplotlib import pyplot as plt
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import (
    CombinationTree,
    ConsensusTree,
    MallowsMixture,
    Tree,
    _core,
    plot,
    read_trees,
)
from combitree.data.schema import Schema
from consensus.oracles import build
from plot.pictures import LONG, assert_legible, boosted, combiner, forest, problem, strings


def beside(ax, word):
    """The texts on the same line as `word`, from left to right."""
    (line,) = (text.get_position()[1] for text in ax.texts if text.get_text() == word)
    own = [text for text in ax.texts if abs(text.get_position()[1] - line) < 1]
    return [text.get_text() for text in sorted(own, key=lambda text: text.get_position())]


@pytest.mark.parametrize(
    ("leaves", "models", "classes", "prefix"),
    [(1, 1, 2, ""), (2, 2, 2, LONG), (7, 30, 3, ""), (20, 3, 10, LONG), (50, 3, 2, "")],
)
def test_a_combination_trees_text_is_legible(leaves, models, classes, prefix):
    model = combiner(leaves, models, classes, prefix)
    assert model.n_leaves_ == leaves
    assert_legible(plot.tree(model))


@pytest.mark.parametrize(
    ("leaves", "classes", "prefix"), [(1, 2, ""), (2, 10, LONG), (9, 14, ""), (50, 10, LONG)]
)
def test_a_consensus_trees_text_is_legible(leaves, classes, prefix):
    model = ConsensusTree(max_leaves=leaves, n_jobs=1).fit(forest(classes, prefix))
    assert model.tree_.n_leaves == leaves
    assert_legible(plot.tree(model))


@pytest.mark.parametrize("draw", [plot.tree, plot.weights])
@pytest.mark.parametrize("size", [(6, 3.5), (14, 4), (6, 12)])
def test_a_diagram_fits_the_given_axes_even_after_they_change(draw, size):
    figure, ax = plt.subplots(figsize=(8, 8), dpi=150)
    assert draw(combiner(5, 3), ax=ax) is ax
    figure.set_size_inches(size)
    figure.tight_layout()
    assert_legible(ax, within=ax)
    assert plt.get_fignums() == [figure.number]


def test_axes_that_are_too_small_get_a_warning_with_the_size_needed():
    with pytest.warns(UserWarning, match=r"about \d+ by \d+ inches") as caught:
        plot.tree(combiner(20, 3, 10, LONG), ax=plt.subplots(figsize=(3, 2))[1])
    assert caught[0].filename == __file__


@pytest.mark.parametrize("label", [None, "c2"])
def test_each_region_shows_its_own_rows_and_weights(label):
    model, X = combiner(4, 3, 3, pooling="brier"), problem(3, 3)[0]
    ax, regions = plot.tree(model, label=label), model.apply(X)
    for region in range(4):
        weights = model.weights(X[regions == region])[0]
        expected = weights.mean(axis=1) if label is None else weights[:, 2]
        rows, *shown = (
            text.replace("\N{MINUS SIGN}", "-") for text in beside(ax, str(region))[-4:]
        )
        assert int(rows) == (regions == region).sum()
        assert list(map(float, shown)) == pytest.approx(expected, abs=0.005)


def test_a_negative_weight_has_a_bar_left_of_zero():
    X, y, probas = problem()
    model = CombinationTree(max_leaves=1).fit(X, y, {"contrary": 1 - probas["m0"]})
    ax = plot.tree(model)
    assert model.weights(X).max() < 0
    bars, lines = ax.collections
    (zero,) = {segment[0, 0] for segment in lines.get_segments()}
    (bar,) = (path.vertices for path in bars.get_paths() if np.ptp(path.vertices[:, 1]) == 9)
    assert bar[:, 0].min() < bar[:, 0].max() == pytest.approx(zero)


def test_splits_show_their_support_and_minority_ones_are_dashed():
    model = ConsensusTree(max_leaves=6, n_jobs=1).fit(forest())
    ax, minority = plot.tree(model), sum(split.is_minority for split in model.support_)
    assert {f"{split.share:.0%}" for split in model.support_} <= set(strings(ax))
    dashed = [dashes for _, dashes in ax.collections[1].get_linestyles() if dashes]
    assert len(dashed) == 2 * minority > 0


def test_a_mixture_shows_the_component_asked_for():
    model = MallowsMixture(2, n_jobs=1).fit(forest())
    for component, centre in enumerate(model.trees_):
        assert set(strings(plot.tree(centre))) <= set(
            strings(plot.tree(model, component=component))
        )
    with pytest.raises(ValueError, match="component must be an integer from 0 to 1"):
        plot.tree(model, component=2)


def test_a_leaf_shows_the_sources_answer():
    X = [[0], [1], [2]]
    (means,) = read_trees(DecisionTreeRegressor(max_depth=1).fit(X, [-4, 7, 8]))
    assert beside(plot.tree(means), "7.5") == ["2", "7.5", "2"]
    (labels,) = read_trees(DecisionTreeClassifier().fit(X, ["no", "yes", "yes"]))
    assert {"x0 ≤ 0.5", "x0 > 0.5", "100%"} <= set(strings(plot.tree(labels)))


def test_max_depth_shows_ranges_of_regions():
    words = strings(plot.tree(combiner(7, 30, 3), max_depth=0))
    assert {"0\N{EN DASH}6", "1,500"} <= set(words)
    assert "10 heaviest of 30 models" in " ".join(words)


def test_a_chain_ten_thousand_splits_deep_is_cut():
    nodes = np.arange(20_001)
    left = np.where((nodes % 2 == 0) & (nodes < 20_000), nodes + 1, -1)
    state = {
        "left": left,
        "right": np.where(left < 0, -1, left + 1),
        "threshold": nodes,
        "label": np.full_like(nodes, -1),
        "values": np.ones((len(nodes), 1)),
        "sets": [],
        "surrogates": [],
    } | dict.fromkeys(("feature", "fallback", "count"), nodes * 0)
    words = strings(plot.tree(Tree(_core.Tree(state), Schema.unnamed(1))))
    assert sum(word.startswith("x0") for word in words) == 2 * 63
    assert f"{10_001 - 63:,}" in words


def test_a_long_list_of_categories_loses_whole_labels_and_counts_them():
    labels = tuple(f"district{code:02}" for code in range(30))
    sketch = (0, (list(range(28)), [28, 29]), [1, 0], [0, 1])
    ax = plot.tree(build(sketch, Schema(("home",), {0: labels})))
    assert_legible(ax)
    text = " ".join(" ".join(strings(ax)).split())
    shown = [label for label in labels[:28] if label in text]
    assert f"in {{{', '.join(shown)} and {28 - len(shown)} more}}" in text
    assert "in {district28, district29}" in text


def test_a_long_name_breaks_between_its_words():
    schema = Schema(("onehotencoder__Marital_Married",), {})
    words = " ".join(strings(plot.tree(build((0, 0.5, [1, 0], [0, 1]), schema)))).split()
    assert "onehotencoder__Marital_" in words and "Married" in words


def test_what_cannot_be_drawn_is_refused_before_a_figure_opens():
    with pytest.raises(TypeError, match=r"plot\.weights"):
        plot.tree(boosted())
    with pytest.raises(TypeError, match="read_trees"):
        plot.tree(forest())
    for unfitted in CombinationTree(), ConsensusTree():
        with pytest.raises(NotFittedError):
            plot.tree(unfitted)
    with pytest.raises(ValueError, match=r"label must be None or one of \['c0', 'c1'\]"):
        plot.tree(combiner(), label="c9")
    with pytest.raises(ValueError, match="max_depth must be"):
        plot.tree(combiner(), max_depth=-1)
    assert not plt.get_fignums()
