"""The networks of the threads model and of `ranker`. Each is written once, runs in numpy and trains in torch."""
