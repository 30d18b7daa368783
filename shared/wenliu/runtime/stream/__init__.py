"""Batches, stages and the runners that move one through the other."""
