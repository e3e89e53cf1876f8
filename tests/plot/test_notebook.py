import base64
import io
import re
import subprocess
import sys

import matplotlib
import pytest
import sklearn
from defusedxml import ElementTree
from matplotlib import pyplot as plt
from sklearn.naive_bayes import GaussianNB

from combitree import (
    CombinationTree,
    ConsensusTree,
    LocalStackingClassifier,
    MallowsMixture,
    MallowsModel,
    plot,
    read_trees,
)
from plot.pictures import AWKWARD, boosted, combiner, forest, problem


def images_in(html):
    found = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', html)
    return [ElementTree.fromstring(base64.b64decode(each)) for each in found]


@pytest.mark.parametrize("prefix", AWKWARD)
def test_awkward_names_stay_text(prefix):
    X, y, _ = problem(prefix=prefix)
    model, name = combiner(2, prefix=prefix, ccp_alpha="cv"), re.sub("[\0\n]", " ", prefix)
    for ax in (
        plot.tree(model),
        plot.weights(model),
        plot.weights(model, X, feature=3),
        plot.regions(model, X[:50], y[:50]),
        plot.pruning_path(model),
        plot.tree_map({prefix: forest()}),
    ):
        svg = io.BytesIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            ax.figure.savefig(svg, format="svg")
        assert name.strip() in "".join(ElementTree.fromstring(svg.getvalue()).itertext())
    assert len(images_in(model._repr_html_())) == 1


def test_a_boosted_models_printout_is_escaped():
    html = boosted(prefix="<b>&amp;")._repr_html_()
    assert "&lt;b&gt;&amp;amp;m0" in html
    assert "<b>" not in html


def test_fitted_models_show_their_trees_without_opening_a_figure():
    X, y, _ = problem()
    tree = read_trees(forest())[0]
    stack = LocalStackingClassifier([("Bayes", GaussianNB())]).fit(X[["a"]], y)
    for model in tree, MallowsModel(tree, 1), ConsensusTree(max_leaves=2).fit(forest()), stack:
        assert len(images_in(model._repr_html_())) == 1
    assert len(images_in(MallowsMixture(2).fit(forest())._repr_mimebundle_()["text/html"])) == 2
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    "model", [CombinationTree(), ConsensusTree(), LocalStackingClassifier([("a", GaussianNB())])]
)
def test_unfitted_models_keep_scikit_learns_display(model):
    assert "sk-estimator" in model._repr_html_()
    assert "sk-estimator" in model._repr_mimebundle_()["text/html"]


def test_scikit_learns_text_display_turns_the_picture_off():
    with sklearn.config_context(display="text"):
        assert list(combiner()._repr_mimebundle_()) == ["text/plain"]
        assert not hasattr(combiner(), "_repr_html_")


def test_matplotlib_is_imported_only_for_plots():
    script = (
        "import sys, combitree; combitree.CombinationTree, combitree.ConsensusTree\n"
        "assert 'matplotlib' not in sys.modules\n"
        "from combitree import *; assert plot.tree is combitree.plot.tree"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
