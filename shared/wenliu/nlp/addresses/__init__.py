"""Chinese addresses, and the administrative divisions that they and documents name."""
