"""Trains the shipped weights: `uv run --with-requirements training/requirements.txt python -m training`."""

import logging

import click


@click.group()
def main() -> None:
    """Train the weights of a local model."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")


@main.command()
def judge() -> None:
    """Train the pair judge on training/data/pairs."""
    from detector.judges.local.judge import WEIGHTS
    from training.judge.train import train

    train(WEIGHTS)


if __name__ == "__main__":
    main()
