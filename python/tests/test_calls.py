"""Calls give what the commands give, and fail as Python's own functions do."""

import _thread
import inspect
import signal
import subprocess
import sys
import threading
import time
import typing
from pathlib import Path

import numpy as np
import pytest

import flipmix

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("command", "flags", "keywords"),
    [
        ("run", "--n 64 --theta 0.5 --eps 0.25,0.1", {"n": np.int64(64), "theta": 0.5, "eps": np.array([0.25, 0.1])}),
        ("run", "--ising -0.2 --lattice 4x4", {"ising": -0.2, "lattice": (4, 4)}),
        ("sweep", "--ising 0.1 --lattice 3x3,4x4", {"ising": 0.1, "lattice": [(3, 3), "4x4"]}),
        ("couple", "--n 16 --coupling two-stage", {"n": 16, "coupling": "two-stage", "steps": None}),
        ("burnin", "--vertices 5 --p 0.3 --start empty,3", {"vertices": 5, "p": 0.3, "start": ["empty", 3]}),
        ("sample", "--hardcore 0.5 --lattice 9", {"hardcore": 0.5, "lattice": 9}),
    ],
)
def test_a_call_gives_the_json_of_its_command(shell, command, flags, keywords):
    result = getattr(flipmix, command)(**keywords, chains=2e3, seed=1, backend="cpu")
    assert result.to_dict() == shell(f"{command} {flags} --chains 2000 --seed 1 --backend cpu")


def test_shards_are_stored_merged_and_loaded(tmp_path):
    job = {"n": 32, "chains": 1000, "seed": 2}
    for shard in range(2):
        flipmix.run(**job, shard=(shard, 2), out=tmp_path / str(shard))
    flipmix.merge(tmp_path / "0", tmp_path / "1", out=tmp_path / "whole")
    assert flipmix.load(tmp_path / "whole").digest == flipmix.run(**job).digest


def test_results_of_every_released_format_load_and_stay_as_they_are(tmp_path):
    stored = REPOSITORY / "tests/stored"
    for line in (stored / "index.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, digest, _ = line.split(" ", 2)
            (tmp_path / "result.json").write_bytes((stored / name).read_bytes())
            assert (flipmix.load(tmp_path).digest or "none").startswith(digest)
            assert [path.name for path in tmp_path.iterdir()] == ["result.json"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: flipmix.run(n=-1), "`n`"),
        (lambda: flipmix.run(n=True), "`n` cannot take a bool"),
        (lambda: flipmix.run(theta=0.5, p=0.2), "`theta` cannot be used with `p`"),
        (lambda: flipmix.run(kernel="fast"), "`kernel`"),
        (lambda: flipmix.run(chain=5), "did you mean `chains`"),
        (lambda: flipmix.run(lattice=(4, 4)), "need `ising` or `hardcore`"),
        (lambda: flipmix.burnin(vertices=5, formula="edges"), "give `coef`"),
        (lambda: flipmix.stats(graph=object()), "`graph` cannot take this object"),
        (lambda: flipmix.stats(graph=[(1, 1), (1, 2)]), "^`graph`: .*give `simplify`"),
        (lambda: flipmix.sample(vertices=4, p=0.5, kernel="metropolis"), 'kernel="lazy"'),
    ],
)
def test_bad_arguments_raise_value_error_without_flags(call, words):
    with pytest.raises(ValueError, match=words) as raised:
        call()
    assert "--" not in str(raised.value)


def test_other_failures_have_their_own_exceptions(tmp_path):
    with pytest.raises(FileNotFoundError):
        flipmix.load(tmp_path / "missing")
    with pytest.raises(flipmix.NoAnswer, match="two phases"):
        flipmix.sample(vertices=16, formula="edges + triangle", coef=[-4, 0.8], max_steps=1e5, seed=1)


def test_a_value_that_equals_a_default_still_counts_as_given():
    assert len(flipmix.sample(vertices=4, p=0.5, graphs=4096, seed=1).edge_lists) == 4096
    with pytest.raises(ValueError, match="`field` needs"):
        flipmix.run(n=8, field=0)


def test_a_worker_that_is_forked_after_a_call_with_annealing_returns_its_result():
    program = """
import multiprocessing, flipmix
def search(seed):
    return flipmix.burnin(ising=-0.2, lattice=5, seed=seed, threads=1, backend="cpu")
here = search(1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(search, [1])[0].digest == here.digest
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


@pytest.fixture
def usual_ctrl_c():
    """A process that a script starts in the background would ignore the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("usual_ctrl_c")
def test_a_long_call_shows_progress_and_stops_on_ctrl_c_with_its_work_saved(tmp_path, monkeypatch):
    lines = []

    class Log:
        def isatty(self):
            return False

        def write(self, text):
            lines.append(text)

        def flush(self):
            pass

    def interrupt_once_it_shows():
        # This thread runs only if the call has released the GIL.
        while not lines:
            time.sleep(0.01)
        _thread.interrupt_main()

    monkeypatch.setattr("sys.stderr", Log())
    threading.Thread(target=interrupt_once_it_shows, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        flipmix.run(n=256, chains=1e9, seed=1, backend="cpu", out=tmp_path)
    assert "left" in lines[0]
    assert 0 < flipmix.load(tmp_path).chains < 1e9


@pytest.mark.parametrize("name", ["run", "exact", "sweep", "couple", "stats", "burnin", "sample", "gof", "fit", "view"])
def test_every_flag_has_a_type_and_a_line_of_help(name):
    function = getattr(flipmix, name)
    typed = set(typing.get_args(function.__annotations__["options"])[0].__annotations__)
    assert typed | {"progress"} == set(inspect.signature(function).parameters) - {"result"}
    assert all(f"{keyword}: " in function.__doc__ for keyword in typed)
