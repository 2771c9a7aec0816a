"""Scoring a language model behind an OpenAI-compatible chat endpoint. No torch."""
