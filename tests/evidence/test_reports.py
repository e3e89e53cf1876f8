"""A comparison's figures, regions and wording."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import combitree
from combitree import compare


def loans(rows=1500, seed=0):
    """The bureau's model is sharp in the north, and the bank's elsewhere."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"area": rng.choice(["east", "north", "west"], rows), "age": rng.random(rows)})
    odds, north = 2 * rng.normal(size=rows), X["area"] == "north"
    y = np.where(rng.random(rows) < expit(odds), "paid", "lost")
    noise = {"bureau": np.where(north, 0.1, 3), "bank": np.where(north, 3, 0.1)}
    return X, y, {name: expit(odds + by * rng.normal(size=rows)) for name, by in noise.items()}


@pytest.mark.parametrize(
    ("loss", "oracle"),
    [
        ("auto", metrics.log_loss),
        ("brier", metrics.brier_score_loss),
        ("zero_one", lambda y, p, **weights: metrics.zero_one_loss(y, p > 0.5, **weights)),
    ],
)
def test_the_figures_for_classes_are_scikit_learns(loss, oracle):
    X, y, answers = loans()
    weights = X["age"].to_numpy()
    report = compare(X, y, answers, regions="area", loss=loss, sample_weight=weights)
    assert [region.winner for region in report.regions] == ["bank", "bureau", "bank"]
    for place, region in enumerate(report.regions):
        rows = report.apply(X) == place
        paid, own = y[rows] == "paid", weights[rows]
        assert (region.rule, region.rows) == (f"area = {X['area'][rows].iloc[0]}", rows.sum())
        assert region.outcome == pytest.approx(np.average(paid, weights=own))
        wanted = {name: oracle(paid, p[rows], sample_weight=own) for name, p in answers.items()}
        assert region.losses == pytest.approx(wanted)
        assert region.margin == pytest.approx(np.ptp([*wanted.values()]))


@pytest.mark.parametrize(
    ("options", "oracle"),
    [
        ({}, metrics.mean_squared_error),
        ({"loss": "absolute_error"}, metrics.mean_absolute_error),
        ({"quantiles": [0.9]}, lambda y, p: metrics.mean_pinball_loss(y, p, alpha=0.9)),
    ],
)
def test_the_figures_for_numbers_are_scikit_learns(options, oracle):
    X, y, *answers = np.random.default_rng(0).normal(size=(4, 300))
    report = compare(X[:, None], y, dict(zip("ab", answers, strict=True)), regions=0, **options)
    assert [*report.overall.losses.values()] == pytest.approx([oracle(y, p) for p in answers])
    assert [region.rows for region in report.regions] == [60] * 5


def test_several_classes_are_scored_and_counted():
    rng = np.random.default_rng(0)
    y, answers = np.arange(90) % 3, rng.dirichlet(np.ones(3), (90, 2))
    line = compare(np.zeros((90, 1)), y, answers, regions=0).overall
    assert line.outcome == pytest.approx(dict.fromkeys(range(3), 1 / 3))
    assert line.losses["model 1"] == pytest.approx(metrics.log_loss(y, answers[:, 1]))


def test_every_form_of_predictions_gives_the_same_report():
    X, y, answers = loans()
    both = {name: np.c_[1 - p, p] for name, p in answers.items()}
    forms = answers, pd.DataFrame(answers), both
    assert len({compare(X, y, form).export_text() for form in forms}) == 1


def test_models_are_compared_on_the_rows_that_they_all_answered():
    X, y, answers = loans()
    answers["new"] = np.where((X["area"] == "east") & (X["age"] > 0.2), 0.5, np.nan)
    east, north, _ = compare(X, y, answers, regions="area").regions
    rows = ~np.isnan(answers["new"])
    assert east.rows == rows.sum()
    assert east.losses["bank"] == pytest.approx(metrics.log_loss(y[rows], answers["bank"][rows]))
    assert np.isnan(north.losses["new"]) and north.winner == "bureau"
    assert {"bank", "bureau"} <= {region.winner for region in compare(X, y, answers).regions}


def test_a_columns_gaps_are_a_region_and_a_new_label_is_in_none():
    X, y, answers = loans()
    X["day"] = pd.Series(pd.date_range("2020-01-01", periods=len(X))).mask(X["age"] < 0.1)
    report = compare(X, y, answers, regions="day")
    assert report.regions[0].rule.startswith("day <= 2020-")
    assert report.regions[-1][:2] == ("day is missing", X["day"].isna().sum())
    with pytest.raises(ValueError, match="row 0 is in no region"):
        compare(X, y, answers, regions="area").apply(X.assign(area="south"))


def test_a_combination_trees_blend_is_tested_against_its_global_blend():
    tree = combitree.CombinationTree(max_leaves=2).fit(*loans(seed=1))
    X, y, answers = loans()
    report = compare(X, y, answers, regions=tree)
    assert {region.winner for region in report.regions} == {"bank", "bureau"}
    assert report.blend.winner == "tree" and "global blend" in report.export_text()
    wanted = metrics.log_loss(y, tree.predict_proba(X, answers))
    assert report.blend.losses["tree"] == pytest.approx(wanted)


def test_stacks_and_other_trees_give_their_leaves():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1200, 2)), columns=["u", "v"])
    y = X["u"] * X["v"] > 0
    models = [("linear", LogisticRegression()), ("bayes", GaussianNB())]
    stack = combitree.LocalStackingClassifier(models, combitree.CombinationTree())
    stack.fit(X[:600], y[:600])
    cart = DecisionTreeClassifier(max_leaf_nodes=3).fit(X[:600], y[:600])
    chooser = combitree.SelectionTree().fit(X[:600], np.c_[y, ~y][:600])
    X, y = X[600:], y[600:]
    for model, tree in (stack, stack.combiner_), (cart, cart), (chooser, chooser):
        places = compare(X, y, stack.base_probas(X), regions=model).apply(X)
        assert len({*zip(places, tree.apply(X), strict=True)}) == len({*places}) > 1


def test_the_text_and_the_notebook_table_hold_every_region_and_no_markup():
    X, y, answers = loans()
    X["area"] = X["area"].replace("west", "<i>")
    report = compare(X, y, {"<b>": answers["bank"], "b&b": answers["bureau"]}, regions="area")
    text, page = report.export_text(), report._repr_html_()
    for region in report.regions:
        line = next(line for line in text.splitlines() if line.startswith(region.rule))
        assert region.winner in line and f"{region.outcome:.1%}" in line
    assert page.count("<tr>") == 5 and "<b>" not in page and "<i>" not in page
    assert pickle.loads(pickle.dumps(report)).export_text() == text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p: {"predictions": {"bank": p["bank"]}}, "two or more"),
        (lambda p: {"predictions": p | {"score": 850 * p["bank"]}}, "'score'.*not probabilities"),
        (lambda p: {"predictions": p | {"short": p["bank"][1:]}}, "'short'"),
        (lambda p: {"predictions": {k: v * np.nan for k, v in p.items()}}, "NaN in every row"),
        (lambda p: {"level": 95}, "level"),
        (lambda p: {"loss": "auc"}, "loss"),
        (lambda p: {"loss": "squared_error"}, "y must hold real numbers"),
        (lambda p: {"regions": "county"}, "county"),
        (lambda p: {"regions": LinearRegression()}, "not fitted"),
        (lambda p: {"groups": np.zeros(1500)}, "only one group"),
    ],
)
def test_bad_input_is_refused(change, words):
    X, y, answers = loans()
    with pytest.raises(ValueError, match=words):
        compare(X, y, **{"predictions": answers} | change(answers))
