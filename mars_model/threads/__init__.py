"""Whom every message is for, and what it replies to. Only `task` and `training` need torch."""
