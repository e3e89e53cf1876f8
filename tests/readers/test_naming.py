from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import read_trees

WARDS = Path(__file__).parent / "fixtures" / "wards.pmml"
X, Y = np.array([[0.0, 5], [1, 5], [2, 5]]), [3, 3, 7]
FRAME = pd.DataFrame(X, columns=["a", "b"])
MODEL = DecisionTreeClassifier().fit(X, Y)
PIPELINE = make_pipeline(StandardScaler(), DecisionTreeClassifier()).fit(FRAME, Y)


def test_classes_order_the_columns_and_add_those_never_seen():
    (tree,) = read_trees(MODEL, classes=[7, 5, 3])
    assert_array_equal(tree.predict_proba(X), [[0, 0, 1], [0, 0, 1], [1, 0, 0]])
    assert tree.predict(X).tolist() == Y


def test_reordering_classes_does_not_change_the_winner_of_a_tie():
    tied = DecisionTreeClassifier().fit([[0], [0]], [3, 7])
    assert read_trees(tied, classes=[7, 3])[0].predict([[0]]) == tied.predict([[0]])


def test_feature_names_name_a_model_fitted_on_an_array():
    (tree,) = read_trees(MODEL, feature_names=FRAME.columns)
    assert tree.predict(FRAME[["b", "a"]]).tolist() == Y


def test_a_file_s_tree_reads_an_array_only_when_told_its_columns():
    rows = np.array([[1, "west", np.nan], [9, "west", np.nan]], object)
    with pytest.raises(ValueError, match=r"no column names.*feature_names"):
        read_trees(WARDS)[0].predict(rows)
    (tree,) = read_trees(WARDS, feature_names=["visits", "ward", "dose"])
    assert tree.predict(rows).tolist() == ["ill", "well"]


def test_rename_changes_features_and_classes_and_ignores_other_names():
    (tree,) = read_trees(WARDS, rename={"ward": "unit", "ill": "sick", "other": "name"})
    rows = pd.DataFrame({"unit": ["west"], "dose": 1, "visits": 0})
    assert tree.predict(rows).tolist() == ["sick"]


def test_a_tree_can_be_renamed_after_it_was_read():
    (tree,) = read_trees(read_trees(MODEL)[0], rename={3: "low", "7": "high"})
    assert tree.predict(X).tolist() == ["low", "low", "high"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (MODEL, {"classes": [3]}, "classes lacks '7'"),
        (MODEL, {"classes": [3, 7, 3.0]}, "name '3' twice"),
        (MODEL, {"classes": [3, 7, None]}, "strings or numbers"),
        (MODEL, {"classes": {3, 7}}, "must be a list, in order"),
        (DecisionTreeRegressor().fit(X, Y), {"classes": [3, 7]}, "regression model"),
        (MODEL, {"feature_names": "ab"}, "must be a list"),
        (MODEL, {"feature_names": ["a"]}, "has 1 names, but the model was fitted on 2"),
        (WARDS, {"feature_names": ["ward", "dose"]}, "feature_names lacks 'visits'"),
        (PIPELINE, {"feature_names": ["b", "a"]}, "feature_names .* Pipeline"),
        (MODEL, {"rename": str.lower}, "rename must be a dict"),
        (MODEL, {"rename": {"x0": "a"}}, "name them all with feature_names"),
        (WARDS, {"rename": {"dose": "ward"}}, "rename gives the name 'ward' twice"),
        (PIPELINE, {"rename": {"a": "c"}}, "Pipeline's earlier steps name it"),
    ],
)
def test_options_that_do_not_fit_the_source_are_refused(source, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read_trees(source, **options)
