"""From a release to the arrays that a model reads."""
