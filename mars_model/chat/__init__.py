"""From a chat's messages to what every model reads of them. It needs numpy alone."""
