"""Fitted models as JSON files. docs/saving.md describes the format."""

import os
from pathlib import Path
from typing import Any

from combitree.saving.json_file import read_json, write_json
from combitree.saving.kinds import codec_of, kind_of
from combitree.saving.values import COUNT, TEXT, Fault, within
from combitree.saving.version1 import migrated

FORMAT = "combitree"
VERSION = 2


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted combiner, a consensus model, a `Tree` or a list of Trees to a JSON file.

    A file already at `path` is replaced only once the new one is complete.
    """
    target, kind = _as_path(path), kind_of(model)
    try:
        contents = codec_of(kind).write(model)
    except Fault as fault:
        raise ValueError(f"this {type(model).__name__} cannot be saved: {fault}") from None
    write_json({"format": FORMAT, "version": VERSION, "kind": kind, **contents}, target)


def load(path: str | os.PathLike[str]) -> Any:
    """Read what `save` wrote. It runs no code from the file, and checks all that it reads."""
    source = _as_path(path)
    try:
        return _model_of(read_json(source))
    except ValueError as error:
        raise ValueError(f"cannot load {source}: {error}") from None


def _model_of(document: Any) -> Any:
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise ValueError(f'it is JSON, but lacks the "format": "{FORMAT}" that save writes')
    version = within("version", COUNT.read, document.pop("version", None))
    if not 1 <= version <= VERSION:
        advice = "; upgrade combitree" * (version > VERSION)
        raise ValueError(
            f"it has format version {version}, but this release reads 1 to {VERSION}{advice}"
        )
    kind = within("kind", TEXT.read, document.pop("kind", None))
    if version == 1:
        kind, document = migrated(kind, document)
    return codec_of(kind).read(document)


def _as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a Path; got {type(path).__name__}")
    return Path(path).expanduser()
