"""What a selection tree learns, and what it must not."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from combitree import SelectionTree
from interrupts import interrupt


def solvers(rows=600, seed=0, noise=0.3):
    """The dense solver suits small problems; of the large ones, graphs suit the local search."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"size": rng.random(rows), "kind": rng.choice(["graph", "grid", "mesh"], rows)}
    )
    X["noise"] = rng.random(rows)
    best = np.where(X["size"] < 0.4, "dense", np.where(X["kind"] == "graph", "local", "sparse"))
    losses = pd.DataFrame({name: 2.0 + (best != name) for name in ("dense", "local", "sparse")})
    return X, losses + noise * rng.normal(size=losses.shape), best


@pytest.mark.parametrize("rows", [600, 20_000])
def test_the_planted_regions_are_found_and_no_others(rows):
    model = SelectionTree().fit(*solvers(rows)[:2])
    X, _, best = solvers(2000, seed=1)
    assert model.n_leaves_ == 3
    assert np.mean(model.predict(X) == best) > 0.98


def test_a_pocket_is_found_though_no_single_cut_changes_the_choice():
    rng = np.random.default_rng(0)
    X = rng.random((3000, 4))
    inside = (abs(X[:, :2] - 0.5) < 0.2).all(axis=1)
    losses = np.c_[inside, ~inside] + 0.2 * rng.normal(size=(3000, 2))
    assert np.mean(SelectionTree().fit(X, losses).predict(X) == inside) > 0.98


def test_noise_seldom_earns_a_split():
    rng = np.random.default_rng(0)
    fits = [SelectionTree().fit(rng.random((300, 5)), rng.random((300, 3))) for _ in range(30)]
    assert sum(model.n_leaves_ > 1 for model in fits) <= 3


@pytest.mark.parametrize("grouped", [False, True])
def test_copies_and_groups_are_not_taken_for_evidence(grouped):
    rng, split = np.random.default_rng(0), 0
    for _ in range(20):
        groups = rng.permutation(np.arange(1000) // 10)
        X, losses = rng.random((100, 3))[groups], rng.random((100, 2))[groups]
        X += grouped * 1e-6 * rng.random(X.shape)
        split += SelectionTree().fit(X, losses, groups=groups if grouped else None).n_leaves_ > 1
    assert split <= 3


def test_ids_do_not_crowd_out_the_real_splits():
    X, losses, _ = solvers()
    X["id"] = [f"run {i}" for i in range(len(X))]
    X["batch"] = [f"batch {i % 150}" for i in range(len(X))]
    text = SelectionTree().fit(X, losses).export_text()
    assert "size" in text and "run" not in text and "batch" not in text


def test_a_larger_table_gets_its_threshold_between_the_right_two_rows():
    x = np.random.default_rng(0).random((30_000, 1))
    model = SelectionTree().fit(x, np.c_[x > 0.3137, x <= 0.3137])
    assert (model.n_leaves_, model.loss_) == (2, 0)


def test_missing_values_and_dates_can_decide():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=900), "dose": rng.random(900)})
    X.loc[rng.random(900) < 0.3, "dose"] = np.nan
    best = np.where(X["dose"].isna(), 0, 1 + (X["day"] > "2021-03-01"))
    model = SelectionTree().fit(X, 1 - np.eye(3)[best])
    assert np.mean(model.predict(X) == best) > 0.99
    assert "dose is missing" in model.export_text() and "2021-0" in model.export_text()


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_the_unit_of_loss_and_a_rows_difficulty_change_nothing(scale):
    X, losses, _ = solvers()
    losses = (losses * 64).round()
    harder = losses.add(np.arange(len(X)), axis=0) * scale
    first, second = (SelectionTree().fit(X, table) for table in (losses, harder))
    assert np.array_equal(first.apply(X), second.apply(X))


def test_threads_change_nothing():
    X, losses, _ = solvers(noise=1.5)
    model = SelectionTree(costs=[0, 1, 2], budget=0.5)
    one, three = (clone(model).set_params(n_jobs=n).fit(X, losses).export_text() for n in (1, 3))
    assert one == three


def test_weights_decide_and_rows_without_any_are_as_if_absent():
    X, losses, best = solvers()
    assert SelectionTree(1).fit(X, losses, 1 + 9 * (best == "local")).predict(X[:1]) == "local"
    kept = np.arange(len(X)) % 3 > 0
    weighted, dropped = (
        SelectionTree().fit(X, losses, kept),
        SelectionTree().fit(X[kept], losses[kept]),
    )
    assert weighted.export_text() == dropped.export_text()


@pytest.mark.parametrize("budget", [None, 0.3])
def test_the_limits_on_size_hold(budget):
    rng = np.random.default_rng(0)
    X = rng.random((800, 2))
    losses = np.sin(9 * X @ rng.normal(size=(2, 4)))
    model = SelectionTree(costs=[0, 1, 2, 3], budget=budget)
    assert 1 < clone(model).set_params(max_leaves=3).fit(X, losses).n_leaves_ <= 3
    assert clone(model).set_params(max_depth=1).fit(X, losses).n_leaves_ == 2
    leaves = model.set_params(min_samples_leaf=90).fit(X, losses).apply(X)
    assert np.unique(leaves, return_counts=True)[1].min() >= 90


def test_the_reported_losses_are_those_of_the_choices():
    X, losses, _ = solvers()
    weights = np.random.default_rng(0).random(len(X))
    model = SelectionTree().fit(X, losses, weights)
    paid = [losses.at[row, name] for row, name in enumerate(model.predict(X))]
    assert model.loss_ == pytest.approx(np.average(paid, weights=weights))
    assert model.score(X, losses.iloc[:, ::-1], weights) == pytest.approx(-model.loss_)
    for leaf, rows in losses.groupby(model.apply(X)):
        means = np.average(rows, axis=0, weights=weights[rows.index])
        assert model.node_losses_[leaf] == pytest.approx(means)
    assert cross_val_score(SelectionTree(), X, losses, cv=2).mean() == pytest.approx(-2, abs=0.06)


def test_every_form_of_table_gives_the_same_choices():
    X, losses, _ = solvers()
    X = X[["size", "noise"]].to_numpy()
    named = SelectionTree().fit(X, losses).predict(X)
    assert np.array_equal(SelectionTree().fit(X, losses.to_dict("list")).predict(X), named)
    positions = SelectionTree().fit(sparse.csr_array(X), losses.to_numpy()).predict(X)
    assert np.array_equal(losses.columns[positions], named)


@pytest.mark.parametrize("rows", [1, 2, 7, 40])
@pytest.mark.parametrize("options", [1, 3])
def test_a_table_with_nothing_to_learn_gives_one_leaf(rows, options):
    for X in np.ones((rows, 2)), np.full((rows, 1), np.nan), np.arange(rows)[:, None]:
        model = SelectionTree(costs=range(options), budget=1, min_samples_leaf=1)
        assert model.fit(X, np.ones((rows, options))).predict(X).tolist() == [0] * rows


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda L: L.mask(L > 3.5), "NaN in row .* for option"),
        (lambda L: L.mask(L > 3.5, np.inf), "infinite in row"),
        (lambda L: L.astype("Float64").mask(L > 3.5), "NaN in row"),
        (lambda L: L["dense"], r"shape \(rows, options\)"),
        (lambda L: L.to_numpy().T, "X's 600 rows"),
        (lambda L: L.assign(dense="slow"), "table of numbers"),
        (lambda L: L.set_axis(["a", "b", "a"], axis=1), "same name"),
    ],
)
def test_bad_losses_are_refused(change, words):
    X, losses, _ = solvers()
    with pytest.raises(ValueError, match=words):
        SelectionTree().fit(X, change(losses))


def test_ctrl_c_stops_a_fit():
    X, losses, _ = solvers(4000, noise=2)
    model = SelectionTree(costs=[0, 1, 2], budget=0.5)
    interrupt(lambda: model.fit(X, losses), "fit_selection")
    assert not hasattr(model, "tree_")


def test_losses_are_lined_up_with_x_by_their_index():
    X, losses, _ = solvers()
    wanted = SelectionTree().fit(X, losses).export_text()
    for backwards in losses[::-1], dict(losses[::-1].items()):
        assert SelectionTree().fit(X, backwards).export_text() == wanted
