"""X, y and weights as users have them."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from combitree import CombinationTree
from experts import experts

X, Y, PROBAS = experts(800)
X = np.where(X > -0.2, (X * 16).round(), 0)  # Exact in every type, and sparse.


def tree(leaves=4):
    return CombinationTree(max_leaves=leaves, shrinkage=20, ccp_alpha=0)


def answer(X, y=Y):
    return tree().fit(X, y, PROBAS).predict_proba(X, PROBAS)


def unaligned(array):
    copy = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[:] = array
    copy.flags.writeable = False
    return copy


@pytest.mark.parametrize(
    "convert",
    [
        *(lambda X, t=t: X.astype(t) for t in ("f2", "f4", "g", ">f8", "i1", "i8", object)),
        np.asfortranarray,
        lambda X: np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
        unaligned,
        np.ndarray.tolist,
        sparse.csr_matrix,
        sparse.coo_array,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).convert_dtypes(),
        lambda X: pd.DataFrame(X).convert_dtypes(dtype_backend="pyarrow"),
        pl.DataFrame,
        lambda X: pa.table(dict(zip("abcd", X.T, strict=True))),
    ],
)
def test_every_numeric_table_gives_the_same_answer(convert):
    assert_array_equal(answer(convert(X)), answer(X))


def test_memory_mapped_arrays_are_read_in_place(tmp_path):
    for name, array in {"X": X, "y": Y, "probas": PROBAS}.items():
        np.save(tmp_path / name, array)
    mapped, y, probas = (np.load(tmp_path / f"{n}.npy", "r") for n in ("X", "y", "probas"))
    assert_array_equal(tree().fit(mapped, y, probas).predict_proba(mapped, probas), answer(X))


MIXED = {
    "kind": [None if i % 9 == 0 else "ab"[i % 2] if x <= 0 else "c" for i, x in enumerate(X[:, 0])],
    "flag": [None if i % 5 == 0 else bool(y) for i, y in enumerate(Y)],
    "size": [None if i % 4 == 0 else int(x) for i, x in enumerate(X[:, 1])],
}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(MIXED).astype({"kind": "category"}),
        pd.DataFrame(MIXED).convert_dtypes(),
        pd.DataFrame(MIXED, dtype=object),
        pl.DataFrame(MIXED),
        pl.DataFrame(MIXED, schema_overrides={"kind": pl.Categorical}),
        pl.DataFrame(MIXED, schema_overrides={"kind": pl.Enum(["z", "c", "b", "a"])}),
        pa.table(MIXED),
        pa.table(MIXED | {"kind": pa.array(MIXED["kind"]).dictionary_encode()}),
        [list(row) for row in zip(*MIXED.values(), strict=True)],
    ],
    ids=lambda table: type(table).__module__,
)
def test_every_mixed_table_fits_and_predicts_like_any_other(table):
    model = tree().fit(pd.DataFrame(MIXED), Y, PROBAS)
    assert model.feature_importances_[:2].all()
    assert_array_equal(answer(table), model.predict_proba(table, PROBAS))
    assert_array_equal(answer(table), answer(pd.DataFrame(MIXED)))


@pytest.mark.parametrize("side", [-1, 1])
def test_missing_values_learn_their_side(fixed_tree, side):
    X, y, probas = experts(1500)
    X[side * X[:, 0] > 0.7, 0] = np.nan
    model = fixed_tree(max_leaves=2).fit(X, y, probas)
    missing, alike, unlike = model.apply([[v, 0, 0, 0] for v in (np.nan, side / 2, -side / 2)])
    assert missing == alike != unlike


def test_an_unseen_category_goes_the_way_of_a_missing_one(combiner):
    model = combiner().fit(pd.DataFrame({"kind": MIXED["kind"]}), Y, PROBAS)
    new, missing, a, c = model.weights(pd.DataFrame({"kind": ["new", None, "a", "c"]}))
    assert_array_equal(new, missing)
    assert not np.allclose(a, c)


def test_booleans_may_come_back_as_numbers_but_words_may_not():
    flags = pd.DataFrame({"high": X[:, 0] > 0})
    model = tree().fit(flags, Y, PROBAS)
    assert_array_equal(model.apply(flags.to_numpy(float)), flags["high"])
    words = tree().fit(flags.replace({True: "yes", False: "no"}), Y, PROBAS)
    with pytest.raises(ValueError, match="holds numbers, such as 0, but the model expects"):
        words.apply(pd.DataFrame({"high": [0, 1]}))


def test_columns_are_matched_by_name_or_refused():
    frame = pd.DataFrame(X, columns=[*"abcd"])
    model = tree().fit(frame, Y, PROBAS)
    assert_array_equal(model.apply(frame[[*"dcba"]].assign(more=1)), model.apply(frame))
    assert list(model.feature_names_in_) == [*"abcd"]
    for wrong, cause in [
        (frame.drop(columns="a"), "lacks the column 'a'"),
        (frame.assign(a="text"), "column 'a' of X holds text"),
        (frame[[*"aabc"]], "more than one column named 'a'"),
        (X[:, :3], "X has 3 features"),
        (X[0], "2-D"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.apply(wrong)


def test_columns_labelled_by_number_are_matched_by_their_labels():
    frame = pd.DataFrame(X)
    model = tree().fit(frame, Y, PROBAS)
    assert_array_equal(model.apply(frame[[3, 2, 1, 0]]), model.apply(frame))
    turned = tree().fit(frame[[3, 2, 1, 0]], Y, PROBAS)
    assert_array_equal(turned.apply(frame), turned.apply(frame[[3, 2, 1, 0]]))


@pytest.mark.parametrize(
    "labels",
    [
        ["no", "yes"],
        [False, True],
        [-1, 10**12],
        [0.5, 1.5],
        [b"a", b"b"],
        [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)],
    ],
    ids=str,
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_any_label_type_comes_back(labels, container):
    model = tree().fit(X, container([labels[code] for code in Y]), PROBAS)
    assert model.predict(X, PROBAS).tolist() == [labels[c] for c in answer(X).argmax(axis=1)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": Y[1:]}, "y has 799 entries"),
        ({"y": [np.nan, *Y[1:]]}, "missing labels"),
        ({"y": [np.nan, *Y[1:].astype(str)]}, "missing labels"),
        ({"y": [1, *Y[1:].astype(str)]}, "mixes labels"),
        ({"y": np.zeros(800)}, "only one class"),
        ({"sample_weight": -np.ones(800)}, "not negative"),
        ({"sample_weight": np.zeros(800)}, "all zero"),
        ({"split_on": ["a"]}, "split_on has 'a'"),
        ({"X": X[:0]}, "no rows"),
        ({"X": X + 0j}, "complex"),
        ({"X": X.astype(int) + 2**60}, "above 2\\^53"),
        ({"X": pl.DataFrame({"id": [None, *range(2**60, 2**60 + 799)]})}, "'id'.*above 2\\^53"),
        ({"X": pd.DataFrame({"bag": [[1]] * 800})}, "'bag'.*cannot split"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_training_data_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        tree().fit(**{"X": X, "y": Y, "probas": PROBAS} | change)
