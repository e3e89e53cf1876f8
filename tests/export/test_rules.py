import operator
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.tree import DecisionTreeRegressor

from combitree import (
    BoostedCombination,
    CombinationTree,
    CombinationTreeRegressor,
    ConsensusTree,
    SelectionTree,
    export_rules,
    export_sklearn,
    load,
    plot,
    read_trees,
    save,
)
from export.untidy import signals, table

WARDS = Path(__file__).parents[1] / "readers" / "fixtures" / "wards.pmml"
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def holds(condition, X):
    """The rows that a reader would take the condition to mean."""
    if inner := re.fullmatch(r"\((.*) or missing\)", condition):
        (name,) = (name for name in X if f" {name} " in f" {inner[1]} ")
        return holds(inner[1], X) | X[name].isna()
    if found := re.fullmatch(r"(\S+) is (missing|present)", condition):
        return X[found[1]].isna() == (found[2] == "missing")
    if found := re.fullmatch(r"(\S+) in \{(.*)\}", condition):
        return X[found[1]].astype(str).isin(found[2].split(", "))
    parts = re.split(r" ([<>]=?) ", condition)
    (name,) = set(parts) & set(X)
    read = pd.Timestamp if X[name].dtype.kind == "M" else float
    values = [X[name] if part == name else read(part) for part in parts[::2]]
    steps = zip(parts[1::2], values, values[1:], strict=False)
    return np.all([SIGNS[sign](a, b) for sign, a, b in steps], axis=0)


def assert_rules_describe_apply(model, X):
    leaves, rules = model.apply(X), export_rules(model)
    assert len(rules) > 5
    for each in rules:
        taken = np.all([holds(condition, X) for condition in each.rule.split(" and ")], axis=0)
        assert_array_equal(taken, leaves == each.leaf, each.rule)
        assert each.rows == taken.sum()


def problem(classes):
    X, rng = table(3000, 0), np.random.default_rng(0)
    y = rng.integers(classes, size=len(X))
    spread = 0.3 + signals(X) @ rng.random((7, 2)).round() ** 2
    noise = rng.normal(size=(len(X), 2, classes)) * spread[:, :, None]
    P = softmax(2 * np.eye(classes)[y][:, None] + noise, axis=2)
    return X, y, {"a": P[:, 0], "b": P[:, 1]}


def test_a_combination_trees_rules_pick_out_its_regions_and_survive_saving(tmp_path):
    X, y, probas = problem(2)
    model = CombinationTree(ccp_alpha=0).fit(X, y, probas)
    assert_rules_describe_apply(model, X)
    for each in export_rules(model):
        assert f"region {each.leaf} ({each.rows} rows): {each.rule}\n" in model.export_text()
    save(model, tmp_path / "model.json")
    assert export_rules(load(tmp_path / "model.json")) == export_rules(model)


def test_two_classes_weights_and_intercept_give_the_probability():
    X, y, probas = problem(2)
    model = CombinationTree(ccp_alpha=0).fit(X, y, probas)
    rules, s = export_rules(model), model.smoothing_
    odds = {name: np.log((p[:, 1] + s) / (p[:, 0] + s)) for name, p in probas.items()}
    scores = [
        rules[leaf].intercept + sum(w * odds[name][row] for name, w in rules[leaf].weights.items())
        for row, leaf in enumerate(model.apply(X))
    ]
    assert_allclose(expit(scores), model.predict_proba(X, probas)[:, 1], atol=1e-9)


def test_more_classes_have_weights_for_each():
    X, y, probas = problem(3)
    model = CombinationTree(ccp_alpha=0).fit(X, y, probas)
    own = export_rules(model)[model.apply(X)[0]]
    assert_allclose(pd.DataFrame(own.weights), model.weights(X)[0])
    assert_allclose(pd.Series(own.intercept), model.intercepts(X)[0])


def test_a_regressors_weights_are_those_of_its_rows():
    X, y, probas = problem(2)
    model = CombinationTreeRegressor().fit(X, y, {name: p[:, 1] for name, p in probas.items()})
    own = export_rules(model)[model.apply(X)[0]]
    assert_allclose(pd.Series(own.weights), model.weights(X)[0])


def test_weights_are_refused_where_one_tree_or_one_answer_is_needed():
    X, y, probas = problem(2)
    model = BoostedCombination(max_rounds=2).fit(X, y, probas)
    with pytest.raises(TypeError, match="BoostedCombination adds up many trees"):
        export_rules(model)
    with pytest.raises(TypeError, match="hold weights"):
        export_sklearn(model)


def test_an_imported_trees_rules_pick_out_its_leaves():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=500).round(1), "stamp": 1.7e9 + rng.permutation(500)})
    model = DecisionTreeRegressor(max_leaf_nodes=30).fit(X, rng.normal(size=500))
    (tree,) = read_trees(model)
    assert_rules_describe_apply(tree, X)
    answers = {each.leaf: each.prediction for each in export_rules(tree)}
    assert_array_equal([answers[leaf] for leaf in tree.apply(X)], model.predict(X))


def test_rows_that_stay_at_a_split_have_a_rule_too():
    (tree,) = read_trees(WARDS)
    rules = {each.leaf: each for each in export_rules(tree, missing=True)}
    (stay,) = tree.apply(pd.DataFrame({"ward": ["north"], "dose": 1, "visits": 1}))
    assert rules[stay][1:4] == ("ward in {north}", 0, "well")
    assert rules[5][1:] == (
        "(ward in {west} or missing) and (dose < 0.5 or missing)",
        30,
        "well",
        {"ill": 0.1, "well": 0.9},
    )


def test_text_picture_and_rules_number_the_leaves_alike():
    rng = np.random.default_rng(0)
    model = DecisionTreeRegressor(max_leaf_nodes=7).fit(rng.random((5000, 2)), rng.random(5000))
    (tree,) = read_trees(model)
    leaves = [str(each.leaf) for each in export_rules(tree)]
    assert re.findall(r"\[leaf (\d+)\]", tree.export_text()) == leaves
    texts = [text.get_text() for text in plot.tree(tree).texts]
    assert texts[texts.index("leaf") + 1 :][:7] == leaves


def test_a_consensus_trees_rules_pick_out_its_leaves():
    X = table(3000, 0)
    model = ConsensusTree(max_leaves=40).fit(lambda X: signals(X) @ np.linspace(1, 2, 7), X)
    assert_rules_describe_apply(model, X)


def test_a_selection_trees_rules_give_each_options_mean_loss():
    X = table(3000, 0)
    losses = pd.DataFrame({"ours": signals(X)[:, :5].sum(axis=1), "vendor": 2.4})
    model = SelectionTree().fit(X, losses)
    assert_rules_describe_apply(model, X)
    means = losses.groupby(model.apply(X)).mean()
    for each in export_rules(model):
        assert each.values == pytest.approx(means.loc[each.leaf].to_dict())
        assert each.prediction == means.loc[each.leaf].idxmin()
