"""Threads, fork and Ctrl-C leave the process and any earlier fit usable."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from combitree import ConsensusTree, MallowsMixture, MallowsModel, read_trees, tree_distances
from consensus.oracles import chain
from interrupts import interrupt


def printout(model, *arguments):
    return model.fit(*arguments).export_text()


def test_several_threads_may_fit_and_predict_at_once(forest, data, new_rows):
    trees, X = read_trees(forest), data[0][:40]
    shared = ConsensusTree(max_leaves=4).fit(trees, X)

    def work(_):
        own = ConsensusTree(max_leaves=4, n_jobs=2).fit(trees, X)
        return shared.predict_proba(new_rows), own.predict_proba(new_rows)

    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(work, range(8)))
    assert (np.array(found) == shared.predict_proba(new_rows)).all()


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_fits_with_threads(forest, data):
    models = [ConsensusTree(max_leaves=4), ConsensusTree("mle"), MallowsMixture(2)]
    calls = [(model.set_params(n_jobs=2), forest, data[0][:40]) for model in models]
    expected = [printout(*call) for call in calls]
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.starmap_async(printout, calls).get(120) == expected


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "model, entry",
    [
        (ConsensusTree(max_leaves=2), "search_centre"),
        (ConsensusTree(metric="matching", max_leaves=2), "search_centre"),
        (ConsensusTree(metric="topology"), "overlay_on_rows"),
        (ConsensusTree("medoid"), "consensus"),
        (ConsensusTree("mle"), "overlay_on_rows"),
        (MallowsMixture(max_leaves=2), "mixture"),
    ],
    ids=["partition", "matching", "topology", "medoid", "mle", "mixture"],
)
def test_ctrl_c_ends_a_long_fit_and_keeps_the_earlier_one(model, entry, n_jobs, forest, data):
    trees, X = read_trees(forest), data[0]
    expected = printout(model.set_params(n_jobs=n_jobs), trees, X[:40])
    interrupt(lambda: model.fit(trees * 200, np.tile(X, (500, 1))), entry)
    assert model.export_text() == expected


@pytest.mark.parametrize("metric", ["topology", "partition", "matching"])
def test_ctrl_c_ends_long_distances(metric, forest, data):
    trees = [chain(10_000)] * 1000 if metric == "topology" else read_trees(forest) * 50
    interrupt(lambda: tree_distances(trees, metric, np.tile(data[0], (500, 1))), "distances")


def test_ctrl_c_ends_a_long_draw(forest):
    interrupt(lambda: MallowsModel(forest[0], 0, max_depth=8).sample(20_000), "sample")


def test_ctrl_c_ends_a_long_prediction():
    tree, X = chain(10_000), np.full((2_000_000, 1), 1e9)
    expected = tree.predict(X[:1])
    interrupt(lambda: tree.predict(X), "route")
    assert_array_equal(tree.predict(X[:1]), expected)


SPARSE_FIT = """
import resource
import numpy as np, scipy.sparse
from sklearn.ensemble import ExtraTreesClassifier
from combitree import ConsensusTree
rng = np.random.default_rng(0)
X = scipy.sparse.random(3000, 20_000, density=0.002, format="csr", random_state=rng)
forest = ExtraTreesClassifier(20, random_state=0).fit(X, rng.integers(2, size=3000))
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
ConsensusTree(n_jobs=1).fit(forest, X)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count memory in other units")
def test_a_sparse_table_is_never_made_dense():
    kilobytes = int(subprocess.check_output([sys.executable, "-c", SPARSE_FIT]))
    assert kilobytes * 1024 < 3000 * 20_000 * 8 / 2
