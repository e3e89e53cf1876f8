import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

from combitree import read_trees
from combitree.readers.thresholds import through_float32


def sample(gaps=0.0, rows=200, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 5))
    y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=rows) / 3, [-0.5, 0.5])
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y


def mean_proba(trees, X):
    return np.mean([tree.predict_proba(X) for tree in trees], axis=0)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        DecisionTreeClassifier(max_leaf_nodes=9, class_weight={"a": 5, "b": 1, "c": 2}),
        DecisionTreeClassifier(ccp_alpha=0.01),
        ExtraTreeClassifier(),
        ensemble.RandomForestClassifier(4),
        ensemble.ExtraTreesClassifier(4),
        ensemble.BaggingClassifier(n_estimators=4, max_features=4, bootstrap_features=True),
    ],
)
def test_classifiers_agree_with_their_maker_on_rows_with_gaps(model, gaps):
    X, y = sample(gaps)
    model = clone(model).set_params(random_state=0).fit(X, np.array(["c", "a", "b"])[y])
    trees, rows = read_trees(model), sample(0.2, seed=1)[0]
    assert_allclose(mean_proba(trees, rows), model.predict_proba(rows), atol=1e-15)
    assert_array_equal(trees[0].classes, model.classes_)
    if len(trees) == 1:
        assert_array_equal(trees[0].predict(rows), model.predict(rows))
        assert_array_equal(trees[0].apply(rows), model.apply(rows))


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(criterion="absolute_error"),
        ensemble.RandomForestRegressor(60, monotonic_cst=[1, 0, 0, 0, 0]),
        ensemble.ExtraTreesRegressor(30),
        ensemble.BaggingRegressor(n_estimators=4, max_features=3),
    ],
)
def test_regressors_agree_with_their_maker(model):
    X, y = sample()
    model = clone(model).set_params(random_state=0).fit(X, y + X[:, 3])
    rows = sample(seed=1)[0]
    mean = np.mean([tree.predict(rows) for tree in read_trees(model)], axis=0)
    assert_allclose(mean, model.predict(rows), atol=1e-12)


def test_a_folded_threshold_is_the_last_double_that_goes_left():
    rng = np.random.default_rng(0)
    drawn = rng.normal(size=2000) * 10.0 ** rng.integers(-48, 37, 2000)
    largest = float(np.finfo(np.float32).max)
    edges = [0, 0.5, 2**24 + 1, largest, -largest, 1e300, -1e300]
    thresholds = np.concatenate([drawn, drawn.astype(np.float32), edges])
    folded = through_float32(thresholds)
    with np.errstate(over="ignore"):
        assert (folded.astype(np.float32) <= thresholds).all()
        assert (np.nextafter(folded, np.inf).astype(np.float32) > thresholds).all()


def test_rows_on_either_side_of_each_threshold_go_where_scikit_learn_sends_them():
    X, _ = sample()
    model = DecisionTreeRegressor().fit(X[:, :1], X[:, 1])
    (tree,) = read_trees(model)
    cuts = np.concatenate([model.tree_.threshold, tree.structure.state()["threshold"]])
    rows = np.concatenate([cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)])[:, None]
    assert_array_equal(tree.apply(rows), model.apply(rows))


def test_a_split_of_missing_from_present_keeps_its_infinite_threshold():
    X = np.array([[1], [2], [np.nan], [np.nan]])
    (tree,) = read_trees(DecisionTreeClassifier().fit(X, [0, 0, 1, 1]))
    assert tree.predict([[1e30], [np.nan]]).tolist() == [0, 1]


class Unweighted(DecisionTreeClassifier):
    """Bagging gives such a tree only the rows drawn, so it may miss a class."""

    def fit(self, X, y):
        return super().fit(X, y)


def test_bagged_trees_that_missed_a_class_still_have_a_column_for_it():
    X, y = sample()
    model = ensemble.BaggingClassifier(Unweighted(), 12, max_samples=3, random_state=0).fit(X, y)
    assert any(member.classes_[0] > 0 for member in model.estimators_)
    assert_allclose(mean_proba(read_trees(model), X), model.predict_proba(X))


def test_columns_are_picked_by_name():
    X, y = sample()
    frame = pd.DataFrame(X, columns=list("abcde"))
    model = DecisionTreeClassifier(random_state=0).fit(frame, y)
    shuffled = frame[list("edcba")].assign(note="text")
    assert_array_equal(read_trees(model)[0].predict(shuffled), model.predict(frame))


def test_sparse_rows_predict_as_dense_ones():
    X, y = sample()
    X = sparse.csr_matrix(np.where(X > 0, X, 0))
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    assert_array_equal(read_trees(model)[0].apply(X), model.apply(X))


def test_a_search_over_a_pipeline_sends_rows_through_the_earlier_steps():
    X, y = sample()
    frame = pd.DataFrame({"size": X[:, 0] * 50, "kind": np.where(X[:, 1] > 0, "p", "q")})
    columns = make_column_transformer((StandardScaler(), ["size"]), (OneHotEncoder(), ["kind"]))
    forest = ensemble.RandomForestClassifier(3, random_state=0)
    pipeline = make_pipeline(columns, "passthrough", make_pipeline(StandardScaler(), forest))
    search = GridSearchCV(pipeline, {}, cv=2).fit(frame, y)
    trees = read_trees(FrozenEstimator(search))
    assert_allclose(mean_proba(trees, frame), search.predict_proba(frame))
    assert trees[0].schema.names[0] == "standardscaler__size"
    for part in ("schema", "classes", "preprocess"):
        assert len({id(getattr(tree, part)) for tree in trees}) == 1


def test_fitting_a_pipeline_again_leaves_its_trees_as_they_were():
    X, y = sample()
    steps = FunctionTransformer(np.cbrt), StandardScaler()
    pipeline = make_pipeline(*steps, DecisionTreeClassifier(random_state=0)).fit(X, y)
    (tree,) = read_trees(pipeline)
    pipeline.fit(X + 9, y)
    assert_array_equal(tree.predict(X), y)


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (ensemble.GradientBoostingClassifier(n_estimators=1), ValueError, "sum of trees"),
        (ensemble.HistGradientBoostingClassifier(max_iter=1), ValueError, "sum of trees"),
        (make_pipeline(ensemble.AdaBoostClassifier(n_estimators=1)), ValueError, "sum of trees"),
        (ensemble.IsolationForest(n_estimators=1), TypeError, "got IsolationForest"),
        (ensemble.BaggingClassifier(LogisticRegression(), 1), TypeError, "of LogisticRegression"),
        (GridSearchCV(DecisionTreeClassifier(), {}, refit=False), ValueError, "refit=True"),
    ],
)
def test_models_that_are_not_samples_of_trees_are_refused(model, error, message):
    with pytest.raises(error, match=message):
        read_trees(clone(model).fit(*sample()))


@pytest.mark.parametrize("model", [DecisionTreeRegressor(), ensemble.BaggingClassifier()])
def test_an_unfitted_model_is_refused(model):
    with pytest.raises(NotFittedError, match="not fitted"):
        read_trees(model)


def test_a_model_with_several_outputs_is_refused():
    X, _ = sample()
    with pytest.raises(ValueError, match="2 outputs"):
        read_trees(ensemble.RandomForestRegressor(2).fit(X, X[:, :2]))


def test_importing_the_readers_does_not_import_scikit_learn():
    code = "import sys, combitree.readers; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
