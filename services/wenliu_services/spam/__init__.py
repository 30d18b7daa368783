"""Labels spam, and learns from reports."""
