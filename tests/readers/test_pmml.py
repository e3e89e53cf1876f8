import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from combitree import load, read_trees, save
from readers.pmml_oracle import random_document, random_rows, scores
from readers.pmml_text import (
    FIELDS,
    TRUE,
    among,
    data_field,
    document,
    element,
    ensemble,
    mining_schema,
    node,
    simple,
    stump,
    tree_model,
)

WARDS = Path(__file__).parent / "fixtures" / "wards.pmml"


def answer(tree, row):
    try:
        return tree.predict(np.array([[row[name] for name in tree.schema.names]], object))[0]
    except ValueError as error:
        assert "does not say where" in str(error)
        return None


def test_random_trees_score_as_the_standard_says_on_rows_with_gaps(read):
    compared = 0
    for seed in range(150):
        rng = random.Random(seed)
        text, rows = random_document(rng), random_rows(rng, 30)
        try:
            (tree,) = read(text, feature_names=list(rows[0]))
        except ValueError as error:
            assert "surrogate" in str(error) or {s for _, s in scores(text, rows)} == {None}
            continue
        compared += 1
        for row, expected in scores(text, rows):
            assert answer(tree, row) == expected, (seed, row)
    assert compared > 125


def test_a_multiway_split_becomes_a_chain_in_sorted_order():
    assert read_trees(WARDS)[0].export_text(missing=True).splitlines() == [
        "ward in {Zürich annex}: ill (well 60%, ill 40%; 30 rows)  [leaf 1]",
        "ward in {east, west} or missing",
        "|   ward in {east}: well (well 60%, ill 40%; 20 rows)  [leaf 3]",
        "|   ward in {west} or missing",
        "|   |   dose < 0.5 or missing: well (well 90%, ill 10%; 30 rows)  [leaf 5]",
        "|   |   dose >= 0.5: ill (ill 85%, well 15%; 20 rows)  [leaf 6]",
    ]


def test_missing_childless_and_undeclared_categories_go_three_ways():
    (tree,) = read_trees(WARDS)
    rows = pd.DataFrame({"ward": [None, "north", "North"], "dose": np.nan, "visits": 2})
    assert_allclose(tree.predict_proba(rows[:2]), [[0.85, 0.15], [0.4, 0.6]])
    with pytest.raises(ValueError, match=r"row 2 .* 'ward'"):
        tree.predict(rows)


def test_a_last_child_kept_in_its_parent_becomes_a_leaf(read):
    root = node(TRUE, 10, node(simple("x", "lessOrEqual", 0), 2, recordCount=3), recordCount=1)
    (tree,) = read(document(tree_model(root, noTrueChildStrategy="returnLastPrediction")))
    assert tree.predict(pd.DataFrame({"x": [0, 1, np.nan]})).tolist() == [2, 10, 10]
    state = tree.structure.state()
    assert (state["count"][0], state["values"][0, 0]) == (4, 4)


def test_a_cast_through_float_is_folded_into_the_threshold(read):
    cast = element("FieldRef", field="single")
    derived = element("DerivedField", cast, name="wide", dataType="double")
    schema = mining_schema() + element("LocalTransformations", derived)
    (tree,) = read(document(tree_model(stump(simple("wide", "lessOrEqual", 0.1)), schema)))
    # 0.1 rounds up as a float32.
    assert tree.predict(pd.DataFrame({"single": [0.09999999, 0.1]})).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("field", "predicate", "cells"),
    [
        (data_field("x", "boolean"), simple("x", "equal", "true"), [True, False]),
        (data_field("x", "integer", [1, 2]), simple("x", "equal", "2.0"), [2, 1]),
        (data_field("x", "string"), among("x", ['say \\"a b\\"', ""]), ['say "a b"', "say"]),
        (
            data_field("x", "string", ["low", "mid", "high"], "ordinal"),
            simple("x", "lessThan", "high"),
            ["mid", "high"],
        ),
    ],
)
def test_each_kind_of_field_is_compared_as_its_type(read, field, predicate, cells):
    (tree,) = read(document(tree_model(stump(predicate)), x=field))
    assert tree.predict(pd.DataFrame({"x": cells})).tolist() == [1, 2]


def test_probabilities_outrank_counts_and_integer_classes_stay_integers(read):
    shares = [
        element("ScoreDistribution", value=label, recordCount=1, probability=share)
        for label, share in [(10, 0.75), (2, 0.25)]
    ]
    model = tree_model(node(TRUE, None, *shares), functionName="classification")
    (tree,) = read(document(model, target=data_field("target", "integer", [10, 2, 7])))
    rows = pd.DataFrame({"unused": [0]})
    assert_array_equal(tree.predict_proba(rows), [[0.25, 0, 0.75]])
    assert tree.predict(rows).tolist() == [10]


def test_an_ensemble_shares_one_schema_and_passes_down_its_treatments(read):
    members = [tree_model(stump(simple(name, "lessThan", 1))) for name in "yx"]
    schema = mining_schema({"x": {"missingValueReplacement": 0}})
    segments = [element("Segment", TRUE, member) for member in members]
    trees = read(document(ensemble(*segments, schema=schema)))
    rows = pd.DataFrame({"x": [np.nan], "y": np.nan})
    assert [tree.predict(rows)[0] for tree in trees] == [2, 1]
    assert trees[0].schema is trees[1].schema
    assert trees[0].schema.names == ("x", "y")


def test_an_open_side_prints_as_the_categories_it_leaves_out(read):
    (tree,) = read(document(tree_model(stump(among("open", "ab")))))
    assert tree.export_text() == "open in {a, b}: 1  [leaf 1]\nopen not in {a, b}: 2  [leaf 2]"


def test_a_chain_ten_thousand_splits_deep_is_read(read):
    depth = 10_000
    levels = (f"<Node><True/>{node(simple('x', 'lessOrEqual', i), i)}" for i in range(depth))
    root = "".join(levels) + node(TRUE, depth) + "</Node>" * depth
    (tree,) = read(document(tree_model(root)))
    assert tree.predict(pd.DataFrame({"x": [4321.5, 1e9]})).tolist() == [4322, depth]


def test_only_fields_that_a_predicate_reads_need_be_supported(read):
    schema = mining_schema({"day": {"outliers": "asExtremeValues"}}, [*FIELDS, "day"])
    model = tree_model(stump(simple("x", "lessThan", 1)), schema)
    assert read(document(model, day=data_field("day", "date")))[0].schema.names == ("x",)


def test_an_ensembles_weights_stay_with_its_trees(read, tmp_path):
    members = [tree_model(stump(simple("x", "lessThan", cut))) for cut in (1, 2)]
    segments = [element("Segment", TRUE, m, weight=w) for m, w in zip(members, (1, 3), strict=True)]
    trees = read(document(ensemble(*segments, method="weightedAverage")))
    save(trees, tmp_path / "trees.json")
    for copy in trees, load(tmp_path / "trees.json"), pickle.loads(pickle.dumps(trees)):
        assert [tree.weight for tree in copy] == [0.5, 1.5]
    assert [tree.weight for tree in read(document(ensemble(*segments)))] == [1, 1]


def test_a_value_marked_missing_goes_as_a_gap_does(read):
    marked = element("DataField", element("Value", value=-9, property="missing"), name="x")
    (tree,) = read(document(tree_model(stump(simple("x", "lessThan", 1))), x=marked))
    assert tree.predict(pd.DataFrame({"x": [-10, -9, -8, np.nan]})).tolist() == [1, 2, 1, 2]


def test_a_row_that_no_child_takes_is_refused(read):
    children = stump(simple("x", "lessThan", 1), simple("x", "greaterThan", 2))
    (tree,) = read(document(tree_model(children)))
    assert tree.predict(pd.DataFrame({"x": [0, 3]})).tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"row 1 .* 'x'"):
        tree.predict(pd.DataFrame({"x": [0, 1.5]}))


@pytest.mark.parametrize(
    ("treatment", "wanted"),
    [
        ({"invalidValueTreatment": "asIs"}, 2),
        ({"invalidValueTreatment": "asValue", "invalidValueReplacement": "a"}, 1),
    ],
)
def test_an_ensembles_members_accept_its_treatment_of_new_categories(read, treatment, wanted):
    segment = element("Segment", TRUE, tree_model(stump(simple("closed", "equal", "a"))))
    (tree,) = read(document(ensemble(segment, schema=mining_schema({"closed": treatment}))))
    assert tree.predict(pd.DataFrame({"closed": ["a", "b", "new"]})).tolist() == [1, 2, wanted]
