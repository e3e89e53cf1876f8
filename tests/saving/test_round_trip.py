import json
import math
import os
import pickle
import stat
from dataclasses import fields, is_dataclass, replace
from decimal import Decimal

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import (
    BoostedCombination,
    CombinationTree,
    ConsensusTree,
    LocalStackingClassifier,
    MallowsModel,
    _core,
    load,
    read_trees,
    save,
)
from combitree.saving import arrays
from saving.examples import KINDS, WARDS, answers, example, problem


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def reloaded(path):
    def reloaded(model):
        save(model, path)
        json.loads(path.read_text("ascii"), parse_constant=pytest.fail)
        return load(path)

    return reloaded


def anatomy(value):
    """Everything in a model, in a form that is equal only if types and bits are."""
    if isinstance(value, _core.Tree | _core.Blend):
        return anatomy(value.__reduce__()[1])
    if isinstance(value, BaseEstimator | MallowsModel):
        return type(value), anatomy(vars(value))
    if is_dataclass(value):
        return {field.name: anatomy(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: anatomy(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, anatomy(value.tolist())
    if isinstance(value, list | tuple):
        return type(value), [anatomy(entry) for entry in value]
    return value.hex() if isinstance(value, float) else (type(value), value)


def nearly(text):
    """Another platform's exp and log may differ in the last digit."""
    return pytest.approx(float(text), rel=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("packed", [False, True])
def test_everything_comes_back_to_the_bit(kind, packed, reloaded, path, monkeypatch):
    if packed:
        monkeypatch.setattr(arrays, "MOST_LISTED", 0)
    model = example(kind)
    twin = reloaded(model)
    assert ("base64" in path.read_text()) == packed
    assert anatomy(twin) == anatomy(model) == anatomy(pickle.loads(pickle.dumps(model)))
    assert answers(twin) == answers(model)
    if hasattr(model, "export_text"):
        assert twin.export_text() == model.export_text()


def test_other_settings_and_sources_come_back(reloaded):
    X, y, probas = problem()
    numbers = X[["dose", "visits"]].to_numpy()
    means = DecisionTreeRegressor(max_depth=3).fit(numbers, np.isnan(numbers[:, 0]) + X.visits)
    assert np.isinf(means.tree_.threshold).any()
    printouts = [read_trees(WARDS.with_name(f"rpart_{n}.txt"))[0] for n in ("five", "means")]
    for model in (
        CombinationTree.arpacc(8).fit(X, y, probas),
        CombinationTree().fit(numbers[:, :0], y, probas),
        BoostedCombination(max_rounds=0).fit(X, y, probas),
        ConsensusTree("mle").fit([means, means]),
        ConsensusTree("medoid").fit([means], numbers),
        MallowsModel(means, math.inf),
        MallowsModel(example("Tree"), 0.5).sample(5),
        printouts,
        [],
    ):
        assert anatomy(reloaded(model)) == anatomy(model)


def test_surrogates_and_unlisted_categories_stay_with_their_trees(reloaded):
    tree = example("Tree")
    state = tree.structure.state()
    node, left, right = state["sets"][0]
    state["surrogates"] = [(node, int(state["feature"][node]), None, right, left, True)]
    state["surrogates"] += [(node, tree.schema.names.index("dose"), -math.inf, [], [], False)]
    state["unlisted"] = [(node, 0, [], [], 1), (node, 1, [], [], 2)]
    trees = [tree, replace(tree, structure=_core.Tree(state)), tree]
    twins = reloaded(trees)
    assert anatomy(twins) == anatomy(trees)
    assert twins[0].schema is twins[2].schema


@pytest.mark.parametrize(
    "numbers",
    [[0.0, -0.0], [1, 300], [1, 1e300], [2, 0.5], [1, np.nan], [0, -np.inf], [0, 2.0**63]],
)
def test_packing_narrows_no_number_that_it_would_change(numbers):
    array = np.resize(np.array(numbers, float), 5000)
    packed = arrays.FLOATS.write(array)
    assert (packed["type"] == "int16") == (numbers == [1, 300])
    twin = arrays.FLOATS.read(json.loads(json.dumps(packed, default=bytes.decode)))
    assert twin.tobytes() == array.tobytes()


@pytest.mark.parametrize(
    "labels",
    [
        np.array([False, True]),
        np.array([-3, 5], np.int8),
        np.array([1, 2**64 - 1], np.uint64),
        np.array([0.1, 2], np.float32),
        np.array(["é\ud800", '"\n'], "U9"),
        np.array([b"a", b"\xff"]),
        np.array(["a", "inf"], object),
        np.array([1, 2**70], object),
        np.array(["2020-01-01", "2021-01-01"], "M8[ns]"),
    ],
    ids=lambda labels: labels.dtype.str,
)
def test_labels_keep_their_type(labels, reloaded):
    model = CombinationTree().fit([[0], [1]], labels, [[0.2, 0.9]])
    assert anatomy(reloaded(model).classes_) == anatomy(model.classes_)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("cv", KFold(2)),
        ("cv", [(np.arange(100), np.arange(100, 240))]),
        ("random_state", np.random.RandomState(0)),
    ],
)
def test_a_parameter_that_is_not_json_must_be_set_again_to_refit(name, value, reloaded):
    model = CombinationTree(max_leaves=np.int64(3), **{name: value}).fit(*problem())
    twin = reloaded(reloaded(model))
    assert answers(twin) == answers(model)
    with pytest.raises(ValueError, match=f"{name} .*{type(value).__name__}, which was not saved"):
        clone(twin).fit(*problem())
    assert twin.set_params(**{name: value}).fit(*problem()).max_leaves == 3


def test_a_byte_order_mark_or_other_line_ends_change_nothing(path):
    save(example("ConsensusTree"), path)
    text = path.read_text().replace("\n", "\r\n")
    for encoding in "utf-8-sig", "utf-16":
        path.write_bytes(text.encode(encoding))
        assert anatomy(load(str(path))) == anatomy(example("ConsensusTree"))


def test_what_json_cannot_hold_is_refused_with_advice(path):
    X, y = [[0], [1]], [0, 1]
    piped = read_trees(make_pipeline(StandardScaler(), DecisionTreeClassifier()).fit(X, y))
    exotic = CombinationTree().fit(X, [Decimal(1), Decimal(2)], [[0.2, 0.9]])
    stack = LocalStackingClassifier([("a", GaussianNB())])
    for model in piped[0], piped, ConsensusTree().fit(piped), exotic, stack, GaussianNB():
        with pytest.raises((TypeError, ValueError), match="pickle or skops"):
            save(model, path)
    with pytest.raises(NotFittedError):
        save(CombinationTree(), path)
    with pytest.raises(TypeError, match="path must be a string or a Path; got Tree"):
        save(path, example("Tree"))
    with pytest.raises(ValueError, match="is a folder"):
        save(example("Tree"), path.parent)
    with pytest.raises(FileNotFoundError, match=r"inner\.json"):
        save(example("Tree"), path / "inner.json")
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(path, failure, monkeypatch):
    def fail(_):
        raise failure

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        save(example("Tree"), path)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_saving_over_a_file_keeps_its_links_and_permissions(path):
    path.touch(0o600)
    (link := path.with_name("latest")).symlink_to(path)
    save(example("Tree"), link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert answers(load(path)) == answers(example("Tree"))
