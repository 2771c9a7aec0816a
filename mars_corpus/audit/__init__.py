"""Checking a release: invariants that must hold, and shortcuts that a model could take."""
