"""Times every kernel beside another build of flipmix, on one thread.

    cargo build --release
    python benches/releases.py PATH_OF_THE_OTHER_BINARY [PART_OF_A_NAME]

The two take turns. A ratio is the least CPU time of this build over the least of the other, since
a busy machine only ever adds time. A job whose counts differ between the builds is left out.
"""

import sys

from timing import flipmix

ROUNDS = 7
GWESP = "--formula 'edges + gwesp(0.5, fixed=TRUE)'"
TRIANGLE = "--vertices 32 --formula 'edges + triangle' --coef -1.5,0.1"
JOBS = {
    "constant θ, n = 2^10": "run --n 2^10 --steps 1e5 --points 10 --chains 8192",
    "constant θ, n = 2^20": "run --n 2^20 --steps 1e7 --points 10 --chains 64",
    "levels": "run --n 2^10 --curie-weiss 0.5 --steps 1e5 --points 10 --chains 4096",
    "sites coupling": "couple --n 2^10 --steps 8000 --points 10 --chains 4096",
    "two-stage coupling": "couple --n 2^10 --coupling two-stage --steps 8000 --points 10 --chains 8192",
    "triangle, metropolis": f"sample {TRIANGLE} --kernel metropolis --steps 2e5 --chains 480",
    "gwesp on 30, glauber": f"sample --vertices 30 {GWESP} --coef -2.5,0.4 --kernel glauber --steps 1e5 --chains 240",
    "gwesp on 100, lazy": f"sample --vertices 100 {GWESP} --coef -3.8,0.4 --steps 4e5 --chains 240",
    "gwesp on 100, tnt": f"sample --vertices 100 {GWESP} --coef -3.8,0.4 --kernel tnt --steps 1e5 --chains 120",
    "gwesp on 1,000, lazy": f"sample --vertices 1000 {GWESP} --coef -7,0.4 --steps 2e6 --chains 24",
    "gwesp on 1,000, tnt": f"sample --vertices 1000 {GWESP} --coef -7,0.4 --kernel tnt --steps 2e5 --chains 24",
    "gwesp on 200, triadic": f"sample --vertices 200 {GWESP} --coef -5,0.6 --kernel triadic --steps 1e5 --chains 96",
    "gwesp on 100, scan": f"sample --vertices 100 {GWESP} --coef -3.8,0.4 --kernel scan --steps 2e5 --chains 240",
    "dense gwesp, tnt": f"sample --vertices 100 {GWESP} --coef -1,0.1 --kernel tnt --steps 5e4 --chains 96",
    "directed, lazy": f"sample --vertices 50 --directed {GWESP} --coef -3,0.3 --steps 2e5 --chains 240",
    "default curve": "run --n 2^10 --chains 65536",
    "Ising torus": "sample --ising 0.3 --lattice 32x32 --kernel glauber --steps 1e6 --chains 256",
    "Ising curve": "run --ising 0.2 --lattice 16x16 --steps 1e4 --chains 32768",
    "curve, regular graph": "run --ising 0.2 --regular 3 --n 512 --steps 16000 --chains 32768",
    "curve, learned witnesses": "run --ising 0.2 --lattice 32x32 --kernel scan --steps 16000 --chains 32768",
    "hard-core pairs": "couple --hardcore 0.5 --regular 3 --n 200 --chains 32768",
}


def main() -> None:
    other, wanted = sys.argv[1], "".join(sys.argv[2:])
    for name, job in JOBS.items():
        if wanted not in name:
            continue
        arguments = f"{job} --backend cpu --threads 1 --seed 1"
        turns = [(flipmix(arguments), flipmix(arguments, other))]
        if turns[0][0].answer["digest"] != turns[0][1].answer["digest"]:
            print(f"{name:34} other counts")
            continue
        turns += [(flipmix(arguments), flipmix(arguments, other)) for _ in range(ROUNDS - 1)]
        ours, theirs = (min(turn[side].cpu_seconds for turn in turns) for side in (0, 1))
        print(f"{name:34} {ours:6.2f} s over {theirs:6.2f} s = {ours / theirs:.3f}")


if __name__ == "__main__":
    main()
