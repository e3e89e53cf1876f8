from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from combitree import read_trees

FIXTURES = Path(__file__).parent / "fixtures"
ROWS = pd.read_csv(FIXTURES / "rpart_rows.csv")
WHOLE = ROWS.dropna()
STUMP = "1) root 30 10 no (0.6667 0.3333)\n2) {} 20 0 no (1 0) *\n3) {} 10 0 yes (0 1) *\n"
THREE = ["low", "grade 2", "high (3)"]

pytestmark = pytest.mark.filterwarnings("error")


def fixture(name, **options):
    (tree,) = read_trees(FIXTURES / f"rpart_{name}.txt", **options)
    return tree


@pytest.mark.parametrize(
    ("name", "classes", "order", "digits"),
    [
        ("two", None, ["well", "ill"], 7),
        ("three", None, THREE, 8),
        ("five", None, list("edcba"), 2),
        ("priors", None, ["well", "ill"], 8),
        ("costs_two", None, ["well", "ill"], 8),
        ("costs_three", THREE, THREE, 8),
        ("rare", ["well", "odd", "ill", "unseen"], ["well", "odd", "ill", "unseen"], 8),
    ],
)
def test_classification_trees_predict_what_r_predicts(name, classes, order, digits):
    tree = fixture(name, classes=classes)
    assert tree.classes.tolist() == order
    assert_array_equal(tree.predict(WHOLE), WHOLE[name])
    assert_allclose(tree.predict_proba(WHOLE)[:, 0], WHOLE[f"{name}_first"], atol=10.0**-digits)


def test_a_loss_matrix_keeps_the_label_off_the_largest_share():
    tree = fixture("costs_two")
    assert (tree.predict(WHOLE) != tree.classes[tree.predict_proba(WHOLE).argmax(axis=1)]).any()


def test_a_regression_tree_predicts_what_r_predicts():
    assert_allclose(fixture("means").predict(WHOLE), WHOLE["means"], rtol=1e-8)


@pytest.mark.parametrize("name", ["weighted", "poisson"])
def test_values_that_are_not_plain_means_come_with_a_warning(name):
    with pytest.warns(UserWarning, match="not plain means") as caught:
        tree = fixture(name)
    assert caught[0].filename == __file__
    assert_allclose(tree.predict(WHOLE), WHOLE[name], rtol=1e-8)


def test_a_survival_tree_is_refused_even_as_a_bare_root(read):
    with pytest.raises(ValueError, match="survival tree"):
        fixture("survival")
    with pytest.raises(ValueError, match="survival tree"):
        read("1) root 40 51.2 1 *")


def test_a_regression_tree_whose_mean_is_one_is_not_taken_for_a_survival_tree(read):
    (tree,) = read("1) root 20 25.5 1\n2) x< 1 10 2.25 0 *\n3) x>=1 10 3.25 2 *")
    assert tree.predict(pd.DataFrame({"x": [0, 1]})).tolist() == [0, 2]


def test_a_row_with_a_gap_gets_r_s_answer_or_an_error_that_names_the_column():
    tree, outcomes = fixture("two"), set()
    for index in ROWS.index.difference(WHOLE.index):
        try:
            assert tree.predict(ROWS.loc[[index]])[0] == ROWS["two"][index]
            outcomes.add("answered")
        except ValueError as error:
            outcomes.add(str(error).split("'")[1])
    assert outcomes == {"answered", "dose", "ward"}


@pytest.mark.parametrize("name", ["rare", "costs_three"])
def test_a_doubtful_class_order_is_asked_for(name):
    with pytest.raises(ValueError, match=r"does not settle.*pass classes="):
        fixture(name)


def test_classes_that_the_printout_contradicts_are_refused():
    with pytest.raises(ValueError, match="contradict classes"):
        fixture("rare", classes=["ill", "odd", "well"])
    with pytest.raises(ValueError, match="has 3 classes, but classes has 2"):
        fixture("rare", classes=["well", "ill"])


def test_a_proven_class_order_may_be_given_in_any_order():
    turned = fixture("three", classes=THREE[::-1])
    assert_array_equal(turned.predict_proba(WHOLE), fixture("three").predict_proba(WHOLE)[:, ::-1])


def test_an_unlikely_class_order_comes_with_a_warning(read):
    weighted = """1) root 30 90 a (0.4 0.3 0.3)
        2) x< 1 10 9 b (0.1 0.8 0.1) *
        3) x>=1 20 50 c (0.3 0.1 0.6) *"""
    with pytest.warns(UserWarning, match=r"if the classes were \['a', 'b', 'c'\]"):
        read(weighted, classes=list("cba"))


@pytest.mark.parametrize(
    ("first", "second", "name", "cells"),
    [
        ("x< 20", "x>=20", "x", [19.999, 20]),
        ("x>=-1e+05", "x< -1e+05", "x", [-1e5, -100000.5]),
        ("I(a >= b)< 0.5", "I(a >= b)>=0.5", "I(a >= b)", [False, True]),
        ("age=>=30", "age=< 30", "age", [">=30", "< 30"]),
        ("pay=$10,000-$19,999,none", "pay=$20,000+", "pay", ["$10,000-$19,999", "$20,000+"]),
        ("pay=1,000", "pay=2,000,000", "pay", ["1,000", "2,000,000"]),
        ("room=101,202", "room=303", "room", ["202", "303"]),
        ("my job= b, c", "my job= a", "my job", [" c", " a"]),
        (
            "cut(x, breaks = 2)=(1,2]",
            "cut(x, breaks = 2)=[0,1]",
            "cut(x, breaks = 2)",
            ["(1,2]", "[0,1]"],
        ),
    ],
)
def test_each_form_of_split_sends_rows_to_the_printed_child(read, first, second, name, cells):
    (tree,) = read(STUMP.format(first, second))
    assert tree.predict(pd.DataFrame({name: cells})).tolist() == ["no", "yes"]


GOOD = STUMP.format("x< 1", "x>=1")
FAULTS = {
    "line 1: .* child 3 is missing": GOOD[: GOOD.index("3) x")],
    "line 3: expected 'split, n, loss": GOOD[:-6],
    "line 3: 'stray' is not a node": GOOD.replace("3) x", "stray\n3) x"),
    "line 4: node 1 comes twice": GOOD * 2,
    "line 4: node 4 has no parent": GOOD + "4) x< 0 5 0 no (1 0) *",
    "line 2: .* not two sides": STUMP.format("x < 1", "x > 1"),
    "line 2: .* hold commas": STUMP.format("x=1,a", "x=2,a"),
    "line 2: .* do not sum to 1": GOOD.replace("(1 0)", "(1 1)"),
    "line 2: node 2 has 3 class shares": GOOD.replace("(1 0)", "(1 0 0)"),
    "line 1: .* fewer rows": GOOD.replace("root 30", "root 9"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_damaged_printout_is_refused_at_its_line(read, message):
    with pytest.raises(ValueError, match=message):
        read(FAULTS[message])
