"""Stores documents, turns each batch into a segment, and merges segments."""
