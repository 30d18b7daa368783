"""Whether a document is negative, neutral or positive, by a linear model like the categories'."""
