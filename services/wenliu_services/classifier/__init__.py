"""Gives each document its category and keywords."""
