"""Gives graftc a file past each limit, and fails unless it answers under a cap on memory and time."""

import argparse
import os
import resource
import subprocess
import sys
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from files import CASES, MIB, Case


def is_answered(case: Case, options: argparse.Namespace, folder: Path) -> bool:
    model = folder / f"model{case.ending}"
    # In a process of its own, since a child's peak memory starts at its parent's.
    writer = Process(target=case.write, args=(model,))
    writer.start()
    writer.join()

    command = [options.graftc, "compile", "--quiet", model, "-o", folder / "out.graft"]
    command += ["--verify"] if case.ending == ".pt2" else []  # It reads the sample inputs too.
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        resource.prlimit(child.pid, resource.RLIMIT_AS, (options.memory * MIB,) * 2)
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (options.seconds,) * 2)
        said = child.stderr.read() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    right = (
        (child.returncode == 1 and case.refusal in said) if case.refusal else not child.returncode
    )
    print(
        f"{case.ending:7}{case.name:15}{model.stat().st_size / MIB:7.1f} MiB on disk"
        f"{usage.ru_utime + usage.ru_stime:6.2f} s{usage.ru_maxrss / 1024:6.0f} MiB"
        + ("" if right else f"  FAILED with status {child.returncode}: {said[-300:]}"),
        flush=True,
    )
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graftc", required=True, type=Path)
    parser.add_argument("--memory", type=int, default=1024, help="MiB of address space")
    parser.add_argument("--seconds", type=int, default=5, help="of CPU time")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="graft-bench-") as folder:
        verdicts = [is_answered(case, options, Path(folder)) for case in CASES]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
