"""Trains the shipped weights: `uv run --with-requirements training/requirements.txt python -m training`."""

import logging

import click


@click.group()
def main() -> None:
    """Train the weights of a local model."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")


if __name__ == "__main__":
    main()
