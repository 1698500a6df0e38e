"""Making and finding people."""

from collections.abc import Sequence

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from foundation.accounts.models import Group, Role, User
from foundation.errors import Forbidden, InvalidInput

MAX_EMAIL_LENGTH = 254
MAX_GROUP_LENGTH = 100


@transaction.atomic
def add_user(*, email: str, admin: bool = False, groups: Sequence[str] = ()) -> User:
    """Make a person, or add to what they have. It never takes a role or a group away."""
    user, _ = User.objects.get_or_create(email=_address(email), defaults={"password": make_password(None)})
    if admin:
        user.role = Role.ADMIN
        user.save(update_fields=["role"])
    for name in map(str.strip, groups):
        if not 0 < len(name) <= MAX_GROUP_LENGTH:
            raise InvalidInput("group", f"A group's name has 1 to {MAX_GROUP_LENGTH} characters.")
        user.groups.add(Group.objects.get_or_create(name=name)[0])
    return user


def find_user(email: str) -> User:
    user = User.objects.filter(email=_address(email), is_active=True).first()
    if user is None:
        raise InvalidInput("user", f"There is no person {email}. Add them with `corpmem user add {email}`.")
    return user


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise Forbidden("Only an admin may do this.")


def require_reviewer(user: User) -> None:
    if not user.is_reviewer:
        raise Forbidden("Only an admin or a reviewer may do this.")


def _address(email: str) -> str:
    address = email.strip().lower()
    try:
        validate_email(address)
    except ValidationError:
        raise InvalidInput("email", f"{email!r} is not an e-mail address.") from None
    if len(address) > MAX_EMAIL_LENGTH:
        raise InvalidInput("email", f"An e-mail address has at most {MAX_EMAIL_LENGTH} characters.")
    return address
