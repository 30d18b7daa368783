"""What every layer works on: documents, ids, times, URLs, folded text, model files, batches."""
