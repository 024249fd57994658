"""The options that the judge and its sweeps share."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from graftc import DRIVERS, VALIDATION_LAYER, Graftc, validation_layer_installed
from memo import Memo
from runtimes import preload_tico
from trial import Judge

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft-judge"


def common_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--graftc", required=True, metavar="PATH")
    add("--profile", help="passed to graftc for .circle and .gvk files")
    add("--driver", choices=DRIVERS, help="what stands in for a GPU; see tests/gpu/README.md")
    add("--cache", type=Path, default=CACHE, metavar="DIR")
    add("--rerun", action="store_true", help="also repeat the runs that have passed before")
    add("--json", type=Path, metavar="FILE", help="also write every verdict here")
    add("--jobs", type=int, default=min(4, os.cpu_count() or 1), metavar="N")
    add("--timeout", type=float, default=300, metavar="SECONDS", help="for each command")
    return parser


def judge_for(
    parser: argparse.ArgumentParser, options: argparse.Namespace, targets: Sequence[str]
) -> Judge:
    """Exits with the usage if the options or this machine do not allow judging the targets."""
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if not (program := shutil.which(options.graftc)):
        parser.error(f"{options.graftc} is not a program")
    if "vulkan" in targets and not validation_layer_installed():
        parser.error(f"the Vulkan loader does not find {VALIDATION_LAYER}")
    if "full" in targets:
        preload_tico()
    graftc = Graftc(Path(program).absolute(), options.timeout, options.profile, options.driver)
    # Its first use unpacks the driver.
    if options.driver and subprocess.run([*graftc.command, "devices"], check=False).returncode:
        parser.error(f"the driver {options.driver} does not start")
    return Judge(graftc, Memo(None if options.rerun else options.cache / "passed"))
