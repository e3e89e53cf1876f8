"""Distances between trees, and the central tree of a sample of them."""
