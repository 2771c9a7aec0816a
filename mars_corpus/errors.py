class MarsError(Exception):
    """A problem that the user can fix. The message is one line that names the cause and the remedy."""
