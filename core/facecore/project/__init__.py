"""People's work, the cache, and batches."""
