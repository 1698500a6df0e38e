"""The extractor and the judge that instance.yaml chooses. Each is made once a process, on first use."""

from functools import cache

from detector.extractors.base import Extractor
from detector.judges.base import Judge
from foundation import config
from foundation.config.schema import LanguageModelChoice


def extractor() -> Extractor:
    return _extractor_for(config.current().extractor)


def judge() -> Judge:
    return _judge_for(config.current().judge)


@cache
def _extractor_for(choice: LanguageModelChoice) -> Extractor:
    from detector.extractors.local import LocalExtractor

    return LocalExtractor(choice.model) if choice.model else LocalExtractor()


@cache
def _judge_for(choice: LanguageModelChoice) -> Judge:
    from detector.judges.local import LocalJudge

    return LocalJudge(choice.model) if choice.model else LocalJudge()
