"""Redis, where all state lives."""
