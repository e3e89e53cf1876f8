"""The codec for class labels, which keep their NumPy type."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.saving.values import LIST, TEXT, Fault, converted, expect, record

_LABEL_TYPE = re.compile(
    r"\|O|T|[<>|](b1|[iu][1248]|f[248]|[US]\d{1,8}|[Mm]8\[\d{0,4}[A-Za-z]{1,2}\])"
)


def _labels_apart(labels: NDArray[Any]) -> dict[str, Any]:
    kind = labels.dtype.kind
    name = "T" if kind == "T" else labels.dtype.str
    values = (labels.astype(np.int64) if kind in "Mm" else labels).tolist()
    if kind == "S":
        values = [label.decode("latin-1") for label in values]
    values = [label.item() if isinstance(label, np.generic) else label for label in values]
    for label in values:
        if not (_is_label(label) and _LABEL_TYPE.fullmatch(name)):
            raise Fault(
                f"JSON cannot hold the label {label!r}; fit with text, integers, booleans or "
                "finite floats as labels, or use pickle or skops"
            )
    return {"dtype": name, "values": values}


def _labels_together(parts: dict[str, Any]) -> NDArray[Any]:
    name, values = parts.values()
    expect(all(map(_is_label, values)), "a list of labels", values)
    expect(bool(_LABEL_TYPE.fullmatch(name)), "a NumPy type for labels", name)
    try:
        # NumPy 1 lacks the variable-width string type.
        dtype = np.dtype(object if name == "T" and not hasattr(np.dtypes, "StringDType") else name)
        _core.require_memory(float(dtype.itemsize * len(values)), "the labels")
        encoded = [label.encode("latin-1") for label in values] if dtype.kind == "S" else values
        with np.errstate(over="ignore"):
            labels = np.array(encoded, dtype)
        exact = _labels_apart(labels)["values"] == values
    except (AttributeError, OverflowError, TypeError, ValueError):
        exact = False
    expect(exact, f"labels of type {name}", values)
    return labels


def _is_label(label: Any) -> bool:
    return type(label) in (str, int, bool) or (type(label) is float and math.isfinite(label))


LABELS = converted(record(dtype=TEXT, values=LIST), _labels_apart, _labels_together)
