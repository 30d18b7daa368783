"""Keeps the segments of its partitions in memory, and answers queries over all shards."""
