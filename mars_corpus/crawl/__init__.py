"""Fetching irclogs.ubuntu.com, politely and resumably."""
