"""One job a recipient, and at most one digest a day for each, however often the jobs run."""

from django.db.models import QuerySet
from django.utils import timezone

from foundation import config
from foundation.accounts.models import Role, User
from foundation.jobs import queue
from foundation.jobs.models import Lane
from foundation.providers.faults import Unanswerable
from governance.digest import channels
from governance.digest.summary import summary_for


def queue_digests() -> int:
    if not config.current().digest.channel:
        return 0
    owed = [{"user_id": str(pk)} for pk in _not_yet_told().values_list("pk", flat=True)]
    queue.enqueue_many("send_digest", owed, lane=Lane.BACKFILL)
    return len(owed)


def send_digest(user_id: str) -> bool:
    """Says whether one was sent."""
    digest = config.current().digest
    recipient = _not_yet_told().filter(pk=user_id).first()
    if recipient is None or not digest.channel:
        return False
    summary = summary_for(recipient)
    # The day is claimed before sending: of two jobs only one gets it, and a crash cannot send twice.
    if not summary.total or not _not_yet_told().filter(pk=user_id).update(digest_sent_on=summary.day):
        return False
    try:
        if digest.channel == "email":
            channels.send_email(summary, digest.smtp)
        else:
            channels.post_to_webhook(summary, digest.webhook_url or "")
    except channels.Unconfirmed as error:
        # Fails the job at once: a retry would find the day claimed, and pass for a success.
        raise Unanswerable(f"{error} It may have arrived, so it is not sent again today.") from None
    except Exception:
        User.objects.filter(pk=user_id).update(digest_sent_on=recipient.digest_sent_on)
        raise
    return True


def _not_yet_told() -> QuerySet[User]:
    deciders = User.objects.filter(is_active=True).exclude(role=Role.MEMBER)
    return deciders.exclude(digest_sent_on__gte=timezone.localdate())
