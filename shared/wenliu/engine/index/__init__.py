"""The inverted index: tokens, postings, segments, and how they lie in Redis."""
