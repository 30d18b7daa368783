"""The stage that finds each document's entities and places."""
