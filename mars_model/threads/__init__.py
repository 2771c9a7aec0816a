"""Whole logs, and labelled ones: threading them, showing them, and training and scoring on them."""
