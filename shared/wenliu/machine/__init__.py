"""What the processor can do and Numba has no words for. Nothing here checks a bound."""
