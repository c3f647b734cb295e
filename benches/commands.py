"""Times whole commands: how they scale, and what memory they need. For Linux.

    cargo build --release
    python benches/commands.py [scaling] [exact] [saving] [merging] [samples] [torus] [mesa] [magnolia]

With no names it runs them all, in about half an hour on two cores. The last two need R with ergm.
"""

import contextlib
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ergm import school_flags
from timing import PROGRAM, flipmix, run_chosen

CPU = "--backend cpu --seed 1"


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def compare(label: str, base: str, other: str, rounds: int = 7) -> None:
    """Runs two commands in turns, and prints the median ratio of their times."""
    pairs = [(flipmix(base), flipmix(other)) for _ in range(rounds)]
    ratios = [second.seconds / first.seconds for first, second in pairs]
    memory = " and ".join(f"{timing.megabytes:.0f}" for timing in pairs[0])
    print(f"{label}: {spread(ratios)}; {memory} MB")


def report(label: str, arguments: str) -> None:
    timing = flipmix(arguments)
    print(f"{label}: {timing.seconds:.1f} s, {timing.megabytes:.0f} MB")


def threads(job: str, rounds: int = 9) -> None:
    """Two cores may share their hardware, so two separate processes show what the machine allows."""
    gains, limits = [], []
    for _ in range(rounds):
        one, two = (flipmix(f"{job} --threads {count}").seconds for count in (1, 2))
        with ThreadPoolExecutor(2) as pool:
            apart = list(pool.map(flipmix, [f"{job} --threads 1"] * 2))
        gains.append(one / two)
        limits.append(sum(one / timing.seconds for timing in apart))
    print(f"speed of two threads over one: {spread(gains)}; of two separate processes: {spread(limits)}")


def scaling(_folder: Path) -> None:
    run = f"run {CPU} --n 1024 --points 50"
    threads(f"{run} --steps 1e5 --chains 32768")
    job = f"{run} --steps 1e4 --chains 65536"
    compare("time of 10x the chains", job, f"{run} --steps 1e4 --chains 655360")
    compare("time of 10x the steps", job, f"{run} --steps 1e5 --chains 65536")
    long = f"run {CPU} --steps 1e7 --points 10 --chains 192 --threads 1"
    compare("speed at n = 2^20 over 2^10", f"{long} --n 2^20", f"{long} --n 2^10")
    usual = f"run {CPU} --n 1024 --steps 1e4 --threads 1"
    compare("speed of levels over constant theta", f"{usual} --curie-weiss 0.5", f"{usual} --theta 0.5")
    report("2^20 chains at n = 1024", f"run {CPU} --n 1024 --chains 2^20")


def exact(_folder: Path) -> None:
    for flags in ("--n 1e5", "--n 2000 --start 1000", "--n 256 --start worst"):
        report(f"exact {flags}", f"exact {flags}")


def saving(folder: Path) -> None:
    """Timing with and without --out would drown in noise. The share of the run in which the
    one computing thread rests bounds what saving costs it. A shard draws no figures."""
    for label, job in (
        ("small", "--n 4096 --chains 2.5e6"),
        ("large", "--n 65536 --start 30000 --chains 2e5 --steps 3e6"),
    ):
        out, busiest, began = folder / label, 0.0, time.perf_counter()
        command = [PROGRAM, *f"run {CPU} {job} --threads 1 --shard 0/2".split(), "--out", str(out)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
            while child.poll() is None:
                for thread in Path(f"/proc/{child.pid}/task").glob("*/schedstat"):
                    with contextlib.suppress(OSError):
                        running, waiting = map(int, thread.read_text().split()[:2])
                        busiest = max(busiest, (running + waiting) / 1e9)
                time.sleep(0.02)
        seconds, size = time.perf_counter() - began, (out / "result.json").stat().st_size / 1e6
        print(f"saving a {label} result of {size:.1f} MB: at most {1 - busiest / seconds:.1%} of {seconds:.0f} s")


def merging(folder: Path) -> None:
    for count in (10, 100, 1000):
        shards = [f"{folder}/{count}-{index}" for index in range(count)]
        for index, shard in enumerate(shards):
            flipmix(f"run {CPU} --n 256 --chains 1e6 --shard {index}/{count} --out {shard}")
        report(f"merging {count} shards", f"merge {' '.join(shards)}")


def report_work(label: str, arguments: str) -> None:
    timing = flipmix(f"{arguments} {CPU}")
    found = {key: timing.answer[key] for key in ("verdict", "burnin", "steps") if key in timing.answer}
    print(f"{label}: {timing.cpu_seconds:.1f} CPU seconds, {timing.megabytes:.0f} MB; {found}")


def samples(folder: Path) -> None:
    florentine = Path(__file__).parents[1] / "examples/florentine"
    files = f"--graph {florentine}/edges.csv --attributes {florentine}/vertices.csv"
    model = "--formula edges+triangle+nodecov(wealth) --coef -2.562,-0.0706,0.01057"
    report_work("10 samples of the Florentine model", f"sample {files} {model} --chains 10")
    pupils = "".join(f"{index},{7 + index % 6}\n" for index in range(1200))
    (folder / "school.csv").write_text(f"name,grade\n{pupils}")
    model = f"--attributes {folder}/school.csv --formula edges+nodematch(grade) --coef -7,2"
    report_work("100 samples of independent dyads on 1,200 vertices", f"sample {model} --chains 100")


def school(name: str, folder: Path) -> None:
    flags = school_flags(name, folder)
    report_work(f"burn-in of {name}", f"burnin {flags} --kernel triadic")
    report_work(f"100 draws of {name}, with their search", f"sample {flags} --chains 100")


def mesa(folder: Path) -> None:
    school("faux.mesa.high", folder)


def magnolia(folder: Path) -> None:
    school("faux.magnolia.high", folder)


def torus(_folder: Path) -> None:
    report_work("default run on the 32x32 torus", "run --ising 0.3 --lattice 32x32")


if __name__ == "__main__":
    run_chosen(scaling, exact, saving, merging, samples, torus, mesa, magnolia)
