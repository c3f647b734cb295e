"""Times whole commands: how they scale, and what memory they need. For Linux.

    cargo build --release
    python benches/commands.py [scaling] [exact] [saving] [merging] [burnin]

With no names it runs them all, in about eight minutes on two cores.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from timing import flipmix

CPU = "--backend cpu --seed 1"


def compare(label: str, base: str, other: str, rounds: int = 7) -> None:
    """Runs two commands in turns, and prints the median ratio of their times."""
    pairs = [(flipmix(base), flipmix(other)) for _ in range(rounds)]
    ratios = [second.seconds / first.seconds for first, second in pairs]
    memory = " and ".join(f"{timing.megabytes:.0f}" for timing in pairs[0])
    print(f"{label}: {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}); {memory} MB")


def report(label: str, arguments: str) -> None:
    timing = flipmix(arguments)
    print(f"{label}: {timing.seconds:.1f} s, {timing.megabytes:.0f} MB")


def scaling(_folder: Path) -> None:
    run = f"run {CPU} --n 1024 --points 50"
    job = f"{run} --steps 1e5 --chains 32768"
    compare("speed of two threads over one", f"{job} --threads 2", f"{job} --threads 1")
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
    run = f"run {CPU} --n 65536 --start 30000 --chains 32768"
    ratios = []
    for index in range(3):
        plain, saved = flipmix(run), flipmix(f"{run} --out {folder}/{index}")
        ratios.append(saved.seconds / plain.seconds)
    size = (folder / "0/result.json").stat().st_size / 1e6
    listed = ", ".join(f"{ratio:.3f}" for ratio in ratios)
    print(f"time with --out over without, for {plain.seconds:.0f} s and {size:.0f} MB stored: {listed}")


def merging(folder: Path) -> None:
    for count in (10, 100, 1000):
        shards = [f"{folder}/{count}-{index}" for index in range(count)]
        for index, shard in enumerate(shards):
            flipmix(f"run {CPU} --n 256 --chains 1e6 --shard {index}/{count} --out {shard}")
        report(f"merging {count} shards", f"merge {' '.join(shards)}")


def burnin(folder: Path) -> None:
    pupils = "".join(f"{index},{7 + index % 6}\n" for index in range(200))
    (folder / "school.csv").write_text(f"name,grade\n{pupils}")
    formula = "'edges + nodematch(\"grade\") + gwesp(0.25, fixed=TRUE)' --coef -6.3,2,1.4"
    timing = flipmix(f"burnin {CPU} --attributes {folder}/school.csv --formula {formula} --kernel tnt")
    answer = f"{timing.answer['verdict']} at {timing.answer['burnin']} steps"
    edges = timing.answer["statistics"][0]["curve"][-1]["mean"]
    print(f"burn-in on 200 vertices and {edges:.0f} edges: {answer}; {timing.seconds:.0f} s, {timing.megabytes:.0f} MB")


def main() -> None:
    benchmarks = {benchmark.__name__: benchmark for benchmark in (scaling, exact, saving, merging, burnin)}
    for name in sys.argv[1:] or benchmarks:
        with tempfile.TemporaryDirectory() as folder:
            benchmarks[name](Path(folder))


if __name__ == "__main__":
    main()
