"""The CPU time in which a checkout compiles, once its dependencies are built.

python benches/compiling.py [PATH_OF_A_CHECKOUT]
"""

import os
import subprocess
import sys
from pathlib import Path


def cpu_seconds(command: list[str], folder: Path) -> float:
    before = os.times()
    subprocess.run(["cargo", *command, "--quiet"], cwd=folder, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]
    for command, profile in ((["build", "--release"], "release"), (["test", "--no-run"], "dev")):
        cpu_seconds(command, folder)
        cpu_seconds(["clean", "--package", "flipmix", "--profile", profile], folder)
        print(f"cargo {' '.join(command)}: {cpu_seconds(command, folder):.0f} CPU s")


if __name__ == "__main__":
    main()
