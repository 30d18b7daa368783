"""A server process: it builds some services, and runs, serves and reports on them."""
