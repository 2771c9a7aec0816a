"""The threads model: which earlier message each message replies to."""
