"""The public name of the address parser, which lives in `wenliu.nlp.addresses`."""
