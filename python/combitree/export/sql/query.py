"""One SELECT, built as stages that each compute columns from those of the stages before."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from combitree.export.sql.dialects import Dialect, identifier

_MOST_STEM = 12  # Letters of a name that is made unique, so that its number is never cut off.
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
        heads = ["SELECT\n" + ",\n".join(f"  {item}" for item in items) for items in stages]
        fence = self.dialect.fence and f"\n{self.dialect.fence}"
        tails = [f"{fence}\n) AS t" for _ in stages[1:]]
        return "\nFROM (\n".join(heads) + f"\nFROM {self._table} AS t" + "".join(tails)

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
    while len(parts) > 32:
        parts = [f"({joint.join(parts[at : at + 32])})" for at in range(0, len(parts), 32)]
    return joint.join(parts) or "0"


def _names_in(expression: str) -> list[str]:
    return [name for name in dict.fromkeys(_NAME.findall(expression)) if name]
