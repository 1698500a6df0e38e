from typing import TYPE_CHECKING

import click

from corpmem import instance
from foundation.errors import CorpmemError

if TYPE_CHECKING:
    from foundation.accounts.models import User


@click.group()
def user() -> None:
    """Add people, and let them in."""


@user.command()
@click.argument("email")
@click.option("--admin", is_flag=True, help="May review items and manage the instance.")
@click.option("--reviews", multiple=True, metavar="DOMAIN", help="A domain to review; may be repeated.")
@click.option("--group", "groups", multiple=True, metavar="NAME", help="A group to join; may be repeated.")
@click.option("--read-only", is_flag=True, help="The new token can read, and change nothing.")
def add(email: str, admin: bool, reviews: tuple[str, ...], groups: tuple[str, ...], read_only: bool) -> None:
    """Make or update a person. The last line printed is a new API token."""
    with instance.opened():
        from foundation.accounts import credentials, people
        from foundation.accounts.models import Scope, User

        if User.objects.filter(email=people.checked_address(email), is_active=False).exists():
            raise CorpmemError(f"{email} is deactivated. An admin can reactivate them at /admin/people.")
        person = people.add_user(email=email, admin=admin, groups=groups, reviews=reviews)
        role = "an admin" if person.is_admin else f"a {person.role}"
        if person.is_reviewer and not person.is_admin:
            role += f" of {', '.join(person.review_domains)}"
        memberships = f", in {', '.join(sorted(person.group_names))}" if person.group_names else ""
        click.echo(f"{person.email} is {role}{memberships}.")
        if read_only:
            # No link: whoever is handed this output could open a session with it, and change things.
            click.echo("Read-only API token (shown only now):")
        else:
            click.echo(f"Sign in once with {sign_in_link(person)}")
            click.echo("API token (shown only now):")
        scope = Scope.READ_ONLY if read_only else Scope.FULL
        click.echo(credentials.issue_token(person, label="Command line", scope=scope))


@user.command()
@click.argument("email")
def link(email: str) -> None:
    """Print a one-time sign-in link for a person."""
    with instance.opened():
        from foundation.accounts import people

        click.echo(sign_in_link(people.find_user(email)))


def sign_in_link(person: "User", site_url: str = "") -> str:
    from foundation.accounts import credentials

    return f"{site_url or instance.site_url()}/sign-in?code={credentials.issue_sign_in_code(person)}"
