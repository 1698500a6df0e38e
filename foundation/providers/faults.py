"""How a hosted provider fails, in our own words: its messages may repeat the text or the key that was sent."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from foundation.errors import ProviderError

PAUSES = (0.5, 2.0)
LONGEST_PAUSE = 20.0

T = TypeVar("T")


class Unavailable(ProviderError):
    """A passing fault: the same request may succeed later."""

    def __init__(self, message: str, *, may_have_arrived: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.may_have_arrived = may_have_arrived
        self.retry_after = retry_after


class TimedOut(Unavailable):
    """The provider may have done the work, and may bill it."""


class Rejected(ProviderError):
    """The provider will not take this request, but may take a smaller or plainer one."""


class Missing(ProviderError):
    """The provider knows no such model, batch or path."""


class Unanswerable(ProviderError):
    """Every way of asking has been tried, so trying again at once would only cost more."""


@dataclass(frozen=True)
class Service:
    label: str
    key_variable: str

    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def required_key(self) -> str:
        if key := self.key():
            return key
        raise ProviderError(
            f"instance.yaml chooses {self.label}, but {self.key_variable} is not set. "
            "Set it, or choose the provider local."
        )

    def fault(self, status: int, headers: Mapping[str, str] | None = None) -> ProviderError:
        answered = f"{self.label} answered {status}"
        if status in (401, 403):
            return ProviderError(f"{answered}: it does not accept the key. Check {self.key_variable}.")
        if status == 402:
            return ProviderError(f"{answered}: it asks for payment. Check the account's balance.")
        if status == 404:
            return Missing(f"{answered}: not found. Check model and base_url in instance.yaml.")
        if status in (408, 409, 429) or status >= 500:
            is_busy = status in (429, 529)
            return Unavailable(
                f"{answered}: it {'is over its rate limit or overloaded' if is_busy else 'has a fault'}. "
                "Try again later.",
                may_have_arrived=not is_busy,
                retry_after=_seconds((headers or {}).get("retry-after", "")),
            )
        return Rejected(f"{answered}: it rejects the request. Check the model and the account's balance.")

    def timed_out(self) -> TimedOut:
        return TimedOut(
            f"{self.label} did not answer in time. Try again later, or raise hosted.timeout_seconds.",
            may_have_arrived=True,
        )

    def unreachable(self) -> Unavailable:
        return Unavailable(
            f"The connection to {self.label} failed. Check the network, and base_url in instance.yaml.",
            may_have_arrived=True,
        )

    def unreadable(self) -> Unavailable:
        return Unavailable(
            f"{self.label} gave an answer that is not of its protocol. Check base_url in instance.yaml.",
            may_have_arrived=True,
        )


def patiently(call: Callable[[], T]) -> T:
    """Repeats a call after a passing fault. The SDKs' own retries are off: they would escape the spend cap."""
    for pause in PAUSES:
        try:
            return call()
        except Unavailable as fault:
            time.sleep(min(max(pause, fault.retry_after), LONGEST_PAUSE))
    return call()


def _seconds(header: str) -> float:
    return float(header) if header.isdecimal() else 0
