"""How each database spells names, constants and the conversion of a column."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from combitree.data.labels import label_text


@dataclass(frozen=True)
class Dialect:
    """The templates take a column.

    number: as a double, which is NULL where missing.
    flag: the same for a column that may hold truth values.
    seconds: the same for each TimeKind that the database has.
    entry: a value in a list, which `median` and `nth` take. The first skips NULLs, and the second
        also takes a rank counted from 0, and the same counted from 1.
    coefficient: one of very many constants, given also any column.
    dot: the product of a matrix's row and a list, if there is one. It takes the matrix, the
        row's number from 1, and the list. That is far quicker to plan than a sum at every leaf.
    fence: keeps the planner from copying a subquery's expressions to each place that uses them.
    """

    name: str
    double: str
    number: str
    flag: str
    seconds: dict[str, str]
    infinity: str
    median: str
    nth: str
    entry: str = "{}"
    coefficient: str = "{0}"
    least: str = "LEAST"
    greatest: str = "GREATEST"
    dot: str = ""
    fence: str = ""
    ignores_case: bool = True
    most_name_bytes: int | None = None
    most_columns: int | None = None

    def key(self, name: str) -> bytes:
        """The same for two names that the database cannot tell apart."""
        spelling = name.encode()[: self.most_name_bytes]
        return spelling.lower() if self.ignores_case else spelling

    def listed(self, values: Iterable[str]) -> str:
        return ", ".join(map(self.entry.format, values))

    def real(self, number: float) -> str:
        if math.isinf(number):
            return "-" * (number < 0) + self.infinity
        digits = repr(float(number) + 0.0)
        # DuckDB takes a number without an exponent for a decimal, and converts it inexactly.
        return digits + "e0" * (self.name == "duckdb" and "e" not in digits)

    def label(self, label: Any) -> str:
        if isinstance(label, bool | np.bool_):
            return str(label).upper()
        if isinstance(label, int | np.integer):
            return str(label)
        return (
            self.real(float(label))
            if isinstance(label, float | np.floating)
            else text(label_text(label))
        )


def identifier(name: str) -> str:
    return _quoted(name, '"')


def text(value: str) -> str:
    return _quoted(value, "'")


def _quoted(value: str, quote: str) -> str:
    if "\0" in value:
        raise ValueError(f"{value!r} holds a zero character, which SQL cannot express")
    return quote + value.replace(quote, quote * 2) + quote


def _by_kind(template: str) -> dict[str, str]:
    types = {"date": "TIMESTAMP", "time": "TIMESTAMP", "utc": "TIMESTAMPTZ", "duration": "INTERVAL"}
    return {kind: template.format(f"CAST({{0}} AS {name})") for kind, name in types.items()}


_SQLITE_NUMBER = "CAST(NULLIF({0}, '') AS REAL)"  # An imported CSV file has '' for a gap.
_SQLITE_TIME = "strftime('%s', {0}) + (strftime('%f', {0}) - strftime('%S', {0}))"
_SQLITE_LIST = "(SELECT NULL AS v UNION ALL VALUES {0}) WHERE v IS NOT NULL"
_DUCKDB_NUMBER = "NULLIF(CAST({0} AS DOUBLE), 'NaN')"
DIALECTS = {
    "sqlite": Dialect(
        "sqlite",
        "REAL",
        _SQLITE_NUMBER,
        _SQLITE_NUMBER,
        dict.fromkeys(("date", "time", "utc"), _SQLITE_TIME),
        "9e999",
        median="(SELECT AVG(v) FROM (SELECT v, ROW_NUMBER() OVER (ORDER BY v) AS r, "
        f"COUNT(*) OVER () AS n FROM {_SQLITE_LIST}) WHERE 2 * r - n IN (0, 1, 2))",
        nth=f"(SELECT v FROM {_SQLITE_LIST} ORDER BY v LIMIT 1 OFFSET {{1}})",
        entry="({})",
        # SQLite compares each constant operand with all before it, but not one inside a call.
        coefficient="IFNULL({0}, {1})",
        least="MIN",
        greatest="MAX",
        fence="LIMIT -1 OFFSET 0",
        most_columns=2000,
    ),
    "duckdb": Dialect(
        "duckdb",
        "DOUBLE",
        _DUCKDB_NUMBER,
        _DUCKDB_NUMBER,
        _by_kind("epoch_us({}) / 1e6"),
        "CAST('Infinity' AS DOUBLE)",
        median="list_median([{0}])",
        nth="list_sort([{0}])[{2}]",
        dot="list_dot_product(CAST('{0}' AS DOUBLE[][])[{1}], {2})",
    ),
    "postgresql": Dialect(
        "postgresql",
        "FLOAT8",
        "NULLIF(CAST({0} AS FLOAT8), 'NaN')",
        "CASE CAST({0} AS TEXT) WHEN 'true' THEN 1 WHEN 'false' THEN 0 "
        "ELSE NULLIF(CAST(CAST({0} AS TEXT) AS FLOAT8), 'NaN') END",
        _by_kind("CAST(EXTRACT(EPOCH FROM {}) AS FLOAT8)"),
        "CAST('Infinity' AS FLOAT8)",
        median="(SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY v) "
        "FROM UNNEST(ARRAY[{0}]) AS u(v))",
        nth="(SELECT v FROM UNNEST(ARRAY[{0}]) AS u(v) ORDER BY v LIMIT 1 OFFSET {1})",
        fence="OFFSET 0",
        ignores_case=False,
        most_name_bytes=63,
        most_columns=1600,
    ),
}
