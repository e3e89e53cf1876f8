"""LocalStackingClassifier as a scikit-learn estimator, and its base models' inputs and labels."""

import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_moons
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from xgboost import XGBClassifier

from combitree import BoostedCombination, CombinationTree, LocalStackingClassifier
from combitree.data.folds import Rows, deal
from experts import experts

X, CODES = make_moons(400, noise=0.25, random_state=0)
Y = np.array(["no", "yes"])[CODES]
PAIR = [
    ("linear", LogisticRegression()),
    ("cart", DecisionTreeClassifier(max_depth=3, random_state=0)),
]
# The check gives both fits matching outer folds, but cannot reach the combiner's. Repeated rows
# would straddle those, where a weighted row cannot. test_invariance.py checks fixed settings.
RANDOM_FOLDS = "the combiner's own folds differ between weighted and repeated rows"


@parametrize_with_checks(
    [LocalStackingClassifier(PAIR)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": RANDOM_FOLDS
        for kind in ("dense", "sparse")
    },
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("combiner", [CombinationTree(), BoostedCombination()], ids=repr)
def test_it_is_the_combiner_on_out_of_fold_probabilities(combiner):
    stack = LocalStackingClassifier(PAIR, combiner)
    held_out = list(stack.fit_out_of_fold(X, Y).values())
    folds = PredefinedSplit(deal(Rows(len(Y), CODES.astype(np.int32)), 5, 0))
    for found, (_, model) in zip(held_out, PAIR, strict=True):
        assert_array_equal(found, cross_val_predict(model, X, Y, cv=folds, method="predict_proba"))
    refitted = [clone(model).fit(X, Y).predict_proba(X) for _, model in PAIR]
    expected = clone(combiner).fit(X, Y, held_out).predict_proba(X, refitted)
    assert_array_equal(stack.predict_proba(X), expected)
    assert_array_equal(stack.predict(X), stack.classes_[expected.argmax(axis=1)])
    assert stack.score(X, Y) > stack.named_estimators_.linear.score(X, Y)


def test_a_grid_search_reaches_nested_parameters_through_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), LocalStackingClassifier(PAIR))
    grid = {"cart__max_depth": [1, 6], "linear": ["drop"], "combiner__max_leaves": [1]}
    grid = {f"localstackingclassifier__{key}": values for key, values in grid.items()}
    best = GridSearchCV(pipeline, grid, cv=KFold(2)).fit(X, Y).best_estimator_[-1]
    assert [model.max_depth for model in best.estimators_] == [6]
    assert best.combiner_.n_leaves_ == 1


@pytest.mark.parametrize("library", [pd, pl])
def test_base_models_get_the_frame_untouched(library):
    columns = {
        "note": [f"{'good' if code else 'poor'} case {i}" for i, code in enumerate(CODES)],
        "day": np.arange(400).astype("datetime64[D]"),
        "a": np.where(np.arange(400) % 9, X[:, 0], np.nan),
    }
    frame = library.DataFrame(columns)
    pick = make_column_transformer(("passthrough", ["a"]))
    models = [
        (
            "text",
            make_pipeline(make_column_transformer((CountVectorizer(), "note")), MultinomialNB()),
        ),
        ("gaps", make_pipeline(pick, HistGradientBoostingClassifier(max_iter=3))),
    ]
    stack = LocalStackingClassifier(models, cv=2).fit(frame, Y)
    assert_array_equal(stack.predict(frame[["a", "day", "note"]]), Y)
    assert b"case 17" not in pickle.dumps(stack)
    stack.set_params(split_on=["day"], text="drop").fit(frame, np.arange(400) < 200)
    assert "day <= 1970-07-" in stack.export_text()


def test_plain_documents_get_the_global_blend():
    documents = [f"{label} really" for label in Y]
    stack = LocalStackingClassifier([("text", make_pipeline(CountVectorizer(), MultinomialNB()))])
    assert_array_equal(stack.fit(documents, Y).predict(documents), Y)


def test_split_on_limits_the_tree():
    combiner = CombinationTree(max_leaves=4, ccp_alpha=0)
    frame = pd.DataFrame(X, columns=["a", "b"])
    for table, column in (frame, "b"), (X, [1]):
        stack = LocalStackingClassifier(PAIR, combiner, split_on=column).fit(table, Y)
        assert list(stack.combiner_.feature_importances_) == [0, 1]


def test_an_arrays_columns_can_be_named():
    stack = LocalStackingClassifier(PAIR, split_on="east", feature_names=["east", "north"])
    assert "): east <=" in stack.fit(X, Y).export_text()
    assert stack.score(X, Y) > 0.85
    with pytest.raises(ValueError, match="feature_names has 1 names, but X has 2"):
        stack.set_params(feature_names=["east"]).fit(X, Y)


def test_string_labels_suit_both_class_weights_and_xgboost():
    weighted = LogisticRegression(class_weight={"yes": 3})
    stack = LocalStackingClassifier([("w", weighted), ("xgb", XGBClassifier(n_estimators=5))])
    probas = stack.fit(X, Y).base_probas(X)
    assert_allclose(probas["w"], clone(weighted).fit(X, Y).predict_proba(X))
    assert_allclose(probas["xgb"], XGBClassifier(n_estimators=5).fit(X, CODES).predict_proba(X))


def test_a_class_weight_is_never_moved_to_another_class():
    stack = LocalStackingClassifier([("w", LogisticRegression(class_weight={0: 1, 1: 10}))])
    with pytest.raises(ValueError, match="not in class_weight"):
        stack.fit(X, CODES + 1)


@pytest.mark.parametrize("rare", [1, 2])
def test_a_class_that_some_fold_never_saw_keeps_its_column(rare):
    y = Y.astype(object)
    y[:rare] = "rare"
    weighted = LogisticRegression(class_weight={"rare": 5})
    models = [("w", weighted), ("xgb", XGBClassifier(n_estimators=3))]
    for cv in KFold(3), 5:
        stack = LocalStackingClassifier(models, cv=cv).fit(X, y)
        assert list(stack.classes_) == ["no", "rare", "yes"]
        assert stack.score(X, y) > 0.85


def test_a_model_without_probabilities_is_used_or_explained():
    X3, y3, probas = experts(classes=3, local=False)
    for features, labels in (X, Y), (np.c_[X3, probas[:, 0]], y3):
        stack = LocalStackingClassifier([("svm", LinearSVC())], CombinationTree(max_leaves=1))
        stack.fit(features, labels)
        assert np.mean(stack.predict(features) == stack.estimators_[0].predict(features)) > 0.95
    with pytest.raises(ValueError, match="'vote' has neither predict_proba"):
        LocalStackingClassifier([("vote", VotingClassifier(PAIR))]).fit(X, Y)


class FitOnce(GaussianNB):
    def fit(self, X, y):
        assert not hasattr(self, "classes_")
        return super().fit(X, y)

    def __sklearn_clone__(self):
        return self


def test_fitted_models_are_never_refitted_and_are_aligned_by_their_classes():
    y = np.where(np.arange(400) % 10, Y, "maybe")
    partial = FitOnce().fit(X[y != "maybe"], y[y != "maybe"])
    for stack in (
        LocalStackingClassifier([("old", partial)], cv="prefit"),
        LocalStackingClassifier([("old", FrozenEstimator(partial)), PAIR[0]]),
    ):
        probas = clone(stack).fit(X, y).base_probas(X)["old"]
        assert_array_equal(probas, np.c_[np.zeros(400), partial.predict_proba(X)])


def test_prefit_models_must_be_fitted_and_on_these_labels():
    with pytest.raises(ValueError, match=r"'linear'.*not a fitted"):
        LocalStackingClassifier(PAIR, cv="prefit").fit(X, Y)
    with pytest.raises(ValueError, match=r"classes \[0, 1\], but y has \[1, 2\]"):
        LocalStackingClassifier([("a", GaussianNB().fit(X, CODES))], cv="prefit").fit(X, CODES + 1)


def test_a_fitted_model_does_not_grow_with_the_rows():
    stack = LocalStackingClassifier(PAIR[:1], CombinationTree(max_leaves=1))
    few, many = (len(pickle.dumps(stack.fit(*make_moons(n, random_state=0)))) for n in (200, 5000))
    assert many < few + 100


def test_verbose_shows_the_base_fits_and_the_rounds(capsys):
    LocalStackingClassifier(PAIR, BoostedCombination()).fit(X, Y)
    assert capsys.readouterr().err == ""
    LocalStackingClassifier(PAIR, BoostedCombination(max_rounds=3), verbose=True).fit(X, Y)
    shown = capsys.readouterr().err
    assert "12/12" in shown
    assert "3 rounds" in shown


def test_base_fits_run_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    expected = LocalStackingClassifier(PAIR).fit(X, Y).predict_proba(X)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            stack = LocalStackingClassifier(PAIR, n_jobs=-1).fit(X, Y)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert_allclose(stack.predict_proba(X), expected)


@pytest.mark.parametrize(
    ("estimators", "cause"),
    [
        ([], "list of"),
        ([GaussianNB()], "list of"),
        (PAIR * 2, "repeated"),
        ([("a", "drop")], "drop"),
    ],
)
def test_a_bad_list_of_estimators_is_refused(estimators, cause):
    with pytest.raises(ValueError, match=cause):
        LocalStackingClassifier(estimators).fit(X, Y)
