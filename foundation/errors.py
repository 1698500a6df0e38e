"""Failures that a person can act on. Their text names the cause, and is shown without a traceback."""


class CorpmemError(Exception):
    """Its message is safe to show and to log: it never holds a quote, a query or a secret."""


class ConfigError(CorpmemError):
    pass


class ProviderError(CorpmemError):
    """A model could not be fetched, reached or understood."""


class InvalidInput(CorpmemError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Forbidden(CorpmemError):
    pass


class NotFound(CorpmemError):
    """Also raised for what the caller may not see, so that hidden and missing look alike."""

    def __init__(self) -> None:
        super().__init__("Not found.")


class Conflict(CorpmemError):
    """Someone else decided first, or the text changed since the caller saw it."""
