"""Typing errors: how alike two words are in spelling or in sound."""
