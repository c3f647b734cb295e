"""Runs a request at each stated limit under a cap of 4 GB, and times Ctrl-C in each phase of a command.

    cargo build --release
    python benches/limits.py [memory] [interrupts]

`memory` needs 10 GB of free disk. It gives the peak of resident memory without --out and with it.
"""

import os
import resource
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

from timing import PROGRAM, run_chosen

CAP = 4_000_000_000
LARGE_SAMPLE = "sample --hardcore 0.5 --lattice 1048576 --steps 1 --chains 2000 --graphs 2000"
LARGE_SEARCH = "burnin --ising 0.05 --lattice 3x3 --chains 399457"
MANY_DRAWS = "sample --ising 0.1 --lattice 3x3 --steps 1 --chains 2^26"
AT_LIMITS = {
    "2^24 bits": "sample --n 2^24 --p 0.5 --steps 1 --chains 16 --graphs 16",
    "2^22 levels": "run --n 2^22 --curie-weiss 0.5 --steps 1e4 --chains 64",
    "2^24 sites of a lattice": "sample --ising 0.1 --lattice 256x256x256 --boundary plus --chains 4 --graphs 4",
    "2^23 pairs of spins": "sample --ising 0.05 --regular 16 --n 2^20 --steps 1 --chains 4 --graphs 4",
    "2,048 vertices": "sample --vertices 2048 --directed --p 0.5 --start complete --steps 1 --chains 4",
    "20 exact sites": "exact --ising 0.2 --lattice 4x5 --stationary --steps 10",
    "100,000 times": "run --n 64 --steps 1e5 --points 1e5 --chains 64",
    "2^27 cells": "run --n 2^17 --start 65536 --steps 1e5 --points 1e5 --chains 1340",
    "2^22 traced values": "run --ising 0.2 --lattice 4x4 --observe ones --points 99 --chains 41900 --traces 41900",
    "2^27 values of a sample": MANY_DRAWS,
    "2^27 values of a search": LARGE_SEARCH,
    "256 MiB of spins": LARGE_SAMPLE,
    "256 MiB of graphs": "sample --vertices 2048 --p 0.001 --steps 1e4 --chains 500 --graphs 500",
    "1,000 curves": f"sweep --n {','.join(map(str, range(8, 1008)))} --chains 256",
}
PHASES = {
    "building a graph": ("run --ising 0.05 --regular 16 --n 2^20", "building the model"),
    "a pilot": ("run --ising 0.4 --lattice 512x512", "coupled pairs"),
    "a search": (LARGE_SEARCH, "chains of"),
    "the draws": (MANY_DRAWS, "the samples"),
    "writing states": (LARGE_SAMPLE, "states.csv"),
    "an exact curve": ("exact --n 700 --start worst", "the answer"),
}


def command(arguments: str) -> list[str]:
    on_cpu = [] if arguments.startswith("exact") else ["--backend", "cpu", "--seed", "1"]
    return [PROGRAM, *shlex.split(arguments), *on_cpu]


def peak_megabytes(arguments: str) -> float:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))

    child = subprocess.Popen(command(arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=cap)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss * 1024 / 1e6 if child.returncode == 0 else float("nan")


def memory(folder: Path) -> None:
    for name, job in AT_LIMITS.items():
        if os.environ.get("ONLY", "") not in name:
            continue
        # Without a folder, no state would be kept.
        plain = peak_megabytes(job.split(" --graphs")[0])
        began = time.perf_counter()
        saved = peak_megabytes(f"{job} --out {folder}/out")
        seconds = time.perf_counter() - began
        written = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
        print(f"{name:24} {plain:5.0f} MB; {saved:5.0f} MB and {seconds:.0f} s to write {written:.0f} MB", flush=True)
        shutil.rmtree(folder / "out", ignore_errors=True)


def interrupts(folder: Path) -> None:
    """The signal follows the first line of progress that names the phase."""
    for place, (name, (job, sign)) in enumerate(PHASES.items()):
        with subprocess.Popen(
            command(f"{job} --out {folder}/{place}"), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as child:
            assert child.stderr is not None
            if not any(sign in line for line in child.stderr):
                print(f"{name:18} ended too soon to show")
                continue
            child.send_signal(signal.SIGINT)
            began = time.perf_counter()
            said = [time.perf_counter() - began for line in child.stderr if line.startswith("Saving")]
        notice = "".join(f", and said that it is saving after {seconds:.1f} s" for seconds in said)
        print(f"{name:18} ended after {time.perf_counter() - began:.1f} s{notice}", flush=True)


if __name__ == "__main__":
    run_chosen(memory, interrupts)
