"""Trains the two models of the local extractor: the tagger that finds facts, and the writer that words them."""
