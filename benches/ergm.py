"""statnet's ergm, as a source of real networks and as a peer. It needs R with that package."""

import os
import subprocess
from pathlib import Path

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
