import random

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import ConsensusTree, export_sql, read_trees
from readers.pmml_oracle import random_document, random_rows, scores

ROWS = pd.DataFrame({"x": [0.0, 1.0], "X": [1.0, 1.0]})


def stump(labels=("a", "b"), X=ROWS):
    return read_trees(DecisionTreeClassifier().fit(X, list(labels)))[0]


def test_random_pmml_trees_score_as_the_standard_says(database, tmp_path):
    """They have surrogates, rows that stay at a split, and rows that get no answer."""
    compared = 0
    for seed in range(60):
        rng = random.Random(seed)
        text, rows = random_document(rng), random_rows(rng, 40)
        (tmp_path / "tree").write_text(text)
        try:
            (tree,) = read_trees(tmp_path / "tree")
        except ValueError:
            continue
        valid, wanted = zip(*scores(text, rows), strict=True)
        found = database.answers(tree, pd.DataFrame(valid))["prediction"]
        assert_array_equal(found.astype(float), np.array(wanted, float), f"seed {seed}")
        compared += 1
    assert compared > 50


@pytest.mark.parametrize("shape", ["a chain", "bushy"])
def test_a_tree_of_any_depth_or_size_is_within_the_parsers_limits(database, shape):
    X = pd.DataFrame({"x": np.arange(1500.0)})
    y = X["x"] % 2 if shape == "a chain" else X["x"]
    (tree,) = read_trees(DecisionTreeRegressor().fit(X, y))
    assert_array_equal(database.answers(tree, X)["prediction"], y)


def test_thresholds_are_exact_to_the_last_bit(database):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=300) * 10.0 ** rng.integers(-3, 12, 300)})
    (tree,) = read_trees(DecisionTreeRegressor().fit(X, np.arange(300)))
    cuts = tree.structure.state()["threshold"]
    rows = pd.DataFrame({"x": np.r_[cuts, np.nextafter(cuts, np.inf), np.inf, -np.inf, np.nan]})
    assert_array_equal(database.answers(tree, rows)["prediction"], tree.predict(rows))


@pytest.mark.parametrize("labels", [(3, -1), (True, False), (1.0, 2.0), ("it's", 'a "b" \\ %s é')])
def test_labels_keep_their_type_and_spelling(database, labels):
    found = database.answers(stump(labels), ROWS[["x"]], table='odd "name"; --')
    assert found["prediction"].tolist() == list(labels)
    assert found.iloc[:, 1:].to_numpy().max(axis=1).tolist() == [1, 1]


def test_a_bare_root_answers_every_row(database):
    assert database.answers(stump("aa"), ROWS[["x"]]).to_numpy().tolist() == [["a", 1]] * 2
    assert len(database.run(export_sql(stump("aa"), dialect=database.dialect))) == 2


def test_a_kept_feature_comes_back_unchanged(database):
    X = pd.DataFrame({"leaf": [False, True]})
    database.store(X)
    found = database.run(export_sql(stump(X=X), dialect=database.dialect, keep="leaf"))
    assert found.to_numpy().tolist() == [[False, "a", 1, 0], [True, "b", 0, 1]]


def test_an_absent_column_is_an_error_and_not_text(database):
    with pytest.raises(Exception, match="x"):
        database.answers(stump(), pd.DataFrame({"other": [1]}))


def test_nan_is_missing_as_null_is(database):
    """SQLite has no NaN, but imports the gaps of a CSV file as empty text."""
    gap = "''" if database.dialect == "sqlite" else "'NaN'"
    tree = read_trees(DecisionTreeClassifier().fit([[5], [9], [np.nan], [-5]], list("bbaa")))[0]
    database.store(pd.DataFrame({"x0": [1.0]}))
    database.connection.execute(f"UPDATE data SET x0 = {gap}")
    assert database.answers(tree)["prediction"].tolist() == ["a"]


def test_a_table_may_be_named_with_its_schema():
    assert 'FROM "sales"."orders" AS t' in export_sql(stump(), ("sales", "orders"))


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (stump(), {"dialect": "oracle"}, "dialect must be"),
        (stump(), {"table": 3}, "table must be a name"),
        (stump(), {"keep": ["X"]}, "cannot tell the columns 'x' and 'X' apart"),
        (stump(), {"keep": ["Prediction"]}, "'Prediction' and 'prediction'"),
        (stump("aA"), {}, "'p_A' and 'p_a'"),
        (stump(["a" * 70, "a" * 71]), {"dialect": "postgresql"}, "cannot tell apart"),
        (stump(["a\0b", "b"]), {}, "zero character"),
        (DecisionTreeClassifier().fit(ROWS, [0, 1]), {}, "read_trees"),
        (ConsensusTree(), {}, "not fitted"),
        (
            read_trees(make_pipeline(StandardScaler(), DecisionTreeRegressor()).fit(ROWS, [0, 1]))[
                0
            ],
            {},
            "Pipeline's earlier steps",
        ),
    ],
)
def test_what_cannot_be_expressed_is_refused_by_name(model, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        export_sql(model, **options)
