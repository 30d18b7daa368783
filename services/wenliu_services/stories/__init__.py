"""Puts each document in a story as it arrives."""
