"""One page on a query and a period, made of counts and quotations."""
