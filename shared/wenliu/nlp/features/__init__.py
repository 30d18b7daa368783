"""Documents as sparse vectors of hashed terms, and linear models over them."""
