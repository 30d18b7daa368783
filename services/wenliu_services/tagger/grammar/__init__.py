"""Weighted grammars and their Earley parser: for events, and for the trees of sentences."""
