"""Files and pickles that earlier releases wrote still open, whole and with the same answers."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from combitree import load, save
from saving.examples import KINDS, STORED, answers, problem

PICKLED_UNDER = {"sklearn": "1.9.", "numpy": "2."}


def opened(name, how):
    if how == "json":
        return load(STORED / f"{name}.json")
    if not all(__import__(k).__version__.startswith(v) for k, v in PICKLED_UNDER.items()):
        pytest.skip("a pickle needs the libraries that it was made under")
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def stored_answers(name):
    text = (STORED / f"{name}.answers").read_text()
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=1e-12))


def saved_again(model, folder):
    save(model, folder / "again.json")
    return load(folder / "again.json")


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
@pytest.mark.parametrize("how", ["json", "pickle"])
class TestBothForms:
    @pytest.mark.parametrize("kind", KINDS)
    def test_each_kind_gives_its_stored_answers(self, kind, how, tmp_path):
        model = opened(kind, how)
        assert type(model).__name__ == kind
        assert answers(model) == answers(saved_again(model, tmp_path)) == stored_answers(kind)
        if hasattr(model, "export_text"):
            assert model.export_text()

    @pytest.mark.parametrize("name", ["rare_tree", "rare_brier", "rare_boosted"])
    def test_a_model_that_split_on_a_rare_category_opens(self, name, how, tmp_path):
        X, _, probas = problem(24)
        X = X.assign(ward=["west", "north", "east", "annex 1", "unheard of", None] * 4)
        if name == "rare_boosted":
            probas = {k: np.c_[1 - p[:, 0], p[:, 0]] for k, p in probas.items()}
        model = opened(name, how)
        for each in model, saved_again(model, tmp_path), pickle.loads(pickle.dumps(model)):
            assert each.predict_proba(X, probas).tolist() == stored_answers(name)
            assert "dose" in each.export_text()


def test_packed_arrays_open():
    assert answers(opened("packed", "json")) == stored_answers("BoostedCombination")


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_pickled_stack_predicts_and_can_be_fitted_again():
    X, y, _ = problem()
    X, stack = X[["dose", "visits"]].fillna(-1), opened("stack", "pickle")
    assert stack.predict_proba(X[:8]).tolist() == stored_answers("stack")
    assert_allclose(stack.fit(X, y).predict_proba(X).sum(axis=1), 1)
