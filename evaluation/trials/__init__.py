"""Puts a labelled set through the product, in an empty instance, and collects what came of it."""
