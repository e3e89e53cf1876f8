"""Progress bars for `verbose=True`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    shown: bool, title: str, unit: str, total: int | None = None
) -> Iterator[Callable[[int], object] | None]:
    """Yield a function that takes the number of steps done so far, or None if not shown."""
    if not shown:
        yield None
        return
    from tqdm.auto import tqdm

    with tqdm(desc=title, unit=f" {unit}", total=total) as bar:
        yield lambda done: bar.update(done - bar.n)
