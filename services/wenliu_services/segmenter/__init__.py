"""The stage that finds each document's language and words, and the user dictionary."""
