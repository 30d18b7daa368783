"""Calling and serving RPCs by their descriptors."""
