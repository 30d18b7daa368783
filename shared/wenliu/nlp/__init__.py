"""Language analysis: sequence labelling, the segmenter, the tagger, addresses and features."""
