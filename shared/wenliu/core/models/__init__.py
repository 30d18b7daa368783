"""Trained models: plain arrays, shipped in the package or published through Redis."""
