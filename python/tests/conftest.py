import json
import shlex
import subprocess
import sys

import matplotlib
import pytest

matplotlib.use("agg")


@pytest.fixture
def shell(tmp_path):
    """Runs the wheel's command, and returns its JSON."""

    def run(arguments):
        command = [sys.executable, "-m", "flipmix", *shlex.split(arguments), "--json"]
        return json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)

    return run
