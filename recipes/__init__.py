"""Builds of the shipped models: `python -m recipes.NAME DATA`."""
