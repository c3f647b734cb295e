"""Runs flipmix as a user would, and measures it. The benchmark scripts share this."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("FLIPMIX", str(Path(__file__).parents[1] / "target/release/flipmix"))


@dataclass(frozen=True)
class Timing:
    """One whole process."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    answer: dict[str, Any]


def flipmix(arguments: str, program: str = PROGRAM, may_refuse: bool = False) -> Timing:
    """Runs one command with --json. If it may refuse its input and does, the answer is empty."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        child = subprocess.Popen([program, *shlex.split(arguments), "--json"], stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        is_refused = may_refuse and child.returncode == 2
        if child.returncode != 0 and not is_refused:
            raise RuntimeError(f"flipmix {arguments}: {errors.read().decode()}")
        answer = {} if is_refused else json.load(output)
        # Linux counts the peak of resident memory in kibibytes.
        return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, answer)


def run_chosen(*benchmarks: Callable[[Path], None]) -> None:
    """Runs the benchmarks that the command line names, or else all. Each gets an empty folder."""
    by_name = {benchmark.__name__: benchmark for benchmark in benchmarks}
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as folder:
            by_name[name](Path(folder))
