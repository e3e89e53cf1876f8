"""Trees that were learnt on an untidy table, and stacks."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from combitree import (
    ConsensusTree,
    LocalStackingClassifier,
    SelectionTree,
    export_sklearn,
    export_sql,
)
from export.untidy import signals, table


@cache
def consensus():
    X = table(3000, 0)
    return ConsensusTree(max_leaves=128, smooth=False).fit(lambda X: signals(X).sum(axis=1) / 7, X)


def test_a_consensus_on_every_kind_of_column_gives_its_own_answers(database):
    model = consensus()
    assert len(model.tree_.structure.features) == 7
    for X in table(500, 0), table(500, 1, later=True):
        assert_array_equal(database.answers(model, X)["prediction"], model.predict(X))


@pytest.mark.parametrize("kind", [int, float, str])
def test_a_category_that_is_a_number_matches_in_a_column_of_any_type(database, kind):
    X = table(200, 1)
    stored = X.assign(branch=X["branch"].astype(kind))
    assert_array_equal(database.answers(consensus(), stored)["prediction"], consensus().predict(X))


def test_durations_need_a_database_that_has_them(database):
    X = pd.DataFrame({"wait": pd.to_timedelta(np.arange(200) * 1000.5, "s")})
    model = ConsensusTree().fit(lambda X: (X["wait"] > pd.Timedelta(hours=30)) * 0.5, X)
    assert model.tree_.n_leaves > 1
    if database.dialect == "sqlite":
        with pytest.raises(ValueError, match="'wait' holds durations"):
            export_sql(model)
    else:
        assert_array_equal(database.answers(model, X)["prediction"], model.predict(X))
    with pytest.raises(ValueError, match="times of 'wait'"):
        export_sklearn(model)


def test_whole_numbers_too_fine_for_single_precision_run_in_sql_but_not_in_scikit_learn(database):
    X = pd.DataFrame({"stamp": 1_700_000_000 + np.arange(50)})
    model = ConsensusTree().fit(lambda X: (X["stamp"] > 1_700_000_023) * 0.5, X)
    assert database.answers(model, X)["prediction"].sum() == 13
    with pytest.raises(ValueError, match="'stamp' is split at 1700000023, finer than single"):
        export_sklearn(model)


def test_a_stack_reads_its_base_models_answers_from_the_table(database):
    X = table(1500, 0)
    y = signals(X)[:, [2, 3]].all(axis=1)

    def on(column):
        encoder = make_column_transformer((OneHotEncoder(), [column]))
        return f"by_{column}", make_pipeline(encoder, LogisticRegression())

    stack = LocalStackingClassifier([on("job"), on("branch")], cv=3).fit(X, y)
    X = X[:100]
    found = database.answers(
        stack, X.assign(**{k: p[:, 1] for k, p in stack.base_probas(X).items()})
    )
    assert_allclose(found[["p_False", "p_True"]], stack.predict_proba(X), atol=1e-9)
    assert_array_equal(found["prediction"], stack.predict(X))


@pytest.mark.parametrize("named", [True, False])
def test_a_selection_tree_gives_its_choice(database, named):
    X, later = table(2000, 0), table(300, 1, later=True)
    losses = pd.DataFrame({"ours": signals(X)[:, :5].sum(axis=1), "the vendor's": 2.4})
    model = SelectionTree().fit(X, losses if named else losses.to_numpy())
    found = database.answers(model, later)
    assert list(found) == ["prediction"] and found["prediction"].nunique() == 2
    assert_array_equal(found["prediction"], model.predict(later))
