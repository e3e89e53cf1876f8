"""A model as one SELECT."""

from collections.abc import Iterable, Sequence
from typing import Any

from combitree.data.options import check_choice
from combitree.export.models import combiner_in, tree_in
from combitree.export.sql.dialects import DIALECTS
from combitree.export.sql.query import Query
from combitree.export.sql.trees import tree_outputs


def export_sql(
    model: Any,
    table: str | Sequence[str] = "data",
    dialect: str = "sqlite",
    keep: Iterable[str] = (),
) -> str:
    """A query that gives the model's answer for each row of a table.

    model: a Tree, or a fitted ConsensusTree, SelectionTree, combiner or stack.
    table: the name of a table or view, or its parts, such as ("sales", "orders"). It has a column
        for each feature that the model splits on. A combiner also reads each model's answer, from
        the column MODEL, or else MODEL_CLASS or MODEL_LEVEL; NULL means that it gave none.
    dialect: "sqlite", "duckdb" or "postgresql".
    keep: columns to copy into the result, such as a key. SQL promises no order of rows.

    The result has the kept columns, `prediction`, and `p_CLASS` or `q_LEVEL`. They are NULL for a
    row on which `predict` would raise an error.
    """
    check_choice("dialect", dialect, tuple(DIALECTS))
    if not (parts := _names(table, "table")):
        raise ValueError("table is empty; give the name of a table or view")
    query = Query(parts, DIALECTS[dialect])
    if (combiner := combiner_in(model)) is not None:
        from combitree.export.sql.combiners import combiner_outputs

        answers = combiner_outputs(combiner, query)
    else:
        answers = tree_outputs(tree_in(model, "model"), query, not hasattr(model, "options_"))
    outputs = [*((name, query.read(name)) for name in _names(keep, "keep")), *answers]
    seen: dict[bytes, int] = {}
    for place, (name, _) in enumerate(outputs):
        if (first := seen.setdefault(query.dialect.key(name), place)) != place:
            raise ValueError(
                f"the result would have the columns {outputs[first][0]!r} and {name!r}, which "
                f"{dialect} cannot tell apart; leave one out of keep, or rename the class"
            )
    return query.select(dict(outputs))


def _names(given: Any, argument: str) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(name, str) and name for name in names):
        raise TypeError(f"{argument} must be a name or a list of names; got {given!r}")
    return names
