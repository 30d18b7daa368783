"""The `wenliu` command."""
