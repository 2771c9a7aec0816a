"""IRC logs: those of irclogs.ubuntu.com, and those of any client, bouncer or bot."""
