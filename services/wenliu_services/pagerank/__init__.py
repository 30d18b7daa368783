"""PageRank that follows every change of the links."""
