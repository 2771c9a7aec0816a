"""The network of `ranker` and `encoder`: a score for each pair of an addressee and a response."""
