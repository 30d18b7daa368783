"""Standing queries: matched against each new document, watched live and delivered."""
