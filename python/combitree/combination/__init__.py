"""Combination trees: where in the feature space to trust which classifier."""
