"""Splitting text into words."""
