from datetime import UTC, datetime

import click

from corpmem import instance
from corpmem.console import counted


@click.command()
def sweep() -> None:
    """Run the nightly work now, and wait for it."""
    with instance.opened():
        from corpmem import celery, waiting
        from foundation.jobs.models import Job

        started = datetime.now(UTC)
        celery.nightly()
        waiting.wait_for_jobs(since=started)
        done = list(Job.objects.filter(finished_at__gte=started).values_list("counts", flat=True))

    def total(name: str, noun: str) -> str:
        return counted(sum(counts.get(name, 0) for counts in done), noun)

    click.echo(
        f"Judged {total('judged', 'pair')} and flagged {total('flagged', 'pair')}; "
        f"purged {total('turns_purged', 'turn')}."
    )
