"""Reasons that more than one reader gives."""

BOOSTED = (
    "A boosted model is a sum of trees, each correcting those before it, not a sample of trees "
    "that each estimate the same thing, so its trees have no consensus. Use a random forest or "
    "bagging, or fit a forest to the boosted model's predictions"
)
