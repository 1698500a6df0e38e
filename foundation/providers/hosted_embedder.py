"""What all hosted embedders share: splitting, retries, the spend cap, and checking what comes back."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Literal, Protocol

from foundation import config
from foundation.jobs import spending
from foundation.providers.faults import Rejected, Service, patiently
from foundation.providers.prompts import Usage, estimated_tokens

QUERY_SECONDS = 2.0
# What fits a model that takes 512 tokens, on a server that will not shorten a text itself.
SHORT_TEXT = 500


class EmbeddingsApi(Protocol):
    provider: str
    model: str
    service: Service
    texts_per_request: int

    def prepare(self) -> None: ...

    def request(self, texts: list[str], *, kind: str, timeout: float) -> tuple[list[list[float]], int | None]:
        """The vectors, and the tokens billed if the server says."""


class HostedEmbedder:
    def __init__(self, api: EmbeddingsApi) -> None:
        self._api = api

    def prepare(self) -> None:
        self._api.prepare()

    def embed(
        self, texts: Sequence[str], *, kind: Literal["document", "query"] = "document"
    ) -> list[list[float]]:
        self.prepare()
        size, vectors = self._api.texts_per_request, []
        for some in (list(texts[start : start + size]) for start in range(0, len(texts), size)):
            # Someone is waiting for a query, and search can go on by words: it gets one short try.
            vectors += self._request(some, kind, QUERY_SECONDS) if kind == "query" else self._documents(some)
        if len({len(vector) for vector in vectors}) > 1:
            raise self._api.service.unreadable()
        return vectors

    def _documents(self, texts: list[str]) -> list[list[float]]:
        send = partial(self._request, kind="document", timeout=config.current().hosted.timeout_seconds)
        try:
            return patiently(partial(send, texts))
        except Rejected:
            if max(map(len, texts)) <= SHORT_TEXT:
                raise
            return patiently(partial(send, [text[:SHORT_TEXT] for text in texts]))

    def _request(self, texts: list[str], kind: str, timeout: float) -> list[list[float]]:
        estimate = sum(map(estimated_tokens, texts))
        with spending.metered(self._api, Usage(estimate)) as bill:
            vectors, tokens = self._api.request(texts, kind=kind, timeout=timeout)
            bill(Usage(tokens or estimate))
        lengths = [math.hypot(*vector) for vector in vectors]
        if len(vectors) != len(texts) or not all(0 < length < math.inf for length in lengths):
            raise self._api.service.unreadable()
        # Vectors are stored at half precision, whose range only unit vectors are sure to fit.
        return [[value / length for value in vector] for vector, length in zip(vectors, lengths, strict=True)]
