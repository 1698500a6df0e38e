"""Voyage's embeddings."""

import os

from foundation.providers.faults import Service


class VoyageEmbeddings:
    provider = "voyage"
    service = Service("Voyage", "VOYAGE_API_KEY")
    # So many items of the greatest length stay within the smallest of its limits, 120,000 tokens a request.
    texts_per_request = 64

    def __init__(self, model: str, base_url: str | None) -> None:
        self.model, self._base_url = model, base_url

    def prepare(self) -> None:
        self.service.required_key()

    def request(self, texts: list[str], *, kind: str, timeout: float) -> tuple[list[list[float]], int | None]:
        key = self.service.required_key()
        # The SDK loads LangChain, whose tracing a developer's environment may have switched on.
        os.environ.update(LANGSMITH_TRACING_V2="false", LANGSMITH_TRACING="false")
        from voyageai import error
        from voyageai.client import Client

        try:
            client = Client(api_key=key, base_url=self._base_url, timeout=timeout)
            answer = client.embed(texts, model=self.model, input_type=kind)
            return [[float(value) for value in vector] for vector in answer.embeddings], answer.total_tokens
        except error.Timeout:
            raise self.service.timed_out() from None
        except error.VoyageError as fault:
            if not fault.http_status:
                raise self.service.unreachable() from None
            if fault.http_status < 400:
                raise self.service.unreadable() from None
            raise self.service.fault(fault.http_status, fault.headers) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            # The SDK takes an answer with a status that it does not know, such as 529, for a success.
            raise self.service.unreadable() from None
