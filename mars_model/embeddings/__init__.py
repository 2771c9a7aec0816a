"""Frozen vectors that all languages share."""
