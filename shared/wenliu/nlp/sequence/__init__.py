"""The one linear-chain model behind segmenting, tagging and address parsing, and its trainers."""
