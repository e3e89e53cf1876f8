"""A path, handed to the reader that its contents call for."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from combitree.readers.pmml import read_pmml
from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart import read_rpart
from combitree.tree import Tree

MOST_BYTES = 200_000_000
_R_OBJECTS = (b"X\n\0\0\0", b"RDX2\n", b"RDX3\n")
_PACKED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"PK\3\4")


def read_file(source: str | os.PathLike[str], classes: NDArray[Any] | None) -> list[Tree]:
    if isinstance(source, str) and ("\n" in source or source.startswith("<")):
        raise ValueError(
            f"source must be the path of a file, not its text; got {excerpt(source)}. Write the "
            "text to a file first"
        )
    path = Path(source).expanduser()
    try:
        data = _contents(path)
        _require_text(path, data)
        # XML in UTF-16 has a zero byte beside each letter.
        if any(mark in data for mark in (b"<?xml", b"<PMML", b":PMML", b"<\0P\0M\0M\0L")):
            with _collector_paused():
                return read_pmml(data)
        return [read_rpart(data, classes)]
    except FileFault as fault:
        place = "" if fault.line is None else f", line {fault.line}"
        raise ValueError(f"{path}{place}: {fault}") from None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A file's elements form no cycles, and searching them for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _require_text(path: Path, data: bytes) -> None:
    advice = (
        "Export it from R as PMML, with r2pmml::r2pmml(fit, 'model.pmml'), which takes party, "
        "randomForest and rpart models, and ranger's with data = the training rows"
    )
    if path.suffix.lower() in (".rds", ".rda", ".rdata") or data.startswith(_R_OBJECTS):
        raise FileFault(None, f"this is a saved R object (.rds), which only R can read. {advice}")
    if data.startswith(_PACKED):
        problem = "the file is compressed; unpack it first. Or is it a model saved by R (.rds)?"
        raise FileFault(None, f"{problem} {advice}")


def _contents(path: Path) -> bytes:
    with path.open("rb") as file:
        data = b""
        if (size := os.fstat(file.fileno()).st_size) <= MOST_BYTES:
            data = file.read((size or MOST_BYTES) + 1)  # A pipe has no size.
    if max(size, len(data)) > MOST_BYTES:
        raise FileFault(None, f"the file is over the limit of {MOST_BYTES:,} bytes")
    return data
