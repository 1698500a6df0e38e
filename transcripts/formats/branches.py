"""Finds the visible thread of a conversation in which editing a prompt started a new branch."""

from collections.abc import Mapping


def visible_thread(parents: Mapping[str, str], leaf: str, times: Mapping[str, float]) -> list[str]:
    """The IDs from the root down to `leaf` or, if that is unknown, down to the newest leaf."""
    if leaf not in parents:
        inner = set(parents.values())
        leaves = [node for node in parents if node not in inner] or list(parents)
        # Among equal or missing times, the one listed last wins.
        leaf = max(reversed(leaves), key=lambda node: times.get(node, 0), default="")
    thread: dict[str, None] = {}
    while leaf in parents and leaf not in thread:
        thread[leaf] = None
        leaf = parents[leaf]
    return list(reversed(thread))
