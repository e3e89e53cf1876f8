"""Printed thresholds are as short as they can be, and part the training rows as the tree does."""

from dataclasses import replace
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from combitree import Tree, read_trees
from combitree.data.schema import learn_schema
from combitree.tree.nodes import Nodes
from combitree.tree.numbers import fitted_schema, short_bound


def printed(cells, threshold):
    """The left side of a split of one training column."""
    nodes = Nodes.of(read_trees(DecisionTreeRegressor().fit([[0], [1]], [0, 1]))[0].structure)
    nodes.threshold[0], nodes.fallback[0] = threshold, 0
    schema, table = learn_schema(pd.DataFrame({"x": cells}))
    tree = Tree(nodes.build(), fitted_schema(schema, nodes.build(), table))
    return tree.export_text().split(": ")[0]


def fewest_digits(low, high):
    if low <= 0 < high:
        return 0
    ceilings = (Context(d, ROUND_CEILING).plus(Decimal(repr(low))) for d in range(1, 18))
    return next(d for d, number in enumerate(ceilings, 1) if float(number) < high)


@pytest.mark.parametrize(
    ("cells", "threshold", "text"),
    [
        ([38, 39, 40], 39.5, "x <= 39"),
        ([1225, 1230], 1227.5, "x <= 1227"),
        ([3, 100], 51.5, "x <= 50"),
        ([-3, 100], 48.5, "x <= 0"),
        ([2.4, 2.5, np.nan], 2.45, "x <= 2.4 or missing"),
        (np.float32([2.4, 2.5]), 2.45000005, "x <= 2.45"),
        ([1322492001, 1322492002], 1322492001.5, "x <= 1322492001"),
        ([1, 2], 7.25, "x <= 7.25"),
    ],
)
def test_a_threshold_is_the_shortest_number_between_its_rows(cells, threshold, text):
    assert printed(cells, threshold) == text


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        (pd.to_datetime(["2024-03-01", "2024-03-02"]), "2024-03-01"),
        (pd.to_datetime(["2024-03-01 09:41", "2024-03-01 10:12"]), "2024-03-01 10:00"),
        (pd.to_timedelta([100_000, 101_000], "s"), "28 hours"),
        (pd.to_timedelta([1_000_001, 1_000_002], "s"), "1000001 seconds"),
    ],
)
def test_times_are_rounded_to_days_hours_or_minutes(cells, text):
    zero = pd.Timestamp(0) if cells.dtype.kind == "M" else pd.Timedelta(0)
    assert printed(cells, (cells.mean() - zero).total_seconds()) == f"x <= {text}"


def test_every_threshold_of_a_large_tree_is_as_short_as_a_search_by_digits_finds():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 3)) * [1e-4, 1, 1e7]
    (tree,) = read_trees(DecisionTreeRegressor(max_depth=12).fit(X, rng.normal(size=700)))
    schema = fitted_schema(tree.schema, tree.structure, learn_schema(X)[1])
    assert len(schema.rounded) > 50
    for feature, exact, short in schema.rounded:
        cells = X[:, feature]
        low, high = float(cells[cells <= exact].max()), float(cells[cells > exact].min())
        assert low <= short < high
        digits = len(Decimal(repr(short)).normalize().as_tuple().digits) if short else 0
        assert digits == fewest_digits(low, high)
    assert len(replace(tree, schema=schema).export_text()) < len(tree.export_text())


@pytest.mark.parametrize(
    ("threshold", "number", "strict"),
    [
        (2.5, 2.5, False),
        (np.nextafter(2.5, 0), 2.5, True),
        (1.6500000357627869, 1.65, False),
        (2.449999928474426, 2.45, True),
        (-5e-324, 0, True),
        (2.0**-150, 0, False),
        (1322492096.0, 1322492096, False),
        (-np.inf, -np.inf, False),
    ],
)
def test_without_rows_the_sign_tells_where_the_printed_number_goes(threshold, number, strict):
    assert short_bound(float(threshold)) == (number, strict)
