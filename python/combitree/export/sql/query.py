"""One SELECT, built as stages that each compute columns from those of the stages before."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from combitree.export.sql.dialects import Dialect, identifier

_MOST_STEM = 12  # Letters of a name that is made unique, so that its number is never cut off.
_MOST_TERMS = 32  # Of one sum or one call.
_NAME = re.compile(r"""'[^']*'|("(?:[^"]|"")*")""")


class Query:
    """A column is computed in the first stage that has all that it needs, and is carried along as
    far as it is used. Expressions refer to it by the name that `read` or `define` gave."""

    def __init__(self, table: Sequence[str], dialect: Dialect) -> None:
        self.dialect, self._table = dialect, ".".join(map(identifier, table))
        self._sources: dict[bytes, str] = {}
        self._keys: set[bytes] = set()
        self._columns: dict[str, tuple[int, str, list[str]]] = {}  # Stage, expression and needs.
        self._numbers = count(2)

    def read(self, column: str, template: str = "{0}", name: str | None = None) -> str:
        """A column of the table, converted by the template."""
        if (known := self._sources.setdefault(self.dialect.key(column), column)) != column:
            raise ValueError(
                f"{self.dialect.name} cannot tell the columns {known!r} and {column!r} apart; "
                "rename one"
            )
        # SQLite would take an absent column for text, if it came without its table.
        return self._add(name or column, 0, template.format(f"t.{identifier(column)}"), [])

    def define(self, name: str, expression: str) -> str:
        needs = _names_in(expression)
        stage = 1 + max((self._columns[each][0] for each in needs), default=-1)
        return self._add(name, stage, expression, needs)

    def select(self, outputs: Mapping[str, str]) -> str:
        """`outputs` has an expression for each column of the result."""
        wanted = {name for each in outputs.values() for name in _names_in(each)}
        stages = [[f"{each} AS {identifier(name)}" for name, each in outputs.items()]]
        for stage in reversed(range(1 + max((self._columns[n][0] for n in wanted), default=-1))):
            items = []
            for name in [name for name in self._columns if name in wanted]:
                own, expression, needs = self._columns[name]
                items.append(f"{expression} AS {name}" if own == stage else name)
                if own == stage:
                    wanted.remove(name)
                    wanted.update(needs)
            stages.append(items)
        if (widest := max(map(len, stages))) > (most := self.dialect.most_columns or widest):
            raise ValueError(
                f"the query needs {widest:,} columns at once, and {self.dialect.name} allows "
                f"{most:,}; use dialect='duckdb', or fewer models, classes or kept columns"
            )
        # A step's name would hide a table that has it too.
        stem = "stage" if self._table.lower().startswith('"step') else "step"
        sources = [self._table, *(f"{stem}{number}" for number in range(1, len(stages)))]
        *steps, last = (
            "SELECT\n" + ",\n".join(f"  {item}" for item in items) + f"\nFROM {source} AS t"
            for items, source in zip(reversed(stages), sources, strict=True)
        )
        fence = self.dialect.fence and f" {self.dialect.fence}"
        named = [f"{n} AS (\n{step}{fence}\n)" for n, step in zip(sources[1:], steps, strict=True)]
        return f"WITH {', '.join(named)}\n{last}" if named else last

    def least(self, values: Sequence[str]) -> str:
        return _call(self.dialect.least, values)

    def greatest(self, values: Sequence[str]) -> str:
        return _call(self.dialect.greatest, values)

    @staticmethod
    def held(value: str, low: str, high: str) -> str:
        """Unlike LEAST and GREATEST, it leaves a NULL so in every database."""
        ends = f"WHEN {value} < {low} THEN {low} WHEN {value} > {high} THEN {high}"
        return f"CASE {ends} ELSE {value} END"

    def _add(self, wish: str, stage: int, expression: str, needs: list[str]) -> str:
        name = wish
        while not name or self.dialect.key(name) in self._keys:
            name = f"{wish[:_MOST_STEM]}_{next(self._numbers)}"
        self._keys.add(self.dialect.key(name))
        self._columns[identifier(name)] = stage, expression, needs
        return identifier(name)


def total(terms: Iterable[str], joint: str = " + ") -> str:
    """A sum. A long one is bracketed in parts, since databases limit an expression's depth."""
    parts = list(terms)
    while len(parts) > _MOST_TERMS:
        parts = [f"({joint.join(group)})" for group in _groups(parts)]
    return joint.join(parts) or "0"


def counted(columns: Iterable[str]) -> str:
    """How many have a value, or NULL if none has."""
    return f"NULLIF({total(f'CAST({c} IS NOT NULL AS INTEGER)' for c in columns)}, 0)"


def _call(function: str, values: Sequence[str]) -> str:
    if len(values) > _MOST_TERMS:
        values = [_call(function, group) for group in _groups(values)]
    return f"{function}({', '.join(values)})" if len(values) > 1 else values[0]


def _groups(parts: Sequence[str]) -> list[Sequence[str]]:
    return [parts[at : at + _MOST_TERMS] for at in range(0, len(parts), _MOST_TERMS)]


def _names_in(expression: str) -> list[str]:
    return [name for name in dict.fromkeys(_NAME.findall(expression)) if name]
