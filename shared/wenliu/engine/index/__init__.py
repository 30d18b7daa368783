"""The inverted index: tokens, postings, segments, and their layout in Redis."""
