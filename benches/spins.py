"""Times the Ising model beside Numba and dwave-samplers, on one core.

    cargo build --release
    pip install -r benches/requirements.txt
    python benches/spins.py

All make heat-bath moves at random sites. Their mean energies must agree, and they take turns.
"""

import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from numba import njit
from numpy.typing import NDArray

from timing import flipmix

SWEEPS, ROUNDS = 400, 3
GAMMA = np.uint64(0x9E3779B97F4A7C15)
Couplings = dict[tuple[int, int], float]
Spins = NDArray[np.int8]


@njit(inline="always")
def draw(word: np.uint64, sites: int) -> tuple[np.uint64, np.uint32]:
    """A site and 32 random bits, from Steele, Lea and Flood's SplitMix64. Its word grows by GAMMA for each draw."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    word ^= word >> np.uint64(31)
    return ((word >> np.uint64(32)) * np.uint64(sites)) >> np.uint64(32), np.uint32(word)


@njit
def numba_on_torus(neighbours: NDArray[np.uint16], beta: float, chains: int) -> Spins:
    """A byte a site, four neighbours written out, and a table of chances. The size is compiled in."""
    sites = 32 * 32
    limits = (2.0**32 / (1 + np.exp(-2 * beta * np.arange(-4, 5, 2)))).astype(np.uint64)
    states = np.ones((chains, sites), np.uint8)
    word = np.uint64(0)
    for chain in range(chains):
        bits = states[chain]
        for _ in range(SWEEPS * sites):
            word += GAMMA
            site, uniform = draw(word, sites)
            around = neighbours[site]
            bits[site] = uniform < limits[bits[around[0]] + bits[around[1]] + bits[around[2]] + bits[around[3]]]
    return (2 * states.astype(np.int8) - 1).astype(np.int8)


@njit(fastmath=True)
def numba_on_matrix(matrix: NDArray[np.float32], beta: float, chains: int) -> Spins:
    """Each move takes one vectorised product of a row and the state."""
    sites = len(matrix)
    states = np.ones((chains, sites), np.float32)
    word = np.uint64(0)
    for chain in range(chains):
        spins = states[chain]
        for _ in range(SWEEPS * sites):
            word += GAMMA
            site, uniform = draw(word, sites)
            field = np.float32(0)
            for other in range(sites):
                field += matrix[site, other] * spins[other]
            spins[site] = 2 * np.float32(uniform * (1 + np.exp(np.float32(-2 * beta) * field)) < 2**32) - 1
    return states.astype(np.int8)


def with_dwave(couplings: Couplings, sites: int, beta: float, chains: int) -> Spins:
    samples = SimulatedAnnealingSampler().sample_ising(
        dict.fromkeys(range(sites), 0.0),
        {pair: -coupling for pair, coupling in couplings.items()},
        num_reads=chains,
        beta_schedule_type="custom",
        beta_schedule=np.full(SWEEPS, beta),
        randomize_order=True,
        proposal_acceptance_criteria="Gibbs",
        seed=1,
    )
    return np.array(samples.record.sample[:, np.argsort(list(samples.variables))], np.int8)


def compare(label: str, couplings: Couplings, beta: float, flags: str, chains: int) -> None:
    sites = 1 + max(map(max, couplings))
    matrix = np.zeros((sites, sites), np.float32)
    for (i, j), coupling in couplings.items():
        matrix[i, j] = matrix[j, i] = coupling
    neighbours = np.array([np.flatnonzero(row) for row in matrix], np.uint16)
    is_torus = neighbours.shape[1] == 4
    with_numba = partial(numba_on_torus, neighbours, beta) if is_torus else partial(numba_on_matrix, matrix, beta)
    with_numba(1)
    peers: dict[str, Callable[[int], Spins]] = {
        "Numba": with_numba,
        "dwave": partial(with_dwave, couplings, sites, beta),
    }
    command = f"sample --ising {beta} {flags} --steps {SWEEPS * sites} --chains {4 * chains} --backend cpu --threads 1"
    rates: dict[str, list[float]] = {name: [] for name in ("flipmix", *peers)}
    for _ in range(ROUNDS):
        ours = flipmix(command)
        rates["flipmix"].append(4 * chains * SWEEPS * sites / ours.cpu_seconds)
        energy = ours.answer["statistics"][1]
        for name, simulate in peers.items():
            began = time.process_time()
            states = simulate(chains)
            rates[name].append(chains * SWEEPS * sites / (time.process_time() - began))
            mean = -((states @ matrix) * states).sum() / 2 / chains
            if abs(mean - energy["mean"]) > 6 * energy["sd"] / np.sqrt(chains):
                raise RuntimeError(f"{name} ends with a mean energy of {mean}, not {energy['mean']}")
    speeds = ", ".join(f"{name} {statistics.median(measured) / 1e6:.0f}" for name, measured in rates.items())
    print(f"{label}, in million moves a second: {speeds}", flush=True)


def main() -> None:
    torus = {}
    for row, column in itertools.product(range(32), repeat=2):
        torus[32 * row + column, 32 * row + (column + 1) % 32] = 1.0
        torus[32 * row + column, 32 * ((row + 1) % 32) + column] = 1.0
    compare("32x32 torus", torus, 0.3, "--lattice 32x32", 100)
    rng = np.random.default_rng(1)
    glass = {(i, j): float(rng.normal()) / 16 for i in range(256) for j in range(i)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "glass.txt"
        path.write_text("".join(f"{i} {j} {coupling}\n" for (i, j), coupling in glass.items()))
        compare("dense glass on 256 sites", glass, 0.5, f"--couplings {path}", 50)


if __name__ == "__main__":
    main()
