"""The console scripts."""

import argparse
import os
import signal
import sys
from typing import NoReturn

from ._files import EXECUTABLE


def graftc() -> NoReturn:
    """The command. Given an input but no subcommand, it stands in for TICO's."""
    words = {word.partition("=")[0] for word in sys.argv[1:]}
    if words & {"-i", "--input"} and not words & {"compile", "opt", "run", "inspect"}:
        pt2_to_circle()
    _become_command(sys.argv[1:])


def pt2_to_circle() -> NoReturn:
    """Takes the arguments of TICO's pt2-to-circle."""
    parser = argparse.ArgumentParser(
        description="Compiles a .pt2 to Circle.",
        epilog="Any other option goes to 'graftc compile'.",
        allow_abbrev=False,
    )
    parser.add_argument("-i", "--input", required=True, help="the .pt2 to read")
    parser.add_argument("-o", "--output", required=True, help="the .circle to write")
    parser.add_argument("-v", "--verbose", action="store_true", help="count and time the passes")
    parser.add_argument("-c", "--config", help="TICO's settings, which have no effect")
    given, others = parser.parse_known_args()
    if given.config:
        print(f"warning: {given.config} switches TICO's passes, and has no effect", file=sys.stderr)
    stats = ["--stats"] if given.verbose else []
    _become_command(["compile", given.input, "-o", given.output, *stats, *others])


def _become_command(words: list[str]) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited.
    os.execv(EXECUTABLE, ["graftc", *words])
