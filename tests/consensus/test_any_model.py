import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer, r2_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from combitree import ConsensusTree, fidelity_path, read_trees


def patients(rows, seed):
    """The ill are those past 60 in two wards, and those whose dose is not recorded."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "ward": rng.choice(["east", "north", "south", "west"], rows),
            "age": rng.integers(20, 90, rows),
            "dose": np.where(rng.random(rows) < 0.15, np.nan, rng.random(rows)),
        }
    )
    ill = X.ward.isin(["east", "west"]) & (X.age > 60) | X.dose.isna()
    return X, np.where(ill, "ill", "well")


def test_a_pipelines_tree_is_in_the_users_columns_and_ignores_those_it_drops():
    (X, y), (new, wanted) = patients(1500, 0), patients(500, 1)
    steps = make_column_transformer(
        (OneHotEncoder(), ["ward"]),
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["age", "dose"]),
    )
    X = X.assign(outcome=y, name=[f"patient {i}" for i in range(len(X))])
    model = make_pipeline(steps, HistGradientBoostingClassifier(max_iter=40)).fit(X, y)
    consensus = ConsensusTree(max_leaves=4).fit(model, X)
    assert {split.feature for split in consensus.support_} == {"ward", "age", "dose"}
    assert [60 <= s.threshold < 61 for s in consensus.support_ if s.feature == "age"] == [True]
    assert consensus.score(new.assign(outcome="well", name=""), wanted) == 1


def test_xgboost_and_its_bare_booster_take_categories_and_gaps():
    X, y = patients(1500, 0)
    X = X.astype({"ward": "category"})
    model = XGBClassifier(n_estimators=20, enable_categorical=True, n_jobs=1).fit(X, y == "ill")
    assert ConsensusTree(max_leaves=4).fit(model, X).score(X, y == "ill") == 1
    risks = ConsensusTree(max_leaves=4).fit(model.get_booster(), X).predict(X)
    assert ((risks > 0.5) == (y == "ill")).all()


@pytest.mark.parametrize("kind", [np.asarray, np.ndarray.tolist, sparse.csr_array, pl.DataFrame])
def test_every_kind_of_table_gives_the_same_tree(kind, data):
    X, target, _ = data
    fits = (
        ConsensusTree(max_leaves=5).fit(LinearRegression().fit(rows, target), rows).predict(rows)
        for rows in (X, kind(X))
    )
    np.testing.assert_allclose(*fits, atol=1e-3)


def test_a_model_with_labels_alone_and_a_function_have_a_tree(data, new_rows):
    X, _, y = data
    model = LinearSVC().fit(X, y)
    assert ConsensusTree().fit(model, X).score(new_rows, model.predict(new_rows)) > 0.8
    step = ConsensusTree(max_leaves=2).fit(lambda rows: 3.0 * (rows[:, 4] > 0), X)
    assert step.classes_ is None and step.score(new_rows, 3.0 * (new_rows[:, 4] > 0)) > 0.95


def test_sites_may_bring_models_of_different_kinds(data, forest):
    X, _, y = data
    linear = LogisticRegression().fit(X, y)
    model = ConsensusTree(max_leaves=4, smooth=False).fit({"a": forest, "b": linear}, X)
    gaps = [np.square(m.predict_proba(X) - model.predict_proba(X)).sum(1) for m in (forest, linear)]
    np.testing.assert_allclose(model.distances_, np.mean(gaps, axis=1))


def test_disagreement_spends_its_splits_on_the_labels():
    X = np.random.default_rng(0).random((2000, 2))

    def shares(rows):
        ill = np.where(rows[:, 0] > 0.5, np.where(rows[:, 1] > 0.3, 0.55, 0.45), 0.02)
        ill = np.where(rows[:, 0] < 0.25, 0.45, ill)
        return np.c_[1 - ill, ill]

    labels = shares(X).argmax(axis=1)
    plain, aimed = (ConsensusTree(metric=m, max_leaves=3) for m in ("partition", "disagreement"))
    assert (
        plain.fit(shares, X).score(X, labels) < 0.9 < 0.99 < aimed.fit(shares, X).score(X, labels)
    )
    assert aimed.mean_distance_ == pytest.approx(1 - aimed.score(X, labels))


def test_a_models_own_threshold_sets_the_labels(data):
    X, target, _ = data
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.1).fit(X, target > 0)
    for metric in ("partition", "disagreement"):
        assert ConsensusTree(metric=metric).fit(model, X).score(X, model.predict(X)) > 0.9


def test_a_threshold_around_a_forest_sets_its_trees_labels(data):
    X, target, _ = data
    forest = RandomForestClassifier(1, max_depth=3, random_state=0)
    model = FixedThresholdClassifier(forest, threshold=0.1).fit(X, target > 0)
    assert (read_trees(model)[0].predict(X) == model.predict(X)).all()
    assert (model.predict(X) != model.estimator_.predict(X)).any()


def test_integers_as_large_as_timestamps_are_split():
    X = pd.DataFrame({"stamp": 1_700_000_000 * 10**9 + np.arange(200) * 10**14})
    forest = RandomForestClassifier(9, random_state=0).fit(X, X.index >= 80)
    assert ConsensusTree(max_leaves=2).fit(forest, X).score(X, X.index >= 80) > 0.98


def test_a_rows_weight_counts_like_copies_of_it(data, regression_forest):
    X, weights = data[0], np.arange(400) % 4
    model = ConsensusTree(max_leaves=3, smooth=False)
    weighted = model.fit(regression_forest, X, sample_weight=weights).predict(X)
    copied = model.fit(regression_forest, np.repeat(X, weights, axis=0)).predict(X)
    np.testing.assert_allclose(weighted, copied)


@pytest.mark.parametrize("metric", ["partition", "matching", "disagreement"])
def test_no_leaf_has_fewer_rows_than_asked(metric, data, forest):
    model = ConsensusTree(metric=metric, min_samples_leaf=45).fit(forest, data[0])
    counts = np.unique(model.apply(data[0]), return_counts=True)[1]
    assert counts.min() >= 45 and len(counts) == model.tree_.n_leaves > 3


def test_scorers_know_a_classifier_from_a_regressor(data, regression_forest):
    X, target, _ = data
    model = ConsensusTree(max_leaves=4).fit(LogisticRegression().fit(X, target > 0), X)
    wanted = roc_auc_score(target > 0, model.predict_proba(X)[:, 1])
    assert get_scorer("roc_auc")(model, X, target > 0) == wanted
    model.fit(regression_forest, X)
    assert get_scorer("r2")(model, X, target) == r2_score(target, model.predict(X))


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(9, random_state=0),
        BaggingClassifier(max_features=0.5, random_state=0),
        AdaBoostClassifier(random_state=0),
        GradientBoostingRegressor(n_estimators=30, random_state=0),
    ],
)
def test_the_loose_members_of_an_ensemble_are_refused(model, data):
    X, target, _ = data
    members = list(np.ravel(model.fit(X, 5 + (target > 0)).estimators_))
    with pytest.raises(ValueError, match="pass the ensemble itself"):
        ConsensusTree().fit(members, X)


@pytest.mark.parametrize(
    "model, message",
    [
        (lambda X: X[:, :2], "2 outputs a row"),
        (lambda X: X[:5, 0], "one answer for each of 400 rows"),
        (lambda X: np.where(X[:, 0] > 0, np.nan, 1), "no finite answer for row"),
    ],
)
def test_answers_that_no_tree_can_give_are_named(model, message, data):
    with pytest.raises(ValueError, match=message):
        ConsensusTree().fit(model, data[0])


def test_a_fidelity_path_reports_each_sizes_own_tree(data, forest, new_rows):
    path = fidelity_path(forest, data[0], new_rows, sizes=[2, 5])
    assert [size.leaves for size in path.sizes] == [1, 2, 5] and path.rows == len(new_rows)
    tree, shares = ConsensusTree(max_leaves=5).fit(forest, data[0]), forest.predict_proba(new_rows)
    explained = r2_score(shares, tree.predict_proba(new_rows), multioutput="variance_weighted")
    agreement = tree.score(new_rows, forest.predict(new_rows))
    assert path.sizes[-1].explained == pytest.approx(explained)
    assert path.sizes[-1].agreement == pytest.approx(agreement, abs=0.01)  # Votes may tie.
    error = np.sqrt(agreement * (1 - agreement) / len(new_rows))
    assert path.sizes[-1].agreement_error == pytest.approx(error, rel=0.05)


def test_a_fidelity_path_suggests_the_size_that_the_model_needs(new_rows):
    path = fidelity_path(lambda X: (X[:, 0] > 0) * (1.0 + (X[:, 1] > 0)), new_rows, sizes=[2, 3, 6])
    assert (path.suggested, path.rows) == (3, 750)
    assert path.export_text().splitlines()[3].endswith("suggested")
