"""The client: its connection, its credentials and bulk sending."""
