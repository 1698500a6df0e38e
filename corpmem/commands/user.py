from typing import TYPE_CHECKING

import click

from corpmem import instance

if TYPE_CHECKING:
    from foundation.accounts.models import User


@click.group()
def user() -> None:
    """Add people, and let them in."""


@user.command()
@click.argument("email")
@click.option("--admin", is_flag=True, help="May review items and manage the instance.")
@click.option("--group", "groups", multiple=True, metavar="NAME", help="A group to join; may be repeated.")
def add(email: str, admin: bool, groups: tuple[str, ...]) -> None:
    """Make or update a person. The last line printed is a new API token."""
    with instance.opened():
        from foundation.accounts import credentials, people

        person = people.add_user(email=email, admin=admin, groups=groups)
        memberships = f", in {', '.join(sorted(person.group_names))}" if person.group_names else ""
        click.echo(f"{person.email} is {'an' if person.is_admin else 'a'} {person.role}{memberships}.")
        click.echo(f"Sign in once with {sign_in_link(person)}")
        click.echo("API token (shown only now):")
        click.echo(credentials.issue_token(person))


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
