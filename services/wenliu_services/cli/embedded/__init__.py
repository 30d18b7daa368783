"""`wenliu up`: Redis and the services as the children of one supervisor."""
