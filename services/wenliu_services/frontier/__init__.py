"""A polite, resumable crawler."""
