"""Codecs for arrays of numbers."""

import binascii
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.saving.values import (
    COUNT,
    NUMBER,
    TEXT,
    Codec,
    expect,
    list_of,
    optional,
    record,
    tuple_of,
)

# Longer arrays are packed: nobody reads them, and decimal digits are thirty times slower.
MOST_LISTED = 512
_PACKED_TYPES = ("int8", "int16", "int32", "int64", "float64")
_BASE64 = Codec(
    lambda array: binascii.b2a_base64(array, newline=False),
    lambda text: binascii.a2b_base64(TEXT.read(text), strict_mode=True),
)
_PACKED = record(type=TEXT, shape=tuple_of(COUNT), nonzero=optional(_BASE64), base64=_BASE64)
_INTEGER = Codec(int, lambda v: expect(type(v) is int and abs(v) < 2**63, "an integer", v))


def array_of(dtype: type[np.int64] | type[np.float64], ndim: int = 1) -> Codec:
    listed = _INTEGER if dtype is np.int64 else NUMBER
    for _ in range(ndim):
        listed = list_of(listed)

    def write(array: NDArray[Any]) -> Any:
        if array.size <= MOST_LISTED:
            return listed.write(array.tolist())
        return _PACKED.write(_pack(array))

    def read(value: Any) -> NDArray[Any]:
        if isinstance(value, dict):
            array = _unpack(_PACKED.read(value), ndim)
            expect(np.can_cast(array.dtype, dtype), "integers", array.dtype.name)
            return np.require(array, dtype, "W")
        rows = listed.read(value)
        expect(ndim == 1 or len(set(map(len, rows))) <= 1, "rows of one length", rows)
        return np.array(rows, dtype) if rows else np.empty((0,) * ndim, dtype)

    return Codec(write, read)


def _pack(array: NDArray[Any]) -> dict[str, Any]:
    entries, nonzero = _narrowest(array).ravel(), None
    # Half a boosted tree is zeros: its splits' values and its leaves' thresholds.
    if entries.itemsize == 8 and (kept := entries.view(np.int64) != 0).mean() < 0.75:
        entries, nonzero = entries[kept], np.packbits(kept)
    return {"type": entries.dtype.name, "shape": array.shape, "nonzero": nonzero, "base64": entries}


def _narrowest(array: NDArray[Any]) -> NDArray[Any]:
    """The same numbers, bit for bit, in the smallest little-endian type that holds them."""
    if array.dtype.kind == "i" or float(array.flat[0]).is_integer():
        least, most = array.min(), array.max()
        for name in _PACKED_TYPES[:-1]:
            if np.iinfo(name).min <= least and most < np.iinfo(name).max:
                narrow = np.ascontiguousarray(array, np.dtype(name).newbyteorder("<"))
                if array.dtype.kind == "i" or _same_bits(narrow.astype(np.float64), array):
                    return narrow
                break
    return np.ascontiguousarray(array, "<i8" if array.dtype.kind == "i" else "<f8")


def _same_bits(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    return np.array_equal(first.view(np.int64), second.view(np.int64))  # -0.0 is not 0.


def _unpack(packed: dict[str, Any], ndim: int) -> NDArray[Any]:
    name, shape, nonzero, data = packed.values()
    expect(name in _PACKED_TYPES, f"a type among {', '.join(_PACKED_TYPES)}", name)
    expect(len(shape) == ndim and all(shape), f"a shape of {ndim} positive lengths", shape)
    dtype, size = np.dtype(name).newbyteorder("<"), math.prod(shape)
    if nonzero is None:
        return _entries(data, dtype, size).reshape(shape)
    kept = np.unpackbits(_entries(nonzero, np.dtype(np.uint8), -(-size // 8)), count=size).view(
        bool
    )
    array = np.zeros(size, dtype)
    array[kept] = _entries(data, dtype, int(np.count_nonzero(kept)))
    return array.reshape(shape)


def _entries(data: bytes, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
    expect(len(data) == count * dtype.itemsize, f"{count * dtype.itemsize} bytes", len(data))
    return np.frombuffer(data, dtype)


INTEGERS, FLOATS, MATRIX = array_of(np.int64), array_of(np.float64), array_of(np.float64, 2)
