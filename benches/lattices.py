"""Times the checkerboard kernel beside two Numba loops, and perfect samples beside an older build, on one core.

    cargo build --release
    pip install -r benches/requirements.txt
    python benches/lattices.py [OLDER_PROGRAM]

The mean energies must agree, and the contenders take turns.
"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from numba import njit

from spins import GAMMA, SWEEPS, Spins, draw, numba_on_torus
from timing import flipmix

BETA, ROUNDS = 0.3, 5
ONE_CORE = "--backend cpu --threads 1"


@njit
def numba_checkerboard(side: int, chains: int) -> Spins:
    """A byte a site. The two colours of a row lie apart, so that the inner loop vectorises."""
    limits = (2.0**32 / (1 + np.exp(-2 * BETA * np.arange(-4, 5, 2)))).astype(np.uint32)
    half = side // 2
    states = np.empty((chains, side, side), np.int8)
    word = np.uint64(0)
    for chain in range(chains):
        # Each row has a copy of its last site before it, and of its first after it.
        rows = np.ones((2, side, half + 2), np.uint8)
        for turn in range(2 * SWEEPS):
            own, other = rows[turn % 2], rows[1 - turn % 2]
            for row in range(side):
                above, below, level, new = other[row - 1], other[(row + 1) % side], other[row], own[row]
                beside = level[2 * ((row + turn) % 2) :]
                for column in range(half):
                    ones = above[column + 1] + below[column + 1] + level[column + 1] + beside[column]
                    word += GAMMA
                    new[column + 1] = draw(word, 1)[1] < limits[ones]
                new[0], new[half + 1] = new[half], new[1]
        for row in range(side):
            for colour in range(2):
                states[chain, row, (row + colour) % 2 :: 2] = rows[colour, row, 1:-1]
    return (2 * states - 1).astype(np.int8)


def moves_per_ns(simulate: Callable[[], Spins], side: int, energy: dict[str, float], sites: int) -> float:
    """`energy` is that of a torus with so many sites."""
    began = time.process_time()
    states = simulate().reshape(-1, side, side)
    seconds = time.process_time() - began
    mean = -np.mean(states * (np.roll(states, 1, 1) + np.roll(states, 1, 2)))
    if abs(mean - energy["mean"] / sites) > 8 * energy["sd"] / np.sqrt(sites * min(states.size, 4 * sites)):
        raise RuntimeError(f"Numba ends with an energy of {mean} for each site, not {energy['mean'] / sites}")
    return states.size * SWEEPS / seconds / 1e9


def compare(side: int) -> None:
    sites = side * side
    grid = np.arange(1024, dtype=np.uint16).reshape(32, 32)
    neighbours = np.stack([np.roll(grid, shift, axis).ravel() for shift in (1, -1) for axis in (0, 1)], 1)
    numba_on_torus(neighbours, BETA, 1)
    numba_checkerboard(4, 1)
    chains = 2**24 // sites
    model = f"--ising {BETA} --lattice {side}x{side} --kernel checkerboard"
    rates = []
    for _ in range(ROUNDS):
        ours = flipmix(f"sample {model} --steps {SWEEPS} --chains {chains} {ONE_CORE}")
        energy = ours.answer["statistics"][1]
        at_random = moves_per_ns(lambda: numba_on_torus(neighbours, BETA, 512), 32, energy, sites)
        swept = moves_per_ns(lambda: numba_checkerboard(side, chains // 16), side, energy, sites)
        rate = chains * SWEEPS * sites / ours.cpu_seconds / 1e9
        rates.append((rate, at_random, rate / at_random, swept, rate / swept))
    report = (
        "{:.2f} moves/ns; Numba at random sites of 32x32 {:.2f}, ratio {:.1f}; its checkerboard {:.2f}, ratio {:.1f}"
    )
    print(f"{side}x{side}:", report.format(*map(statistics.median, zip(*rates, strict=True))), flush=True)


def compare_perfect_samples(older: str) -> None:
    command = f"sample --ising {BETA} --lattice 64x64 --seed 1 {ONE_CORE}"
    turns = [(flipmix(command).cpu_seconds, flipmix(command, older).cpu_seconds) for _ in range(ROUNDS)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    print(f"1,000 perfect samples of 64x64: {ours:.2f} s; the older build {theirs:.2f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    compare(64)
    compare(1024)
    for program in sys.argv[1:]:
        compare_perfect_samples(program)
