"""`fit` beside ergm and ergmx, on ergm's own networks. It needs R with that package.

cargo build --release
python benches/fits.py [peers] [check] [threads] [targets]
"""

import statistics
import time
from pathlib import Path

import ergmx
import igraph
import pandas

from ergm import exported, run_r
from timing import flipmix, run_chosen

SCHOOL = 'nodematch("Grade") + nodematch("Race") + nodematch("Sex")'
MODELS = {
    "flomarriage": 'edges + triangle + nodecov("wealth")',
    "samplike": 'edges + mutual + nodematch("group") + gwesp(0.5, fixed=TRUE)',
    "kapferer": "edges + gwesp(0.25, fixed=TRUE) + gwdsp(0.25, fixed=TRUE)",
    "faux.mesa.high": 'edges + nodematch("Grade") + gwesp(0.25, fixed=TRUE)',
    "faux.magnolia.high": f"edges + {SCHOOL} + gwesp(0.25, fixed=TRUE)",
    "faux.desert.high": 'edges + mutual + nodematch("grade") + gwesp(0.1, fixed=TRUE)',
}
DIRECTED = ("samplike", "faux.desert.high")
SEEDS = (1, 2, 3)


def command(name: str, folder: Path) -> str:
    direction = "--directed" if name in DIRECTED else ""
    return f"fit {exported(name, folder)} {direction} --formula '{MODELS[name]}' --backend cpu"


def by_ergm(name: str, seed: int) -> list[float]:
    """Its CPU seconds, then its estimates, and then their standard errors."""
    fit = f"fit <- ergm({name} ~ {MODELS[name]}, eval.loglik = FALSE, control = control.ergm(seed = {seed}))"
    timed = f"data(florentine, sampson, {name}); seconds <- sum(system.time({fit})[1:2])"
    return [float(word) for word in run_r(f"{timed}; cat(seconds, coef(fit), sqrt(diag(vcov(fit))))").split()]


def by_ergmx(name: str, folder: Path, seed: int) -> float:
    edges, vertices = (pandas.read_csv(folder / f"{unit}.csv", index_col=0) for unit in ("edges", "vertices"))
    graph = igraph.Graph.DataFrame(edges, name in DIRECTED, vertices, use_vids=False)
    began = time.process_time()
    ergmx.ergm(graph, MODELS[name], seed=seed, eval_loglik=False, n_chains=1)
    return time.process_time() - began


def peers(folder: Path) -> None:
    """The three take turns, each with its own defaults. Times are medians, and gaps are the worst of any seed."""
    for name in MODELS:
        fit = command(name, folder)
        turns = [
            (flipmix(f"{fit} --no-check --threads 1 --seed {seed}"), by_ergm(name, seed), by_ergmx(name, folder, seed))
            for seed in SEEDS
        ]
        seconds, *theirs = (statistics.median(values) for values in zip(*(turn[1] for turn in turns), strict=True))
        gaps = [
            (abs(ours["estimate"] - estimate) / se, abs(ours["se"] / se - 1), ours["mc_se"] / ours["se"])
            for timing, *_ in turns
            for ours, estimate, se in zip(
                timing.answer["coefficients"], theirs, theirs[len(theirs) // 2 :], strict=False
            )
        ]
        gap, se_gap, noise = map(max, zip(*gaps, strict=True))
        ours = statistics.median(turn[0].cpu_seconds for turn in turns)
        times = f"{ours:.2f} s, ergm {seconds:.1f} s, ergmx {statistics.median(turn[2] for turn in turns):.1f} s"
        print(f"{name}: {times}; {gap:.2f} se apart, se {se_gap:.0%} apart, Monte Carlo {noise:.3f} se", flush=True)


def check(folder: Path) -> None:
    for name in MODELS:
        timing = flipmix(f"{command(name, folder)} --threads 1 --seed 1")
        print(f"{name}: {timing.cpu_seconds:.0f} s, {timing.answer['verdict']}", flush=True)


def threads(folder: Path) -> None:
    for name in list(MODELS)[2:]:
        fit = f"{command(name, folder)} --no-check --seed 1"
        ratios = [flipmix(f"{fit} --threads 1").seconds / flipmix(f"{fit} --threads 2").seconds for _ in range(5)]
        print(f"{name}: two threads are {statistics.median(ratios):.2f} times as fast", flush=True)


def targets(folder: Path) -> None:
    """Fresh draws from the fitted model show how near its means lie."""
    (folder / "people.csv").write_text("name,group\n" + "".join(f"{each},g{each % 4}\n" for each in range(50_000)))
    model = f"--attributes {folder}/people.csv --formula 'edges + nodematch(\"group\") + concurrent'"
    wanted = (17_500, 12_000, 5_000)
    flags = f"{model} --target-stats {','.join(map(str, wanted))} --threads 1 --seed 1 --out {folder}/fit"
    for label, further in (("the estimates", "--no-check"), ("the check", "")):
        timing = flipmix(f"fit {flags} {further}")
        print(f"{label}: {timing.cpu_seconds:.0f} s, {timing.megabytes:.0f} MB, {timing.answer['verdict']}", flush=True)
    noise = max(each["mc_se"] / each["se"] for each in timing.answer["coefficients"])
    for drawn, target in zip(
        flipmix(f"sample --fit {folder}/fit --chains 200").answer["statistics"], wanted, strict=True
    ):
        error = (drawn["se"] ** 2 + (noise * drawn["sd"]) ** 2) ** 0.5
        print(f"{drawn['name']}: {drawn['mean']:.1f} for {target}, with a Monte Carlo error of {error:.1f}")


if __name__ == "__main__":
    run_chosen(peers, check, threads, targets)
