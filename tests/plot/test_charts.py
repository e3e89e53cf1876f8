import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from combitree import (
    BoostedCombination,
    CombinationTree,
    ConsensusTree,
    LocalStackingClassifier,
    MallowsMixture,
    compare_sites,
    fidelity_path,
    plot,
    read_trees,
    site_counts,
    tree_distances,
)
from plot.pictures import LONG, assert_legible, boosted, combiner, forest, problem, strings

CROWDED = problem(12, 10, LONG)
CHARTS = {
    "weights": lambda ax: plot.weights(boosted(12, 10, LONG), CROWDED[0], ax=ax),
    "categories": lambda ax: plot.weights(boosted(12, 10, LONG), CROWDED[0], feature=3, ax=ax),
    "regions": lambda ax: plot.regions(
        combiner(20, 12, 10, LONG), *CROWDED[:2], features=(0, 3), ax=ax
    ),
    "pruning": lambda ax: plot.pruning_path(boosted(12, 10, LONG), ax=ax),
    "map": lambda ax: plot.tree_map({f"{LONG}{i}": t for i, t in enumerate(forest())}, ax=ax),
}


def mesh_of(ax):
    """The shaded cells' centres, shape (cells, 2), and their values."""
    corners = np.asarray(ax.collections[0].get_coordinates())
    centres = (corners[1:, 1:] + corners[:-1, :-1]) / 2
    return centres.reshape(-1, 2), np.ravel(ax.collections[0].get_array())


@pytest.mark.parametrize("chart", CHARTS)
@pytest.mark.parametrize("given", [False, True])
def test_a_crowded_chart_is_legible(chart, given):
    assert_legible(CHARTS[chart](plt.subplots()[1] if given else None))


@pytest.mark.parametrize(
    ("leaves", "models", "classes", "prefix", "per_class"),
    [(1, 1, 2, "", False), (7, 30, 3, "", False), (2, 3, 10, LONG, True), (50, 3, 2, LONG, False)],
)
def test_the_table_of_weights_is_legible(leaves, models, classes, prefix, per_class):
    assert_legible(plot.weights(combiner(leaves, models, classes, prefix), per_class=per_class))


def test_the_table_has_every_weight_of_every_class():
    model, X = combiner(4, 3, 3, pooling="brier"), problem(3, 3)[0]
    words = [
        word.replace("\N{MINUS SIGN}", "-") for word in strings(plot.weights(model, per_class=True))
    ]
    shown = [float(word) for word in words if word[-3:-2] == "." and " " not in word]
    first_rows = np.unique(model.apply(X), return_index=True)[1]
    assert_allclose(shown, model.weights(X.iloc[first_rows]).transpose(0, 2, 1).ravel(), atol=0.005)


def test_curves_follow_the_feature_that_decides_whom_to_trust():
    ax = plot.weights(boosted(), problem()[0])
    _, first, second = ax.lines
    assert ax.get_xlabel() == "a"
    assert_array_equal(first.get_ydata() > second.get_ydata(), first.get_xdata() < 0.5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_each_cell_of_the_map_has_the_model_with_the_largest_weight(form):
    X, y, probas = problem(3)
    X = X[["a", "b"]].to_numpy()
    model = CombinationTree.arpacc(12).fit(X, y, probas)
    centres, shown = mesh_of(plot.regions(model, form(X), y))
    assert_array_equal(shown, model.weights(centres)[..., 0].argmax(axis=1))
    assert set(shown) == {0, 1, 2}
    centres, shown = mesh_of(plot.regions(model, form(X), features=("x1", 0), shade="m1"))
    assert_allclose(shown, model.weights(centres[:, ::-1])[:, 1, 0])


def test_a_border_lies_exactly_on_its_threshold_whatever_the_order_of_columns():
    ax = plot.regions(combiner(), problem()[0][["kind", "b", "a"]], features=("a", "kind"))
    (border,) = ax.collections[1].get_segments()
    threshold = combiner().blend_.regions.state()["threshold"][0]
    assert border.tolist() == [[threshold, -0.5], [threshold, 4.5]]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list("pqrst")


def test_a_slice_holds_other_features_at_their_median_and_says_so():
    X = problem()[0]
    for factor, trusted in (0.6, 0), (1.6, 1):
        ax = plot.regions(combiner(), X.assign(a=X.a * factor), features=("b", "c"))
        assert set(mesh_of(ax)[1]) == {trusted}
        assert "other features" in strings(ax)[-1]


def test_a_function_shades_the_plane_and_rows_with_gaps_are_left_out():
    X = np.array([[0, 0], [1, 1], [np.nan, 0.5], [np.inf, 0.5]])
    ax = plot.regions(None, X, [0, 1, 1, 1], shade=lambda at: np.c_[1 - at[:, 1], at[:, 1]])
    centres, shown = mesh_of(ax)
    assert_allclose(shown, centres[:, 1])
    assert_allclose(ax.get_xlim(), (0, 1), atol=0.05)


def test_the_pruning_path_marks_the_size_kept_and_the_global_blend():
    model = combiner(8, ccp_alpha="cv")
    ax = plot.pruning_path(model)
    path, kept, blend = ax.lines[:3]
    assert_array_equal(path.get_ydata(), model.pruning_path_["held_out_losses"])
    assert kept.get_xydata().tolist() == [[model.n_leaves_, model.cv_results_["loss"][-1]]]
    assert blend.get_ydata()[0] == path.get_ydata()[-1]
    assert all(line.get_ydata()[0] < ax.get_ylim()[1] for line in ax.lines)


def test_a_path_of_one_point_is_legible():
    assert_legible(plot.pruning_path(BoostedCombination(max_rounds=0).fit(*problem())))


def test_a_model_keeps_its_colour_from_plot_to_plot_and_a_stack_stands_for_its_combiner():
    X, y, _ = problem()
    X = X[["a", "b"]]
    models = [("tree", DecisionTreeClassifier(random_state=0)), ("Bayes", GaussianNB())]
    stack = LocalStackingClassifier(models, CombinationTree(n_jobs=1)).fit(X, y)
    colours = set()
    for ax in plot.weights(stack, X), plot.pruning_path(stack):
        handles = zip(strings(ax), ax.get_legend().legend_handles, strict=True)
        colours |= {to_hex(each.get_color()) for name, each in handles if name.startswith("Bayes")}
    (colour,) = colours
    for draw in plot.tree, plot.weights:
        assert colour in map(to_hex, draw(stack).collections[0].get_facecolors())
    assert strings(plot.regions(stack, X)) == strings(plot.regions(stack.combiner_, X))


def test_three_trees_are_laid_out_at_the_roots_of_their_distances():
    trees = read_trees(forest())[:3]
    ax = plot.tree_map(dict(zip("abc", trees, strict=True)))
    points = np.concatenate([dots.get_offsets() for dots in ax.collections])
    assert_allclose(squareform(pdist(points)) ** 2, tree_distances(trees))


def test_sites_whose_trees_coincide_are_all_seen():
    first, second = read_trees(forest())[:2]
    ax = plot.tree_map({"a": first, "b": first, "c": first, "d": second})
    ax.figure.canvas.draw()
    pixels = [
        dots.get_offset_transform().transform(dots.get_offsets())[0] for dots in ax.collections
    ]
    assert len(pixels) == 4 and pdist(pixels).min() > 6


def test_the_fidelity_plot_draws_the_path():
    path = fidelity_path(forest(), problem()[0], sizes=[2, 4])
    agreement, explained, suggested = plot.fidelity(path).lines
    assert_allclose(agreement.get_xydata(), [(s.leaves, s.agreement) for s in path.sizes])
    assert_allclose(explained.get_ydata(), [s.explained for s in path.sizes])
    assert suggested.get_xdata()[0] == path.suggested


def test_the_forest_plot_has_each_sites_interval_and_a_diamond_for_the_pool():
    X = problem()[0]
    tree, y = read_trees(forest())[0], read_trees(forest())[1].predict(X)
    counts = {f"$site_{i}": site_counts(tree, X[i::3], y[i::3]) for i in range(3)}
    report = compare_sites(tree, counts)
    leaf = max(report.leaves, key=lambda leaf: leaf.rows)
    ax = plot.sites(report, leaves=[leaf.leaf])
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()][:3] == list(counts)
    assert_allclose(ax.lines[0].get_xdata(), leaf.sites["$site_0"][2:])
    assert_allclose(ax.patches[-1].get_xy()[:3, 0], [leaf.low, leaf.value, leaf.high])


def test_the_map_has_a_star_for_each_centre_and_merges_equal_trees():
    first, second = read_trees(forest())[:2]
    trees = [first] * 150 + [second] * 100
    ax = plot.tree_map(iter(trees), MallowsMixture(2, n_jobs=1).fit(trees))
    larger, smaller, *stars = ax.collections
    assert larger.get_sizes() / smaller.get_sizes() == pytest.approx([1.5])
    for dots, star in zip((larger, smaller), stars, strict=True):
        assert_allclose(dots.get_offsets(), star.get_offsets(), atol=1e-6)
    alone = plot.tree_map(first, ConsensusTree("medoid").fit(first))
    assert not alone.collections[0].get_offsets().any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: plot.weights(boosted()), "pass X"),
        (lambda X: plot.weights(combiner(), X, per_class=True), "leave out X"),
        (lambda X: plot.weights(combiner(), X, feature="z"), "feature has 'z'"),
        (lambda X: plot.weights(combiner(20, 30, 10), per_class=True), "limits are"),
        (lambda X: plot.regions(combiner(), X, features="a"), "two different columns"),
        (lambda X: plot.regions(combiner(), X, features=("a", 0)), "two different columns"),
        (lambda X: plot.regions(combiner(), X[["b", "c"]]), "lacks the column 'a'"),
        (lambda X: plot.regions(combiner(), X.iloc[:0]), "no rows"),
        (lambda X: plot.regions(combiner(), X, shade="m7"), r"one of \['m0', 'm1'\]"),
        (lambda X: plot.regions(None, X[["a"]]), "1 of the 2 columns"),
        (lambda X: plot.regions(None, X.assign(a=np.nan)), "no finite values"),
        (lambda X: plot.regions(None, X, [0, 1]), "y has 2 entries"),
        (lambda X: plot.regions(None, X, shade=len), "shade must return"),
        (lambda X: plot.pruning_path(combiner()), "no held-out losses"),
        (lambda X: plot.pruning_path(forest()), "model must be a CombinationTree"),
        (lambda X: plot.tree_map(forest(), metric="partition"), "needs X"),
        (lambda X: plot.tree_map(forest(), ConsensusTree().fit(forest()[0])), "fitted to 1"),
        (lambda X: plot.tree_map(read_trees(forest()) * 500), "limit is 5000"),
    ],
)
def test_bad_arguments_are_refused_before_a_figure_opens(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(problem()[0])
    assert not plt.get_fignums()
