"""From a release or a conversation to the arrays that a model reads."""
