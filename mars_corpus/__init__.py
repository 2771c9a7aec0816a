"""From chat logs to a dataset for addressee and response selection. Never imports torch."""
