"""Readers of the files that only commands take. Those of documents are in `wenliu.readers`."""
