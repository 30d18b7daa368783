"""The search engine: the inverted index, and the queries that run on it."""
