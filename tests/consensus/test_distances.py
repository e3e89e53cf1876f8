import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from combitree import read_trees, tree_distances
from combitree.tree.nodes import Way
from consensus import oracles
from consensus.oracles import all_outlines, build, tree_of


def table(measure, items, *arguments):
    return np.array([[measure(a, b, *arguments) for b in items] for a in items])


@pytest.mark.parametrize("weights, max_depth", [([1], 99), ([4, 2, 0.3], 99), ([3, 1], 2)])
def test_topology_counts_the_paths_in_exactly_one_tree(weights, max_depth):
    outlines = all_outlines(2, 3)[::7]
    found = tree_distances(map(tree_of, outlines), depth_weights=weights, max_depth=max_depth)
    wanted = table(oracles.topology, outlines, weights, max_depth)
    np.testing.assert_allclose(found, wanted)
    assert (found == found.T).all() and (found[wanted == 0] == 0).all()


@pytest.mark.parametrize("metric", ["partition", "matching"])
@pytest.mark.parametrize("kind", ["forest", "regression_forest"])
def test_row_metrics_match_their_definitions(metric, kind, request, new_rows):
    trees, X = read_trees(request.getfixturevalue(kind)), new_rows[:40]
    found = tree_distances(trees, metric, X)
    np.testing.assert_allclose(found, table(getattr(oracles, metric), trees, X), atol=1e-14)
    assert (found == found.T).all() and not found.diagonal().any()


def test_many_rows_and_trees_give_the_same_for_any_thread_count(data, new_rows):
    X, target, _ = data
    forest = RandomForestClassifier(70, max_leaf_nodes=9, random_state=0).fit(X, target > 0)
    trees = read_trees(forest)
    for metric in ("topology", "matching", "partition"):
        found = tree_distances(trees, metric, new_rows, n_jobs=1)
        assert (found == tree_distances(trees, metric, new_rows, n_jobs=3)).all()
    wanted = [oracles.partition(trees[66], tree, new_rows) for tree in trees]
    np.testing.assert_allclose(found[66], wanted)


def test_sparse_rows_give_the_same_as_dense_ones(forest, new_rows):
    X = np.maximum(new_rows[:300], 0)
    found = tree_distances(forest, "matching", sparse.csr_array(X))
    assert (found == tree_distances(forest, "matching", X)).all()


def test_a_row_that_a_split_cannot_place_takes_the_value_of_that_split():
    stump = build((0, 0.5, [1, 0], [0, 1]), fallback=Way.REFUSE)
    X = np.array([[np.nan, 0, 0], [np.nan, 0, 0], [0, 0, 0]])
    assert tree_distances([stump, build([1, 0])], "partition", X)[0, 1] == pytest.approx(1 / 3)
    assert tree_distances([stump, build([1, 0])], "matching", X)[0, 1] == pytest.approx(2 / 3)


def test_a_large_offset_does_not_blur_partition_distances():
    trees = [build((0, 0, [1e12], [1e12 + gap]), classes=None) for gap in (0, 1)]
    assert tree_distances(trees, "partition", np.ones((5, 3)))[0, 1] == 1


def test_one_row_has_no_pairs_to_disagree_on(forest, new_rows):
    assert not tree_distances(forest, "matching", new_rows[:1]).any()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"metric": "edit"}, "metric must be one of"),
        ({"metric": "partition"}, "needs X"),
        ({"metric": "matching", "X": np.empty((0, 6))}, "X has no rows"),
        ({"metric": "matching", "X": np.zeros((2, 5))}, "X has 5 features"),
        ({"metric": "matching", "X": np.zeros((2, 6)), "max_depth": 2}, "belongs to the topology"),
        ({"depth_weights": [1, 0]}, "depth_weights must be"),
        ({"depth_weights": "steep"}, "depth_weights must be"),
        ({"max_depth": 0}, "max_depth must be"),
    ],
)
def test_bad_arguments_are_named(forest, arguments, message):
    with pytest.raises(ValueError, match=message):
        tree_distances(forest, **arguments)


def test_a_matrix_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match="distance matrix of 500000 trees"):
        tree_distances([build([1, 0])] * 500_000)
