"""Times whole commands on all cores, on the first adapter, and under `--backend auto`.

    cargo build --release
    python benches/devices.py [auto] [card]

`auto` shows that a slow adapter costs little. `card` has the jobs that a hardware GPU should win; its last
needs R with ergm. `flipmix bench` gives the adapter's Philox limit.
"""

import statistics
from pathlib import Path

from ergm import school_flags
from timing import flipmix, run_chosen

GWESP = "--formula 'edges + gwesp(0.5, fixed=TRUE)' --kernel tnt"


def compare(label: str, job: str, backend: str, rounds: int = 3) -> float:
    """The back end takes turns with the CPU, and must give the same counts. Returns its median seconds."""
    turns = [[flipmix(f"{job} --seed 1 --backend {name}") for name in ("cpu", backend)] for _ in range(rounds)]
    if len({timing.answer["digest"] for turn in turns for timing in turn}) > 1:
        raise RuntimeError(f"{label}: the counts differ")
    cpu, other = (statistics.median(turn[side].seconds for turn in turns) for side in (0, 1))
    print(f"{label}: {other:.1f} s under {backend} and {cpu:.1f} s on the CPU; {other / cpu:.2f}", flush=True)
    return other


def auto(_folder: Path) -> None:
    compare("run", "run --chains 2^21", "auto")
    compare("sample", f"sample --vertices 100 {GWESP} --coef -3.8,0.4 --steps 1e5 --chains 4096", "auto")
    compare("burnin", f"burnin --vertices 200 {GWESP} --coef -4.8,0.8", "auto")


def card(folder: Path) -> None:
    for n, chains, steps in ((1 << 10, 1 << 20, 10**5), (1 << 16, 1 << 15, 10**7)):
        seconds = compare(f"n = {n}", f"run --n {n} --chains {chains} --steps {steps}", "gpu")
        print(f"  {chains * steps / 2 / seconds / 1e9:.1f} moves/ns, from start to exit")
    for side, chains in ((64, 1 << 16), (4096, 16)):
        job = f"sample --ising 0.3 --lattice {side}x{side} --kernel checkerboard --chains {chains} --steps 10000"
        seconds = compare(f"checkerboard on {side}x{side}", job, "gpu", rounds=1)
        print(f"  {chains * side * side * 10000 / seconds / 1e9:.0f} moves/ns, from start to exit")
    compare("burn-in of faux.mesa.high", f"burnin {school_flags('faux.mesa.high', folder)} --kernel tnt", "gpu")


if __name__ == "__main__":
    run_chosen(auto, card)
