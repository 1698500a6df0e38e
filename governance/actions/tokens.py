"""Making and revoking API tokens. An audit entry holds neither the token nor its label."""

from uuid import UUID

from foundation.accounts import credentials
from foundation.accounts.models import ApiToken, Scope, User
from foundation.errors import Forbidden, InvalidInput
from memory import changes, lookup
from memory.models import AuditEntry

MAX_LABEL_LENGTH = 100


def issue(*, actor: User, label: str, scope: str) -> str:
    """One makes tokens only for oneself. Returns the secret, which is stored nowhere."""
    label = label.strip()
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise InvalidInput("label", f"A label has 1 to {MAX_LABEL_LENGTH} characters.")
    if scope not in Scope.values:
        raise InvalidInput("scope", f"The scope must be one of: {', '.join(Scope.values)}.")
    with changes.deciding(AuditEntry.Action.ISSUE_TOKEN, actor=actor) as decision:
        # A token made just as its person was deactivated would come to life with their reactivation.
        if not User.objects.filter(pk=actor.pk, is_active=True).exists():
            raise Forbidden("Your account has been deactivated.")
        decision.entry.details = {"person_id": str(actor.pk), "scope": scope}
        return credentials.issue_token(actor, label=label, scope=scope)


def revoke(*, actor: User, token_id: str | UUID) -> None:
    """One's own token, or for an admin anyone's."""
    with changes.deciding(AuditEntry.Action.REVOKE_TOKEN, actor=actor) as decision:
        token = lookup.by_id(ApiToken.objects.all() if actor.is_admin else actor.tokens.all(), token_id)
        decision.entry.details = {"person_id": str(token.user_id), "scope": token.scope}
        token.delete()
