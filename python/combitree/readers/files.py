"""A path, handed to the reader that its contents call for."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from combitree.readers.pmml import read_pmml
from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart import read_rpart
from combitree.tree import Tree

MOST_BYTES = 200_000_000


def read_file(source: str | os.PathLike[str], classes: NDArray[Any] | None) -> list[Tree]:
    if isinstance(source, str) and ("\n" in source or source.startswith("<")):
        raise ValueError(
            f"source must be the path of a file, not its text; got {excerpt(source)}. Write the "
            "text to a file first"
        )
    path = Path(source).expanduser()
    try:
        data = _contents(path)
        # XML in UTF-16 has a zero byte beside each letter.
        if any(mark in data for mark in (b"<?xml", b"<PMML", b":PMML", b"<\0P\0M\0M\0L")):
            return read_pmml(data)
        return [read_rpart(data, classes)]
    except FileFault as fault:
        place = "" if fault.line is None else f", line {fault.line}"
        raise ValueError(f"{path}{place}: {fault}") from None


def _contents(path: Path) -> bytes:
    with path.open("rb") as file:
        data = b""
        if (size := os.fstat(file.fileno()).st_size) <= MOST_BYTES:
            data = file.read((size or MOST_BYTES) + 1)  # A pipe has no size.
    if max(size, len(data)) > MOST_BYTES:
        raise FileFault(None, f"the file is over the limit of {MOST_BYTES:,} bytes")
    return data
