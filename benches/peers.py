"""Times flipmix beside NumPy, Numba and dwave-samplers, on one core.

    cargo build --release
    pip install -r benches/requirements.txt
    python benches/peers.py

All run the lazy chain with n = 4096 and θ = 0.5 from all ones, but dwave-samplers, which has no
holds and makes only the moves. Numba and flipmix also run the chain without holds, `metropolis`.
Each one's mean number of ones is checked against the closed form.
The contenders take turns, so a machine whose speed drifts treats them alike.
"""

import math
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from numba import njit

from timing import flipmix

N, THETA, STEPS, POINTS, ROUNDS = 4096, 0.5, 50_000, 50, 7

Result = tuple[int, float, float]
"""The chains that ran, the CPU seconds that they took, and their mean number of ones at the end."""


def with_numpy(chains: int) -> float:
    """One array operation advances every chain by one step."""
    rng = np.random.default_rng(1)
    states = np.ones(chains * N, np.uint8)
    origins = np.arange(chains) * N
    chances = np.array([THETA / 2, 1 / 2], np.float32)
    for step in range(1, STEPS + 1):
        sites = origins + rng.integers(N, size=chains)
        bits = states[sites]
        states[sites] = bits ^ (rng.random(chains, np.float32) < chances[bits])
        if step % (STEPS // POINTS) == 0:
            counts = np.bincount(states.reshape(chains, N).sum(axis=1, dtype=np.int64))
    return float(counts @ np.arange(len(counts))) / chains


@njit
def with_numba(chains: int, moves_per_step: float = 0.5) -> float:
    """A byte a site, no branches, and Steele, Lea and Flood's SplitMix64 written inline."""
    counts = np.zeros((POINTS, N + 1), np.int64)
    limits = (np.array([THETA, 1]) * moves_per_step * 2**32 - 1).astype(np.uint32)
    counter = np.uint64(0)
    for _ in range(chains):
        state, ones = np.ones(N, np.uint8), np.int64(N)
        for point in range(POINTS):
            for _ in range(STEPS // POINTS):
                counter += np.uint64(0x9E3779B97F4A7C15)
                word = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                word ^= word >> np.uint64(31)
                site = ((word >> np.uint64(32)) * np.uint64(N)) >> np.uint64(32)
                before = state[site]
                after = before ^ np.uint8(np.uint32(word) <= limits[before])
                state[site] = after
                ones += np.int64(after) - np.int64(before)
            counts[point, ones] += 1
    return float((counts[-1] * np.arange(N + 1)).sum()) / chains


def with_dwave(chains: int) -> float:
    """Independent spins in a field, at a fixed temperature. A sweep is N moves at random sites."""
    samples = SimulatedAnnealingSampler().sample_ising(
        dict.fromkeys(range(N), -math.log(THETA) / 2),
        {},
        num_reads=chains,
        beta_schedule_type="custom",
        beta_schedule=np.ones(round(STEPS / 2 / N)),
        initial_states=(np.ones((chains, N), np.int8), list(range(N))),
        randomize_order=True,
        proposal_acceptance_criteria="Metropolis",
        seed=1,
    )
    return float((samples.record.sample == 1).sum()) / chains


def in_this_process(simulate: Callable[[int], float], chains: int) -> Result:
    began = time.process_time()
    mean = simulate(chains)
    return chains, time.process_time() - began, mean


def with_flipmix(simd: str, kernel: str = "lazy", chains: int = 16_384) -> Result:
    """The whole command: start-up, chains, estimator, exact curve and output."""
    job = f"--n {N} --theta {THETA} --steps {STEPS} --points {POINTS} --chains {chains} --kernel {kernel}"
    timing = flipmix(f"run {job} --backend cpu --threads 1 --simd {simd}")
    return chains, timing.cpu_seconds, timing.answer["curve"][-1]["mean_s"]


def compare(contenders: dict[str, Callable[[], Result]], moves_per_step: float) -> None:
    p = THETA / (1 + THETA)
    expected = N * (p + (1 - p) * (1 - moves_per_step * (1 + THETA) / N) ** STEPS)
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            chains, seconds, mean = contender()
            if abs(mean - expected) > 5 * math.sqrt(N * p * (1 - p) / chains):
                raise RuntimeError(f"{name} ends with {mean} ones on average, not {expected}")
            steps = 2 * N * round(STEPS / 2 / N) if name == "dwave-samplers" else STEPS
            rates[name].append(chains * steps / seconds / 1e6)
    print(f"{'':18}{'M steps/s':>10}{'range':>14}{'M moves/s':>11}{'to Numba':>10}")
    for name, measured in rates.items():
        median, span = statistics.median(measured), f"{min(measured):.0f}-{max(measured):.0f}"
        ratio = statistics.median(ours / theirs for ours, theirs in zip(measured, rates["Numba"], strict=True))
        print(f"{name:18}{median:10.0f}{span:>14}{median * moves_per_step:11.0f}{ratio:10.2f}")


def main() -> None:
    with_numba(1)
    with_numba(1, 1.0)
    levels = flipmix("devices").answer["cpu"]["simd"]
    lazy: dict[str, Callable[[], Result]] = {
        "NumPy": partial(in_this_process, with_numpy, 512),
        "dwave-samplers": partial(in_this_process, with_dwave, 1024),
        "Numba": partial(in_this_process, with_numba, 8192),
    }
    print("lazy")
    compare(lazy | {f"flipmix {simd}": partial(with_flipmix, simd) for simd in levels}, 0.5)
    metropolis: dict[str, Callable[[], Result]] = {
        "Numba": partial(in_this_process, partial(with_numba, moves_per_step=1.0), 8192)
    }
    print("metropolis")
    compare(metropolis | {f"flipmix {simd}": partial(with_flipmix, simd, "metropolis") for simd in levels}, 1.0)


if __name__ == "__main__":
    main()
