"""The extractor that needs no key and sends no text anywhere."""

from detector.extractors.local.extractor import DEFAULT_MODEL, LocalExtractor

__all__ = ["DEFAULT_MODEL", "LocalExtractor"]
