"""Trains the local extractor: the tagger that finds facts, the writer that words them, and the choice of domain."""
