"""What more than one reader refuses."""

BOOSTED = (
    "A boosted model is a sum of trees, each correcting those before it, not a sample of trees "
    "that each estimate the same thing, so its trees have no consensus. Pass the fitted model and "
    "some rows, as ConsensusTree().fit(model, X), with the default method and metric"
)


class FileFault(ValueError):
    """Something wrong in a file, at a line if one is to blame. The path is added on the way out."""

    def __init__(self, line: int | None, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def excerpt(text: str, most: int = 60) -> str:
    return repr(text if len(text) <= most else text[:most] + "...")
