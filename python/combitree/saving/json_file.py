"""Strict JSON, to and from a file."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from combitree import _core

_compact = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def write_json(document: dict[str, Any], path: Path) -> None:
    """Write beside the file and then rename, so that a failure leaves the old file whole."""
    target = Path(os.path.realpath(path))  # A link stays a link.
    if target.exists() and not target.is_file():
        raise ValueError(f"path must name a file, but {path} is a folder or a device")
    draft = target.with_name(f".combitree-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.writelines(_pieces(document, b"\n"))
            file.write(b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def read_json(path: Path) -> Any:
    with path.open("rb") as file:
        _core.require_memory(4.0 * os.fstat(file.fileno()).st_size, f"loading {path}")
        data = file.read()
    try:
        return json.loads(data, parse_constant=_refuse_constant, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise ValueError("it is nested too deeply to be a saved model") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(
            f"it is damaged, or is not JSON ({error}). load reads what save wrote; for PMML and "
            "rpart files use read_trees"
        ) from None


def _pieces(value: Any, newline: bytes) -> Iterator[bytes]:
    """One member a line, with each array on one line. Bytes are text that needs no escapes."""
    if isinstance(value, bytes):
        yield from (b'"', value, b'"')
    elif isinstance(value, dict) and value:
        for index, (key, member) in enumerate(value.items()):
            yield (b"," if index else b"{") + newline + f"  {_compact(key)}: ".encode()
            yield from _pieces(member, newline + b"  ")
        yield newline + b"}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for index, member in enumerate(value):
            yield b", " if index else b"["
            yield from _pieces(member, newline)
        yield b"]"
    else:
        yield _compact(value).encode()


def _refuse_constant(token: str) -> NoReturn:
    raise ValueError(f'it has a bare {token}, which JSON does not allow; write "inf" or "nan"')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"it gives {key[:40]!r} twice in one object")
        members[key] = value
    return members
