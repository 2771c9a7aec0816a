"""From documents to samples, splits and Parquet shards."""
