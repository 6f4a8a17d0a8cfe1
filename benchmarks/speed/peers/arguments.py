"""A peer is started with the command line of `casecast worker`, and a folder for its state."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def arguments() -> Namespace:
    parser = ArgumentParser()
    for option in ("--model", "--name", "--broker", "--redis", "--state"):
        parser.add_argument(option, required=True)
    given = parser.parse_known_args()[0]
    given.group = f"{given.name}.{Path(given.state).name}"
    return given
