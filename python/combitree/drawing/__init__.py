"""Marks on a page, from plain data. Nothing here knows a model, so models can draw themselves."""
