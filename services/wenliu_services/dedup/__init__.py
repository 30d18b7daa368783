"""Groups the copies of a document, exact or near."""
