"""Fetching from the web safely, and reading what comes back."""
