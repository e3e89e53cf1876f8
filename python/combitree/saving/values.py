"""Codecs: each says once how one kind of value is written as JSON, and read back with checks."""

import math
import reprlib
import sys
from collections.abc import Callable, Collection
from typing import Any, NamedTuple


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


class Fault(ValueError):
    """A problem, and the keys that lead to it."""

    def __init__(self, problem: str, keys: tuple[str, ...] = ()) -> None:
        super().__init__(f"at {'.'.join(keys)}, {problem}" if keys else problem)
        self.problem, self.keys = problem, keys


def within(key: str | int, convert: Callable[[Any], Any], value: Any) -> Any:
    """convert(value), with `key` added to the place that an error names."""
    try:
        return convert(value)
    except Fault as fault:
        raise Fault(fault.problem, (str(key), *fault.keys)) from None
    except ValueError as error:
        raise Fault(str(error), (str(key),)) from None


def expect(holds: bool, wanted: str, found: Any) -> Any:
    if not holds:
        raise Fault(f"expected {wanted} but found {reprlib.repr(found)}")
    return found


def _write_number(number: Any) -> float | str:
    return float(number) if math.isfinite(number) else repr(float(number))


def _read_number(number: Any) -> float:
    is_integer = type(number) is int and abs(number) <= sys.float_info.max
    is_number = type(number) is float or is_integer or number in ("inf", "-inf", "nan")
    return float(expect(is_number, "a number", number))


TEXT = Codec(str, lambda v: expect(type(v) is str, "text", v))
FLAG = Codec(bool, lambda v: expect(type(v) is bool, "true or false", v))
COUNT = Codec(int, lambda v: expect(type(v) is int and 0 <= v < 2**63, "a whole number", v))
NUMBER = Codec(_write_number, _read_number)
LIST = Codec(list, lambda v: expect(type(v) is list, "a list", v))  # Its reader checks the entries.


def optional(codec: Codec) -> Codec:
    return Codec(
        lambda value: None if value is None else codec.write(value),
        lambda value: None if value is None else codec.read(value),
    )


def converted(codec: Codec, apart: Callable[[Any], Any], together: Callable[[Any], Any]) -> Codec:
    """For objects that `apart` turns into what `codec` writes, and `together` restores."""
    return Codec(lambda value: codec.write(apart(value)), lambda value: together(codec.read(value)))


def list_of(codec: Codec) -> Codec:
    return Codec(
        lambda entries: [codec.write(entry) for entry in entries],
        lambda entries: [within(i, codec.read, v) for i, v in enumerate(LIST.read(entries))],
    )


def mapping_of(codec: Codec) -> Codec:
    """A dict with any keys of text."""

    def read(value: Any) -> dict[str, Any]:
        members = expect(type(value) is dict, "an object", value)
        return {key: within(key, codec.read, member) for key, member in members.items()}

    return Codec(lambda value: {key: codec.write(member) for key, member in value.items()}, read)


def tuple_of(codec: Codec) -> Codec:
    return converted(list_of(codec), list, tuple)


def row_of(*codecs: Codec) -> Codec:
    """A tuple of fixed length, with a codec for each place."""

    def read(row: Any) -> tuple[Any, ...]:
        expect(len(LIST.read(row)) == len(codecs), f"{len(codecs)} entries", row)
        return tuple(within(i, codec.read, row[i]) for i, codec in enumerate(codecs))

    return Codec(lambda row: [c.write(v) for c, v in zip(codecs, row, strict=True)], read)


def members_of(value: Any, known: Collection[str], required: bool = True) -> dict[str, Any]:
    members: dict[str, Any] = expect(type(value) is dict, "an object", value)
    if unknown := [key for key in members if key not in known]:
        raise Fault(f"{reprlib.repr(unknown[0])} is not part of the format")
    if required and (absent := [key for key in known if key not in members]):
        raise Fault(f"{absent[0]!r} is missing")
    return members


def record(**codecs: Codec) -> Codec:
    """A dict with exactly these keys."""

    def read(value: Any) -> dict[str, Any]:
        members = members_of(value, codecs)
        return {key: within(key, codec.read, members[key]) for key, codec in codecs.items()}

    return Codec(lambda value: {k: within(k, c.write, value[k]) for k, c in codecs.items()}, read)
