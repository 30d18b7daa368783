"""Parts of speech and named entities."""
