"""Labelled files: their rows, and reading them. Needs no database."""
