"""Compiling kernels, and the low-level data structures and instructions that they share."""
