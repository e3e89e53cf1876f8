"""A split on a derived field must send each raw value where the derived one would go."""

import math
import operator

import numpy as np
import pandas as pd
import pytest

from readers.pmml_text import document, element, mining_schema, simple, stump, tree_model

X = element("FieldRef", field="x")


def call(function, *operands):
    parts = (o if isinstance(o, str) else f"<Constant>{o}</Constant>" for o in operands)
    return element("Apply", *parts, function=function)


def scaling(*points, **attributes):
    norms = (element("LinearNorm", orig=orig, norm=norm) for orig, norm in points)
    return element("NormContinuous", *norms, field="x", **attributes)


def binning(*bins, **attributes):
    parts = [
        element(
            "DiscretizeBin",
            element("Interval", closure="closedOpen", leftMargin=low, rightMargin=top),
            binValue=value,
        )
        for low, top, value in bins
    ]
    return element("Discretize", *parts, field="x", **attributes)


def encoding(field, table, **attributes):
    rows = (f"<row><a>{key}</a><b>{value}</b></row>" for key, value in table.items())
    pair = element("FieldColumnPair", field=field, column="a")
    return element("MapValues", pair, element("InlineTable", *rows), outputColumn="b", **attributes)


def model_on(expression, how, level, data_type="double"):
    derived = element("DerivedField", expression, name="made", dataType=data_type)
    schema = mining_schema() + element("LocalTransformations", derived)
    body = call("/", element("FieldRef", field="u"), 2.0)
    halve = element("DefineFunction", element("ParameterField", name="u"), body, name="halve")
    model = tree_model(stump(simple("made", how, level)), schema)
    return document(element("TransformationDictionary", halve), model)


CURVES = {
    "standardised": (call("/", call("-", X, 0.3), 0.7), lambda x: (x - 0.3) / 0.7),
    "turned": (call("*", X, -1.1), lambda x: x * -1.1),
    "subtracted": (call("-", 1.5, X), lambda x: 1.5 - x),
    "squared": (call("pow", X, 2), lambda x: np.power(x, 2.0)),
    "capped": (call("min", X, 0.5), lambda x: min(x, 0.5)),
    "logged": (call("ln", call("+", call("abs", X), 1.0)), lambda x: np.log(abs(x) + 1)),
    "floored": (call("floor", X), math.floor),
    "chosen": (call("if", call("lessThan", X, 0.0), 1.0, X), lambda x: 1 if x < 0 else x),
    "thresholded": (call("threshold", X, 0.5), lambda x: float(x > 0.5)),
    "nudged": (call("+", X, call("*", 1e-5, call("abs", X))), lambda x: x + 1e-5 * abs(x)),
    "defined": (call("halve", call("+", X, 1.0)), lambda x: (x + 1) / 2),
    "scaled": (scaling((-1, 0), (3, 1)), lambda x: (x + 1) / 4),
    "peaked": (
        scaling((-1, 0), (0, 1), (1, 0), outliers="asExtremeValues"),
        lambda x: max(0, x + 1 if x <= 0 else 1 - x),
    ),
    "binned": (
        binning((-1, 0, 1), (0, 1, 0.25), defaultValue=0.5),
        lambda x: 1 if -1 <= x < 0 else 0.25 if 0 <= x < 1 else 0.5,
    ),
}


@pytest.mark.parametrize("data_type", ["double", "float"])
@pytest.mark.parametrize("name", CURVES)
def test_a_split_on_a_function_of_a_number_is_exact_to_the_last_bit(read, name, data_type):
    expression, curve = CURVES[name]
    cast = np.float32 if data_type == "float" else float
    for how, compare in ("lessThan", operator.lt), ("lessOrEqual", operator.le):
        for level in 0.25, 0.5, 0.9:
            (tree,) = read(model_on(expression, how, level, data_type))
            cuts = tree.structure.state()["threshold"]
            cells = np.r_[np.arange(-24, 25) / 8, cuts, np.nextafter(cuts, 9)]
            cells = cells[np.abs(cells) < 9]
            wanted = [1 if compare(cast(curve(x)), cast(level)) else 2 for x in cells.tolist()]
            assert tree.predict(pd.DataFrame({"x": cells})).tolist() == wanted


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        (element("NormDiscrete", field="open", value="b"), [1, 2, 1, 2]),
        (element("NormDiscrete", field="open", value="b", mapMissingTo=0), [1, 2, 1, 1]),
        (encoding("open", {"a": 0.9, "b": 0.1}), [2, 1, 2, 2]),
        (encoding("open", {"a": 0.9, "b": 0.1}, defaultValue=0.2), [2, 1, 1, 2]),
        (encoding("open", {"a": 0.9, "b": 0.1}, mapMissingTo=0.2), [2, 1, 2, 1]),
    ],
)
def test_a_split_on_an_encoding_takes_the_categories_themselves(read, expression, wanted):
    (tree,) = read(model_on(expression, "lessThan", 0.5))
    assert tree.schema.names == ("open",)
    assert tree.predict(pd.DataFrame({"open": ["a", "b", "new", None]})).tolist() == wanted


def test_named_bins_become_thresholds(read):
    bins = binning((None, 1, "low"), (1, 2, "mid"), (2, None, "high"))
    (tree,) = read(model_on(bins, "equal", "mid", "string"))
    assert tree.predict(pd.DataFrame({"x": [0.9, 1, 1.9, 2]})).tolist() == [2, 1, 1, 2]


def test_a_number_outside_a_functions_domain_is_refused(read):
    (tree,) = read(model_on(call("ln", X), "lessThan", 0))
    assert tree.predict(pd.DataFrame({"x": [0.5, 1]})).tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"row 0 .* 'x'"):
        tree.predict(pd.DataFrame({"x": [-1]}))


def test_a_sum_that_may_fall_is_refused(read):
    with pytest.raises(ValueError, match=r"applies '\+' to 'x' and 'x'"):
        read(model_on(call("+", X, call("*", 2.0, call("abs", X))), "lessThan", 1))
