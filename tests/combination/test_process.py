"""Threads, fork, Ctrl-C and a cap on memory leave the process and any earlier fit usable."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from combitree import BoostedCombination, CombinationTree, _core
from experts import experts
from interrupts import interrupt

DATA = X, Y, PROBAS = experts(3000)


def answer(model):
    return model.fit(*DATA).predict_proba(X, PROBAS)


def test_several_threads_may_predict_at_once(combiner):
    model = combiner()
    expected = answer(model)
    with ThreadPoolExecutor(4) as threads:
        for found in threads.map(lambda _: model.predict_proba(X, PROBAS), range(16)):
            assert_array_equal(found, expected)


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_fits_with_threads():
    models = [CombinationTree(n_jobs=2), BoostedCombination(n_jobs=2)]
    expected = list(map(answer, models))
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert_array_equal(child.map_async(answer, models).get(120), expected)


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "model",
    [CombinationTree(), CombinationTree("brier"), CombinationTree.arpacc(), BoostedCombination()],
    ids=["logit", "brier", "exact", "boosted"],
)
def test_ctrl_c_ends_a_long_fit_and_keeps_the_earlier_one(model, n_jobs):
    expected = answer(model.set_params(n_jobs=n_jobs))
    wide, y, probas = experts(20_000, 200, 12, 5)
    interrupt(lambda: model.fit(wide, y, probas), "grow_tree", "boost")
    assert_array_equal(model.predict_proba(X, PROBAS), expected)


def test_ctrl_c_ends_a_long_prediction():
    model = BoostedCombination(learning_rate=0.01)
    expected = answer(model)
    many = [np.broadcast_to(a[:1], (20_000_000, *a.shape[1:])) for a in (X, PROBAS)]
    interrupt(lambda: model.predict_proba(*many), "predict")
    assert_array_equal(model.predict_proba(X, PROBAS), expected)


CAPPED = """
import resource, numpy as np, scipy.sparse
from combitree import CombinationTree
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
rows, columns = 1_000_000, 3000
cells = np.arange(30 * columns)
X = scipy.sparse.csc_array((np.ones(len(cells)), (cells, cells % columns)), (rows, columns))
y, probas = np.arange(rows) % 2, [np.full(rows, 0.5)]
print(CombinationTree(n_jobs=1).fit(X, y, probas).n_leaves_)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_wide_sparse_table_takes_no_memory_for_its_zeros():
    leaves = subprocess.check_output([sys.executable, "-c", CAPPED], text=True).strip()
    assert int(leaves) > 1


@pytest.mark.parametrize(
    ("place", "value"),
    [*enumerate(["mean", {}, 3, 3, None, []]), (1, {"smoothing": [0]}), (5, [[None]])],
)
def test_the_core_checks_pickled_state(place, value):
    rebuild, arguments = CombinationTree().fit(*DATA).blend_.__reduce__()
    assert rebuild is _core.Blend
    with pytest.raises(ValueError, match=r"combiner|pooling"):
        rebuild(*arguments[:place], value, *arguments[place + 1 :])
