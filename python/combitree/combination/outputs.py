"""What the columns of one model's prediction stand for, and matching a frame's columns to that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from combitree.data.labels import LabelIndex, label_text


@dataclass(frozen=True)
class Outputs:
    """labels: the classes or the quantile levels; None for point forecasts.
    classifies: if so, with two classes a model may give the second alone.
    scores: each model gives one score, on any scale.
    advice: added to a message about the wrong shape.
    """

    labels: Sequence[Any] | Any = None
    classifies: bool = False
    scores: bool = False
    advice: str = ""

    @property
    def argument(self) -> str:
        return "probas" if self.classifies else "predictions"

    @property
    def noun(self) -> str:
        return "classes" if self.classifies else "levels"

    @property
    def width(self) -> int:
        return 1 if self.labels is None else len(self.labels)

    @property
    def takes_one_column(self) -> bool:
        return self.width <= 1 + self.classifies

    def place_of(self, name: Any) -> int | None:
        """The label that a column's name spells, if any."""
        if self.labels is None:
            return None
        found = self._index.find(name)
        folded = [text.casefold() for text in self._index.texts]
        if found is None and folded.count(label_text(name).casefold()) == 1:
            return folded.index(label_text(name).casefold())
        return found

    def order_of(self, columns: Sequence[Any], title: str) -> list[int] | None:
        """For each label, its column. None if the columns name no label, as "a" and "b" do."""
        places = [self.place_of(column) for column in columns]
        if all(place is None for place in places):
            return self._order_within_affixes([label_text(c).casefold() for c in columns])
        if len(places) != self.width or set(places) != set(range(self.width)):
            raise ValueError(
                f"{title} has the columns {list(map(label_text, columns))}, but the {self.noun} "
                f"are {self._index.texts}"
            )
        return [places.index(place) for place in range(self.width)]

    def _order_within_affixes(self, columns: list[str]) -> list[int] | None:
        """For names such as p_no and p_yes."""
        labels = [] if self.labels is None else [text.casefold() for text in self._index.texts]
        for column in columns if len(set(labels)) == len(columns) else ():
            for before, _, after in (
                column.partition(labels[0] or " "),
                column.rpartition(labels[0] or " "),
            ):
                spelt = [before + label + after for label in labels]
                if set(spelt) == set(columns):
                    return [columns.index(name) for name in spelt]
        return None

    @cached_property
    def _index(self) -> LabelIndex:
        return LabelIndex(self.labels, self.argument)
