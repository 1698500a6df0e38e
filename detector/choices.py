"""The extractor and the judge that instance.yaml chooses. Each is made once a process, on first use."""

from functools import cache

from detector.extractors.base import Extractor
from detector.judges.base import Judge
from foundation import config
from foundation.config.schema import LanguageModelChoice
from foundation.providers.language_models import hosted_model

_SHIPPED = LanguageModelChoice(provider="local", model=None, base_url=None)


def extractor() -> Extractor:
    return _extractor_for(config.current().extractor)


def judge() -> Judge:
    return _judge_for(config.current().judge)


def local_judge() -> Judge:
    """The judge of restricted items, whichever is chosen for the rest."""
    choice = config.current().judge
    return _judge_for(choice if choice.provider == "local" else _SHIPPED)


@cache
def _extractor_for(choice: LanguageModelChoice) -> Extractor:
    if choice.provider != "local":
        from detector.extractors.hosted import HostedExtractor

        return HostedExtractor(hosted_model(choice))

    from detector.extractors.local import LocalExtractor

    return LocalExtractor(choice.model) if choice.model else LocalExtractor()


@cache
def _judge_for(choice: LanguageModelChoice) -> Judge:
    if choice.provider != "local":
        from detector.judges.hosted import HostedJudge

        return HostedJudge(hosted_model(choice))

    from detector.judges.local import LocalJudge

    return LocalJudge(choice.model) if choice.model else LocalJudge()
