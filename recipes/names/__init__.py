"""The lists of names, labelled text and teachers behind the segmenter and the tagger."""
