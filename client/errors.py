"""Failures that a person can act on. Their text names cause and cure, and never holds the token."""


class ClientError(Exception):
    pass


class Unreachable(ClientError):
    """The server gave no usable answer. Trying again later may work."""


class Refused(ClientError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status
