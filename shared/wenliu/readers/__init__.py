"""The formats in which users bring documents. Each reader streams numbered records."""
