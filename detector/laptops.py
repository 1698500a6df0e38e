"""Connected laptops: confirming one in the browser, and noticing when one has gone silent."""

import hashlib
import secrets
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.core import signing
from django.utils import timezone

from detector.models import Laptop, LaptopAnswer
from foundation.accounts.models import ApiToken, User
from foundation.errors import Conflict, Forbidden, InvalidInput
from memory import lookup

REQUEST_LIFETIME = timedelta(minutes=10)
SILENT_AFTER = timedelta(days=7)

_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_EXPIRED = "That request has expired or is incomplete. Run `connect` on the laptop again."


@dataclass(frozen=True)
class ConnectRequest:
    """It travels signed in the link, so that nothing is stored for a caller who has not signed in."""

    digest: str
    machine: str

    @property
    def code(self) -> str:
        """What the person compares between terminal and browser."""
        letters = "".join(_LETTERS[byte % len(_LETTERS)] for byte in bytes.fromhex(self.digest)[:8])
        return f"{letters[:4]}-{letters[4:]}"

    @property
    def signed(self) -> str:
        return signing.dumps(asdict(self), salt="connect link")


def open_request(machine: str) -> tuple[str, ConnectRequest]:
    """The device code, which only the laptop ever holds, and the request that it stands for."""
    device_code = signing.dumps(secrets.token_urlsafe(32), salt="device code")
    return device_code, ConnectRequest(_digest(device_code), machine)


def read_request(signed: str) -> ConnectRequest:
    try:
        return ConnectRequest(**signing.loads(signed, salt="connect link", max_age=REQUEST_LIFETIME))
    except signing.BadSignature:
        raise InvalidInput("request", _EXPIRED) from None


def answer(*, actor: User, request: ConnectRequest, confirmed: bool) -> None:
    LaptopAnswer.objects.filter(answered_at__lt=timezone.now() - REQUEST_LIFETIME).delete()
    fields = {"user": actor, "machine": request.machine, "is_confirmed": confirmed}
    _, is_first = LaptopAnswer.objects.get_or_create(digest=request.digest, defaults=fields)
    if not is_first:
        raise Conflict("That request has been answered already.")


def collect(device_code: str) -> LaptopAnswer | None:
    """The confirmation, once only; None while nobody has answered."""
    try:
        signing.loads(device_code, salt="device code", max_age=REQUEST_LIFETIME)
    except signing.BadSignature:
        raise InvalidInput("device_code", _EXPIRED) from None
    answers = LaptopAnswer.objects.filter(digest=_digest(device_code))
    found = answers.select_related("user").first()
    if found and not found.is_confirmed:
        raise Forbidden("The request was declined in the browser.")
    if found and not answers.filter(is_collected=False).update(is_collected=True):
        raise InvalidInput("device_code", _EXPIRED)
    return found


def note_heard(*, token: ApiToken, machine: str) -> None:
    heard = {"heard_at": timezone.now(), "is_dismissed": False}
    Laptop.objects.update_or_create(token=token, name=machine, defaults=heard)


def dismiss(*, actor: User, laptop_id: str) -> None:
    """Until it has been heard from, and has gone silent again."""
    laptop = lookup.by_id(Laptop.objects.filter(token__user=actor), laptop_id)
    Laptop.objects.filter(pk=laptop.pk).update(is_dismissed=True)


def _digest(device_code: str) -> str:
    return hashlib.sha256(device_code.encode()).hexdigest()[:32]
