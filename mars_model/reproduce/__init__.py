"""The paper's whole grid of experiments, and its tables and figures."""
