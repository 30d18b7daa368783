"""Search by meaning: other words, and either language."""
