"""From a channel's messages to a clean document: masks, addresses, people and language."""
