"""The decisions that people make. Each is one transaction and one audit entry."""
