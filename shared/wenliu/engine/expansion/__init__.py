"""Expands a query with synonyms, completions, corrections and the current time."""
