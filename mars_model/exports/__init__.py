"""A release in the layouts that other people's code reads. No torch."""
