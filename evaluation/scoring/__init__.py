"""From labels and what the product did to figures. Pure functions."""
