"""Stories, topics, trends, new words and suggestions, worked out from the index on demand."""
