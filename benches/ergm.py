"""statnet's ergm, as a source of real networks and as a peer. It needs R with that package.

cargo build --release
python benches/ergm.py
"""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from timing import flipmix

# Formulas and coefficients that ergm fits to its two school networks.
SCHOOL_FORMULA = 'edges + gwesp(0.25, fixed=TRUE) + nodematch("Grade")'
SCHOOLS = {"faux.mesa.high": "-6.29,1.47,1.98", "faux.magnolia.high": "-8.7,1.8,2.75"}


def run_r(code: str) -> str:
    """Runs R with ergm loaded. RSCRIPT may name the program."""
    command = [os.environ.get("RSCRIPT", "Rscript"), "-e", f"suppressMessages(library(ergm)); {code}"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def school_flags(name: str, folder: Path) -> str:
    """Exports a school network from ergm, whose licence allows no copy here, and gives its model's flags."""
    for unit in ("edges", "vertices"):
        run_r(f'data({name}); write.csv(as.data.frame({name}, unit = "{unit}"), "{folder}/{unit}.csv")')
    files = f"--graph {folder}/edges.csv --attributes {folder}/vertices.csv"
    return f"{files} --formula '{SCHOOL_FORMULA}' --coef {SCHOOLS[name]}"


def ergm_speed(graph: str, formula: str, coefficients: str, kernel: str) -> float:
    """Steps for each CPU-second of `simulate`, less its set-up. `graph` is R code."""
    weights = "random" if kernel == "metropolis" else "default"
    control = f'control.simulate.formula(MCMC.burnin = steps, MCMC.prop = ~sparse, MCMC.prop.weights = "{weights}")'
    draw = f'simulate(graph ~ {formula}, coef = c({coefficients}), output = "stats", control = {control})'
    seconds = f"seconds <- function(steps) sum(system.time({draw})[1:2])"
    return float(run_r(f"graph <- {graph}; {seconds}; invisible(seconds(1)); cat(3e6 / (seconds(3e6) - seconds(1)))"))


def compare(label: str, flags: str, peer: tuple[str, str, str, str], rounds: int = 5) -> None:
    """The two take turns on one core, and the ratio is the median over the turns."""
    chains, steps = 24, 2e6
    command = f"sample {flags} --kernel {peer[-1]} --chains {chains} --steps {steps} --backend cpu --threads 1"
    turns = [(chains * steps / flipmix(command).cpu_seconds, ergm_speed(*peer)) for _ in range(rounds)]
    ours, theirs = (statistics.median(speeds) / 1e6 for speeds in zip(*turns, strict=True))
    ratios = sorted(first / second for first, second in turns)
    spread = f"{statistics.median(ratios):.1f} ({ratios[0]:.1f} to {ratios[-1]:.1f})"
    print(f"{label}, {peer[-1]}: {ours:.1f} against {theirs:.1f} million steps a second; {spread}", flush=True)


def main() -> None:
    for name, coefficients in SCHOOLS.items():
        with tempfile.TemporaryDirectory() as folder:
            peer = (f"get(data({name}))", SCHOOL_FORMULA, coefficients, "tnt")
            compare(name, school_flags(name, Path(folder)), peer)
    formula, coefficients = "edges + gwesp(0.5, fixed=TRUE)", "-3.8,0.4"
    peer = ("network.initialize(100, directed = FALSE)", formula, coefficients, "metropolis")
    compare("100 vertices", f"--vertices 100 --formula '{formula}' --coef {coefficients}", peer)


if __name__ == "__main__":
    main()
