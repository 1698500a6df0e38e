"""Which hosted language model a choice in instance.yaml means."""

from foundation.config.schema import LanguageModelChoice
from foundation.providers.anthropic_api import AnthropicModel
from foundation.providers.openai_api import OpenAICompatibleModel
from foundation.providers.prompts import LanguageModel


def hosted_model(choice: LanguageModelChoice) -> LanguageModel:
    if choice.provider == "anthropic":
        return AnthropicModel(choice.model or AnthropicModel.model, choice.base_url or "")
    return OpenAICompatibleModel(choice.model or "", choice.base_url or "")
