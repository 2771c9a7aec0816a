"""Whom every message is for, and what it replies to. Only `training` needs torch."""
