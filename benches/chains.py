"""Times exclusion, the East model and a three-spin model beside a Numba loop for each, on one core.

    cargo build --release
    pip install -r benches/requirements.txt
    python benches/chains.py

The loops have their sizes compiled in, and no branches. Their means must agree with flipmix's, and they take turns.
"""

import csv
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numba import njit
from numpy.typing import NDArray

from spins import GAMMA, draw
from timing import flipmix

STEPS, CHAINS, ROUNDS = 50_000, 4000, 5
SITES, SIDE, BETA = 128, 32, 0.4
Bits = NDArray[np.uint8]

ROWS, COLUMNS = np.divmod(np.arange(SIDE * SIDE), SIDE)
PLAQUETTES = np.stack(
    [SIDE * ROWS + COLUMNS, SIDE * ROWS + (COLUMNS + 1) % SIDE, SIDE * ((ROWS + 1) % SIDE) + COLUMNS], 1
)
"""Those of the triangular plaquette model."""


@njit
def exclusion(chains: int) -> Bits:
    states = np.zeros((chains, SITES), np.uint8)
    states[:, : SITES // 2] = 1
    word = np.uint64(0)
    for bits in states:
        for _ in range(STEPS):
            word += GAMMA
            site, _uniform = draw(word, SITES)
            other = (site + np.uint64(1)) % np.uint64(SITES)
            bits[site], bits[other] = bits[other], bits[site]
    return states


@njit
def east(chains: int) -> Bits:
    """A 0 lies before the first site."""
    states = np.ones((chains, SITES + 1), np.uint8)
    states[:, 0] = 0
    word = np.uint64(0)
    for bits in states:
        for _ in range(STEPS):
            word += GAMMA
            before, uniform = draw(word, SITES)
            site, blocked = before + np.uint64(1), bits[before]
            bits[site] = bits[site] & blocked | (uniform < 2**31) & (blocked ^ 1)
    return states[:, 1:].copy()


@njit
def three_spins(others: NDArray[np.uint16], chains: int) -> Bits:
    """`others` has the two other sites of each of a site's three plaquettes."""
    limits = (2.0**32 / (1 + np.exp(-2 * BETA * np.arange(3, -4, -2)))).astype(np.uint64)
    states = np.ones((chains, SIDE * SIDE), np.uint8)
    word = np.uint64(0)
    for bits in states:
        for _ in range(STEPS):
            word += GAMMA
            site, uniform = draw(word, SIDE * SIDE)
            at = others[site]
            unlike = (bits[at[0]] ^ bits[at[1]]) + (bits[at[2]] ^ bits[at[3]]) + (bits[at[4]] ^ bits[at[5]])
            bits[site] = uniform < limits[unlike]
    return states


def compare(
    label: str, flags: str, loop: Callable[[int], Bits], statistic: Callable[[Bits], NDArray[np.float64]]
) -> None:
    command = f"sample {flags} --steps {STEPS} --backend cpu --threads 1"
    with tempfile.TemporaryDirectory() as folder:
        flipmix(f"{command} --chains {CHAINS} --out {folder}")
        with open(f"{folder}/states.csv") as file:
            ours = statistic((np.array(list(csv.reader(file))[1:]) == "1").astype(np.uint8))
    theirs = statistic(loop(CHAINS))
    if abs(ours.mean() - theirs.mean()) > 6 * ours.std() * np.sqrt(2 / CHAINS):
        raise RuntimeError(f"{label}: Numba ends with a mean of {theirs.mean()}, not {ours.mean()}")
    rates: list[tuple[float, float]] = []
    for _ in range(ROUNDS):
        began = time.process_time()
        loop(CHAINS)
        of_numba = CHAINS * STEPS / (time.process_time() - began)
        rates.append((4 * CHAINS * STEPS / flipmix(f"{command} --chains {4 * CHAINS}").cpu_seconds, of_numba))
    of_flipmix, of_numba = (statistics.median(measured) / 1e6 for measured in zip(*rates, strict=True))
    print(f"{label}, in million steps a second: flipmix {of_flipmix:.0f}, Numba {of_numba:.0f}", flush=True)


def main() -> None:
    compare("Exclusion", f"--density 0.5 --lattice {SITES}", exclusion, lambda bits: bits[:, : SITES // 2].mean(1))
    compare("East", f"--east 0.5 --n {SITES}", east, lambda bits: bits.mean(1))
    others = np.array(
        [[other for term in PLAQUETTES if site in term for other in term if other != site] for site in range(SIDE**2)],
        np.uint16,
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plaquettes.txt"
        path.write_text("".join(f"{i} {j} {k} 1\n" for i, j, k in PLAQUETTES))
        compare(
            "Three spins",
            f"--ising {BETA} --polynomial {path}",
            lambda chains: three_spins(others, chains),
            lambda bits: (bits[:, PLAQUETTES].sum(2) % 2).mean(1),
        )


if __name__ == "__main__":
    main()
