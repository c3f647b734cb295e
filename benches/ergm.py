"""statnet's ergm, as a source of real networks and as a peer. It needs R with that package.

cargo build --release
python benches/ergm.py [speed] [gof]
"""

import math
import os
import statistics
import subprocess
from pathlib import Path

from timing import flipmix, run_chosen

# Formulas and coefficients that ergm fits to its two school networks.
SCHOOL_FORMULA = 'edges + gwesp(0.25, fixed=TRUE) + nodematch("Grade")'
SCHOOLS = {"faux.mesa.high": "-6.29,1.47,1.98", "faux.magnolia.high": "-8.7,1.8,2.75"}
DIRECTED = "faux.desert.high"
MODELS = {name: (SCHOOL_FORMULA, coefficients) for name, coefficients in SCHOOLS.items()}
MODELS[DIRECTED] = ('edges + mutual + gwesp(0.25, fixed=TRUE) + nodematch("grade")', "-4.7,1.6,0.85,1.3")


def run_r(code: str) -> str:
    """Runs R with ergm loaded. RSCRIPT may name the program."""
    command = [os.environ.get("RSCRIPT", "Rscript"), "-e", f"suppressMessages(library(ergm)); {code}"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exported(name: str, folder: Path) -> str:
    """Exports a network from ergm, whose licence allows no copy here, and gives the flags that read it."""
    for unit, columns in (("edges", "1:2"), ("vertices", "TRUE")):
        table = f'as.data.frame({name}, unit = "{unit}")[{columns}]'
        run_r(f'data(florentine, sampson, {name}); write.csv({table}, "{folder}/{unit}.csv")')
    return f"--graph {folder}/edges.csv --attributes {folder}/vertices.csv"


def school_flags(name: str, folder: Path) -> str:
    files = exported(name, folder)
    formula, coefficients = MODELS[name]
    return f"{files} {'--directed' if name == DIRECTED else ''} --formula '{formula}' --coef {coefficients}"


def ergm_speed(graph: str, formula: str, coefficients: str, kernel: str) -> float:
    """Steps for each CPU-second of `simulate`, less its set-up. `graph` is R code."""
    weights = "random" if kernel == "metropolis" else "default"
    hints = "~sparse + .triadic" if kernel == "triadic" else "~sparse"
    control = f'control.simulate.formula(MCMC.burnin = steps, MCMC.prop = {hints}, MCMC.prop.weights = "{weights}")'
    draw = f'simulate(graph ~ {formula}, coef = c({coefficients}), output = "stats", control = {control})'
    seconds = f"seconds <- function(steps) sum(system.time({draw})[1:2])"
    return float(run_r(f"graph <- {graph}; {seconds}; invisible(seconds(1)); cat(2e6 / (seconds(2e6) - seconds(1)))"))


def compare(label: str, flags: str, peer: tuple[str, str, str, str], rounds: int = 3) -> None:
    """The two take turns on one core, and the ratio is the median over the turns."""
    chains, steps = 16, 2e6
    command = f"sample {flags} --kernel {peer[-1]} --chains {chains} --steps {steps} --backend cpu --threads 1"
    turns = [(chains * steps / flipmix(command).cpu_seconds, ergm_speed(*peer)) for _ in range(rounds)]
    ours, theirs = (statistics.median(speeds) / 1e6 for speeds in zip(*turns, strict=True))
    ratios = sorted(first / second for first, second in turns)
    spread = f"{statistics.median(ratios):.1f} ({ratios[0]:.1f} to {ratios[-1]:.1f})"
    print(f"{label}, {peer[-1]}: {ours:.1f} against {theirs:.1f} million steps a second; {spread}", flush=True)


def speed(folder: Path) -> None:
    for name, (formula, coefficients) in MODELS.items():
        flags = school_flags(name, folder)
        for kernel in ("tnt", "triadic"):
            compare(name, flags, (f"get(data({name}))", formula, coefficients, kernel))
    formula, coefficients = "edges + gwesp(0.5, fixed=TRUE)", "-3.8,0.4"
    peer = ("network.initialize(100, directed = FALSE)", formula, coefficients, "metropolis")
    compare("100 vertices", f"--vertices 100 --formula '{formula}' --coef {coefficients}", peer)


def gof(folder: Path) -> None:
    """Compares each row with that of ergm's gof, whose draws are far enough apart to count as independent."""
    draws = 200
    parts = {"degree": "deg", "idegree": "ideg", "odegree": "odeg", "esp": "espart", "distance": "dist"}
    for name in ("faux.mesa.high", DIRECTED):
        formula, coefficients = MODELS[name]
        control = f"control.gof.formula(nsim = {draws}, MCMC.burnin = 5e5, MCMC.interval = 5e4, seed = 1)"
        fit = f"fit <- gof(get(data({name})) ~ {formula}, coef = c({coefficients}), control = {control})"
        table = "function(part) { s <- fit[[paste0('sim.', part)]]; if (length(s)) write.table(cbind(part, "
        table += "seq_len(ncol(s)), fit[[paste0('obs.', part)]], colMeans(s), apply(s, 2, sd)), "
        table += "quote = FALSE, row.names = FALSE, col.names = FALSE) }"
        printed = run_r(f"{fit}; invisible(lapply(c{tuple(parts.values())}, {table}))")
        theirs = {(part, int(place)): rest for part, place, *rest in map(str.split, printed.splitlines())}
        ours = flipmix(f"gof {school_flags(name, folder)} --seed 1").answer
        gaps = []
        for row in (row for row in ours["rows"] if row["distribution"] != "model"):
            value = ours["vertices"] if row["value"] == "Inf" else row["value"]
            place = value + (row["distribution"] != "distance")
            observed, mean, sd = map(float, theirs[parts[row["distribution"]], place])
            if observed != row["observed"]:
                raise RuntimeError(f"ergm observes {observed} in {row}")
            # The mean of a rarer count is far from normal.
            if mean >= 1:
                gaps.append(abs(row["mean"] - mean) / (sd * math.sqrt(1 / draws + 1 / ours["chains"])))
        print(f"{name}: {len(gaps)} means differ by at most {max(gaps):.1f} standard errors", flush=True)


if __name__ == "__main__":
    run_chosen(speed, gof)
