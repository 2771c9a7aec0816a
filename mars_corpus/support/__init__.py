"""Plumbing that both packages share: files, the terminal, worker processes and the Hub."""
