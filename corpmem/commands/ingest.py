import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import click

from corpmem import instance
from corpmem.console import counted, note
from foundation.errors import CorpmemError


@click.command()
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)
)
@click.option("--user", "email", required=True, metavar="EMAIL", help="Whose words these are.")
@click.option("--since", type=click.DateTime(), metavar="DATE", help="Leave out what was said earlier (UTC).")
@click.option("--wait", is_flag=True, help="Return when extraction and pair judging are done.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def ingest(paths: tuple[Path, ...], email: str, since: datetime | None, wait: bool, as_json: bool) -> None:
    """Read transcripts, from files or folders. Turns that were read before are skipped."""
    with instance.opened():
        from corpmem import ingesting, waiting
        from foundation.accounts import people

        person, started = people.find_user(email), datetime.now(UTC)
        reports = ingesting.read_paths(
            paths, user=person, since=since and since.replace(tzinfo=UTC), hurry=wait
        )
        found, unfinished = None, ""
        if wait:
            try:
                waiting.wait_for_jobs(since=started)
            except CorpmemError as error:
                unfinished = str(error)
            found = ingesting.harvest(person, started)

        read = [report for report in reports if not report.error]
        if as_json:
            files = [{name: v for name, v in asdict(r).items() if name != "error" or v} for r in reports]
            totals = {name: sum(getattr(r, name) for r in reports) for name in ("human_turns", "new_turns")}
            click.echo(json.dumps({"files": files, **totals, **(asdict(found) if found else {})}))
        else:
            click.echo(f"Read {counted(len(read), 'file')}: {ingesting.summary(reports, found)}.")
            if not wait and any(report.new_turns for report in reports):
                note("They are extracted in the background, while `corpmem up` or a worker runs.")

    if unfinished:
        raise CorpmemError(unfinished)
    if not reports:
        raise CorpmemError(
            "No transcripts were found there. docs/formats.md lists the formats and where they lie."
        )
    if len(read) < len(reports):
        raise CorpmemError(
            f"{counted(len(reports) - len(read), 'file')} could not be read; the cause is above."
        )
