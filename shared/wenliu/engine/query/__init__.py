"""The query language, and the engine that matches and ranks by it."""
