"""Which embedder a choice in instance.yaml means."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, Protocol

from foundation.config.schema import EmbedderChoice


class Embedder(Protocol):
    def prepare(self) -> None:
        """Fetch whatever it needs before its first use."""

    def embed(
        self, texts: Sequence[str], *, kind: Literal["document", "query"] = "document"
    ) -> list[list[float]]: ...


@cache
def embedder_for(choice: EmbedderChoice) -> Embedder:
    if choice.provider == "local":
        from foundation.providers.local.embedder import DEFAULT_MODEL, LocalEmbedder

        return LocalEmbedder(choice.model or DEFAULT_MODEL)

    from foundation.providers import openai_api, voyage_api
    from foundation.providers.hosted_embedder import HostedEmbedder

    if choice.provider == "voyage":
        return HostedEmbedder(
            voyage_api.VoyageEmbeddings(choice.model or voyage_api.DEFAULT_MODEL, choice.base_url)
        )
    return HostedEmbedder(openai_api.OpenAICompatibleEmbeddings(choice.model or "", choice.base_url or ""))
