"""Letting in someone whom the identity provider vouches for, with the access that their groups there map to."""

from collections.abc import Collection

from django.db import transaction

from foundation import config
from foundation.accounts import people
from foundation.accounts.models import Role, User
from foundation.config.schema import Oidc
from foundation.errors import Forbidden
from governance.actions.people import apply_access, is_last_admin
from memory import changes
from memory.models import AuditEntry


@transaction.atomic
def admit(*, verified_email: str, provider_groups: Collection[str]) -> User:
    """Roles and groups that instance.yaml does not map stay as an admin set them."""
    oidc = config.current().oidc
    email = people.checked_address(verified_email)
    allowed = [domain.lower().removeprefix("@") for domain in oidc.email_domains]
    if allowed and email.rpartition("@")[2] not in allowed:
        raise Forbidden("Addresses of that e-mail domain may not sign in here.")
    is_new = not User.objects.filter(email=email).exists()
    person = people.add_user(email=email)
    with changes.deciding(AuditEntry.Action.MAP_ACCESS, actor=person) as decision:
        person.refresh_from_db()
        if not person.is_active:
            raise Forbidden("Your account has been deactivated. Ask an admin to reactivate it.")
        role, domains = _role(person, provider_groups, oidc)
        kept = person.groups.exclude(name__in=oidc.groups.values())
        mapped = [
            people.group_named(ours) for theirs, ours in oidc.groups.items() if theirs in provider_groups
        ]
        changed = apply_access(person, role=role, domains=domains, groups=[*kept, *mapped])
        if changed or is_new:
            decision.entry.details = {"person_id": str(person.pk), "is_new": is_new, **changed}
    return person


def _role(person: User, provider_groups: Collection[str], oidc: Oidc) -> tuple[str, list[str]]:
    is_admin = (
        any(name in provider_groups for name in oidc.admin_groups) if oidc.admin_groups else person.is_admin
    )
    if is_admin or is_last_admin(person):
        return Role.ADMIN, []
    domains = person.review_domains
    if oidc.reviewer_groups:
        domains = [domain for name in provider_groups for domain in oidc.reviewer_groups.get(name, [])]
    return Role.REVIEWER if domains else Role.MEMBER, domains
