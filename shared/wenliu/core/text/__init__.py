"""Text analysis that every service shares."""
