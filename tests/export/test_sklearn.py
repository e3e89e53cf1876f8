import pickle
import shutil

import dtreeviz
import graphviz
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, export_graphviz, plot_tree

from combitree import ConsensusTree, SelectionTree, export_sklearn, read_trees
from readers.pmml_text import TRUE, compound, document, node, simple, stump, tree_model

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


@pytest.fixture(scope="module", params=["classes", "numbers"])
def fitted(request):
    classes = request.param == "classes"
    X, y = (load_wine if classes else load_diabetes)(return_X_y=True, as_frame=True)
    forest = (RandomForestClassifier if classes else RandomForestRegressor)(10, random_state=0)
    return ConsensusTree(max_leaves=4, random_state=0).fit(forest.fit(X, y), X), X, y


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "tree").write_text(text)
        return read_trees(tmp_path / "tree")[0]

    return read


def test_the_twin_has_the_same_leaves_and_answers_even_with_gaps(fitted):
    model, X, _ = fitted
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.2)
    twin = pickle.loads(pickle.dumps(export_sklearn(model)))
    assert_array_equal(twin.apply(X), model.apply(X))
    assert_array_equal(twin.predict(X), model.predict(X))
    if model.classes_ is not None:
        assert_allclose(twin.predict_proba(X), model.predict_proba(X))
    assert twin.get_n_leaves() == 4
    assert twin.feature_importances_.sum() == pytest.approx(1)


def test_a_scikit_learn_tree_comes_back_as_it_was():
    X, y = load_wine(return_X_y=True)
    original = DecisionTreeClassifier(random_state=0).fit(X, y)
    twin = export_sklearn(read_trees(original)[0])
    assert export_graphviz(twin, precision=2) == export_graphviz(original, precision=2)
    assert twin.get_depth() == original.get_depth()


def test_plot_tree_draws_every_node(fitted):
    matplotlib.use("agg")
    texts = [box.get_text() for box in plot_tree(export_sklearn(fitted[0]), filled=True)]
    pyplot.close("all")
    assert sum("samples" in text for text in texts) == 7


@needs_dot
def test_graphviz_and_dtreeviz_draw_it(fitted):
    model, X, y = fitted
    twin, names = export_sklearn(model), list(X)
    picture = graphviz.Source(export_graphviz(twin, feature_names=names, filled=True))
    assert model.support_[0].feature in picture.pipe("svg", encoding="utf-8")
    matplotlib.use("agg")
    drawn = dtreeviz.model(twin, X.to_numpy(), y.to_numpy(), feature_names=names, target_name="y")
    svg = drawn.view(fontname="DejaVu Sans").svg()
    assert [leaf for leaf in model.tree_.structure.leaves if f"leaf{leaf}" not in svg] == []


@pytest.mark.parametrize("cut", [0.1, 0.7, 0, -2.4, 3])
@pytest.mark.parametrize("how", ["lessThan", "lessOrEqual"])
def test_a_row_at_the_threshold_goes_the_same_way_in_single_precision(read, how, cut):
    tree = read(document(tree_model(stump(simple("x", how, cut)))))
    X = pd.DataFrame({"x": [cut - 1e-6, cut, cut + 1e-6]})
    assert_array_equal(export_sklearn(tree).predict(X), tree.predict(X))


def test_a_tie_goes_to_the_trees_own_label(read):
    tree = read("1) root 20 5 a (0.75 0.25)\n2) x< 1 10 0 a (1 0) *\n3) x>=1 10 5 b (0.5 0.5) *")
    assert export_sklearn(tree).predict(pd.DataFrame({"x": [0, 2]})).tolist() == ["a", "b"]


BELOW = simple("x", "lessThan", 1)
BOTH = compound("surrogate", BELOW, simple("y", "lessThan", 1))
REFUSED = {
    "categories of 'open'": document(tree_model(stump(simple("open", "equal", "a")))),
    "'x' has surrogates": document(tree_model(stump(BOTH))),
    "lack 'x' take the answer": document(
        tree_model(stump(BELOW), missingValueStrategy="lastPrediction")
    ),
    "gives no prediction": document(tree_model(node(TRUE, 0, node(BELOW, 1)))),
    "leaf 2 predicts 'b'": "1) root 20 4 a (0.8 0.2)\n2) x< 1 10 0 a (1 0) *\n"
    "3) x>=1 10 6 b (0.6 0.4) *",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_it_cannot_express_is_refused_by_name(read, message):
    tree = read(REFUSED[message])
    with pytest.raises(ValueError, match=f"{message}.*cannot express"):
        export_sklearn(tree)


def test_a_selection_trees_twin_makes_its_choices():
    X = np.random.default_rng(0).normal(size=(500, 3))
    model = SelectionTree().fit(X, {"small": X[:, 0], "large": X[:, 1]})
    assert model.n_leaves_ > 2
    assert_array_equal(export_sklearn(model).predict(X), model.predict(X))
