"""Baselines and models for addressee and response selection."""
