import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import _core, read_trees

WARDS = Path(__file__).parent / "readers" / "fixtures" / "wards.pmml"
ROWS = pd.DataFrame({"ward": ["west", "north", None], "dose": [1, 0, np.nan], "visits": 5})


@pytest.fixture
def tree():
    return read_trees(WARDS)[0]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))])
def test_a_copy_predicts_and_refuses_as_the_original(tree, duplicate):
    twin = duplicate(tree)
    assert_array_equal(twin.predict_proba(ROWS), tree.predict_proba(ROWS))
    assert not twin.classes.flags.writeable
    with pytest.raises(ValueError, match="unknown category in column 'ward'"):
        twin.predict(ROWS.assign(ward="south"))
    with pytest.raises(ValueError, match="no column names"):
        twin.predict(ROWS.to_numpy())


def test_trees_pickled_together_still_share_their_schema_and_classes():
    forest = RandomForestClassifier(2, random_state=0).fit([[0], [1]], [0, 1])
    first, second = pickle.loads(pickle.dumps(read_trees(forest)))
    assert first.schema is second.schema
    assert first.classes is second.classes
    assert forest.classes_.flags.writeable


def test_nothing_that_a_tree_hands_out_can_change_it(tree):
    before = tree.export_text(), tree.predict_proba(ROWS).tolist()
    with pytest.raises(AttributeError):
        tree.classes = None
    with pytest.raises(ValueError, match="read-only"):
        tree.classes[0] = "x"
    tree.predict_proba(ROWS)[:] = 0
    tree.predict(ROWS)[:] = "x"
    tree.structure.state()["threshold"][:] = 9
    assert (tree.export_text(), tree.predict_proba(ROWS).tolist()) == before


def test_no_rows_give_no_predictions(tree):
    assert tree.predict_proba(ROWS[:0]).shape == (0, 2)


def test_an_absent_column_is_named(tree):
    with pytest.raises(ValueError, match="lacks the column 'visits'"):
        tree.predict(ROWS[["ward", "dose"]])


def test_a_refusal_names_the_surrogate_s_column_too(tmp_path):
    path = tmp_path / "strict.pmml"
    path.write_bytes(WARDS.read_bytes().replace(b'"defaultChild"', b'"nullPrediction"'))
    with pytest.raises(ValueError, match=r"'dose'.*'visits'"):
        read_trees(path)[0].predict(ROWS.assign(ward="west", visits=np.nan))


def test_a_regression_tree_prints_its_values_and_has_no_probabilities():
    model = DecisionTreeRegressor().fit([[-1], [1], [1], [2469134]], [0.25, 4, 4, 1234567])
    (tree,) = read_trees(model)
    assert tree.export_text(note=lambda node: f"#{node}").splitlines() == [
        "x0 < 1234567.6  #0",
        "|   x0 <= 0: 0.25 (1 row)  [leaf 2]  #1",
        "|   x0 > 0: 4 (2 rows)  [leaf 3]",
        "x0 >= 1234567.6: 1234567 (1 row)  [leaf 4]",
    ]
    assert repr(tree) == "<Tree: 3 leaves, regression>"
    with pytest.raises(ValueError, match="no class probabilities"):
        tree.predict_proba([[0]])


def test_a_bare_root_prints_one_line():
    (tree,) = read_trees(DecisionTreeClassifier().fit([[0], [1]], ["a", "a"]))
    assert tree.export_text() == "all rows: a (a 100%; 2 rows)  [leaf 0]"


def test_a_deep_tree_prints_in_lines_of_bounded_length():
    X = np.arange(600.0)[:, None]
    (tree,) = read_trees(DecisionTreeClassifier().fit(X, X[:, 0] % 2))
    lines = tree.export_text().splitlines()
    assert len(lines) == 2 * 599
    assert max(map(len, lines)) < 250


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ((1, 0, [], [], 0), "not a split"),
        ((0, 1, [], [], 0), "no 'sets'"),
        ((0, 0, [2, 1], [], None), "out of order"),
        ((0, 0, [], [], 4), "unknown way"),
    ],
)
def test_unsound_unlisted_categories_are_refused(tree, entry, message):
    with pytest.raises(ValueError, match=message):
        _core.Tree({**tree.structure.state(), "unlisted": [entry]})
