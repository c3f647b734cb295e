"""What a call from Python or R costs beyond the work itself.

    cargo build --release
    pip install . networkx
    R CMD INSTALL r
    python benches/bindings.py

Each job is so short that the overhead is nearly all of its time.
"""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import networkx

import flipmix
import timing
from ergm import run_r


def milliseconds(call: Callable[[], object], rounds: int = 21) -> float:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def main() -> None:
    graph = networkx.florentine_families_graph()
    run = milliseconds(lambda: flipmix.run(n=8, chains=1, seed=1).digest)
    draw = milliseconds(lambda: flipmix.sample(graph=graph, p=0.2, steps=1, chains=1).digest)
    print(f"Python, whole calls: run {run:.1f} ms; sample with a networkx graph {draw:.1f} ms")

    began = time.process_time()
    for _ in range(50):
        flipmix.run(ising=0.2, lattice=16, chains=256)
    print(f"Python, 50 small runs of spins: {time.process_time() - began:.1f} CPU s")

    folder = Path(__file__).parents[1] / "examples/florentine"
    files = f"--graph {folder}/edges.csv --attributes {folder}/vertices.csv"
    model = "--formula edges+triangle+nodecov(wealth) --coef -2.562,-0.0706,0.01057 --kernel triadic"
    command = milliseconds(lambda: timing.flipmix(f"burnin {files} {model} --seed 1"), 3)
    os.environ["FLIPMIX"] = timing.PROGRAM
    call = "flipmix::burnin(flomarriage ~ edges + triangle + nodecov('wealth'), c(-2.562, -0.0706, 0.01057), seed = 1)"
    seconds = run_r(f"data(florentine); cat(median(replicate(3, system.time({call})[3])))")
    print(f"R: burnin {1000 * float(seconds):.0f} ms, where the command takes {command:.0f} ms")


if __name__ == "__main__":
    main()
