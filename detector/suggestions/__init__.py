"""Suggesting entities and aliases from the items that name few."""
