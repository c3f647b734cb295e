"""One function for each command."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar, Unpack

from . import _core, _options
from ._listener import Listener
from ._result import Origin, Result, Sample
from ._values import Values, keywords_of, path_of

Function = TypeVar("Function", bound=Callable[..., Result])
Kind = TypeVar("Kind", bound=Result)

# Without a desktop session, as on a cluster node, Mesa's device-select layer prints errors.
if "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")


def _call(kind: type[Kind], command: str, options: Mapping[str, object], folders: Sequence[object] = ()) -> Kind:
    keywords = dict(options)
    with Listener(bool(keywords.pop("progress", True))) as listener:
        values = Values(command, keywords)
        stored = (
            folders[0]._reply.stored() if command == "view" and folders and isinstance(folders[0], Result) else None
        )
        paths = [] if stored else [path_of("folder", folder) for folder in folders]
        reply = _core.call(command, list(values.given.items()), paths, stored, listener.hear)
    return kind(reply, values.notes + listener.notes, Origin(values.labels, values.is_igraph))


def _with_keywords(function: Function) -> Function:
    """Completes a docstring and a signature from the command's keywords, so that they cannot fall out of step."""
    helps = {name: keyword.help for name, keyword in keywords_of(function.__name__).items() if keyword.help}
    helps["progress"] = "Whether long work shows its progress [default: True]"
    entries = (textwrap.fill(f"{keyword}: {text}", 100, subsequent_indent="    ") for keyword, text in helps.items())
    listing = textwrap.indent("\n".join(entries), "    ")
    function.__doc__ = f"{inspect.getdoc(function)}\n\nKeywords:\n{listing}"
    signature = inspect.signature(function)
    keywords = [inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None) for keyword in helps]
    vars(function)["__signature__"] = signature.replace(parameters=[*signature.parameters.values()][:-1] + keywords)
    return function


@_with_keywords
def run(**options: Unpack[_options.RunOptions]) -> Result:
    """Measures the distance to stationarity over time, from an ensemble of chains.

    The result has `curve`, `mixing_times` and `digest`; and `statistics` and `traces` of what is observed.

        flipmix.run(n=1024, theta=0.5, seed=1).mixing_times.t
    """
    return _call(Result, "run", options)


@_with_keywords
def exact(**options: Unpack[_options.ExactOptions]) -> Result:
    """Computes the distance to stationarity exactly, from one start or from the worst.

    The result has `curve`, `mixing_times` and `relaxation_time`.

        flipmix.exact(n=1000, theta=0.5).curve.tv
    """
    return _call(Result, "exact", options)


@_with_keywords
def sweep(**options: Unpack[_options.SweepOptions]) -> Result:
    """Follows the mixing time as the size grows, and tests for cutoff.

    The result has `points` and `fits`. `lattice` takes a list of sizes, each a number or a tuple of sides.

        flipmix.sweep(ising=0.2, lattice=[(8, 8), (12, 12), (16, 16)]).fits.constant
    """
    return _call(Result, "sweep", options)


@_with_keywords
def couple(**options: Unpack[_options.CoupleOptions]) -> Result:
    """Bounds the distance from above, by the meeting times of coupled chains.

    The result has `curve` and `mixing_times`.

        flipmix.couple(ising=0.3, lattice=(16, 16)).mixing_times.t_hi
    """
    return _call(Result, "couple", options)


@_with_keywords
def stats(**options: Unpack[_options.StatsOptions]) -> Result:
    """Counts the statistics of a graph.

    The result has `statistics`.

        flipmix.stats(graph=network, formula="edges + triangle").statistics.observed
    """
    return _call(Result, "stats", options)


@_with_keywords
def burnin(**options: Unpack[_options.BurninOptions]) -> Result:
    """Finds how many steps a model needs, or that it does not mix.

    The result has `verdict`, `burnin`, `thinning` and `is_proved`. Unless the chain mixed, `burnin` is None.

        flipmix.burnin(graph=network, formula="edges + triangle", coef=[-1.7, 0.15]).burnin
    """
    return _call(Result, "burnin", options)


@_with_keywords
def sample(**options: Unpack[_options.SampleOptions]) -> Sample:
    """Draws independent graphs from a graph model, or states from any other.

    Each chain gives one draw, and `graphs` says how many are kept whole. If the chain does not mix, this
    raises NoAnswer.

        flipmix.sample(vertices=20, p=0.1, chains=100, graphs=100).to_networkx()
    """
    return _call(Sample, "sample", options)


@_with_keywords
def gof(**options: Unpack[_options.GofOptions]) -> Result:
    """Checks a fitted graph model against independent draws, as ergm's gof does.

    The result has `rows`. If the chain does not mix, this raises NoAnswer.

        flipmix.gof(graph=network, formula="edges", coef=[-1.6]).rows.to_pandas()
    """
    return _call(Result, "gof", options)


@_with_keywords
def fit(**options: Unpack[_options.FitOptions]) -> Result:
    """Estimates a graph model's coefficients, and checks that the fitted model mixes.

    The result has `coefficients`, `covariance`, `converged` and `verdict`. `sample`, `gof` and `burnin` take it
    as `fit`. If the model has no estimate, this raises NoAnswer.

        flipmix.fit(graph=network, formula="edges + triangle").coefficients.estimate
    """
    return _call(Result, "fit", options)


@_with_keywords
def view(result: Result | _options.FilePath | None = None, /, **options: Unpack[_options.ViewOptions]) -> Result:
    """Writes a web page that plays a result of `run` or `sweep`, or else one chain step by step.

    The answer has `file`, the path of the page.

        flipmix.view(flipmix.run(n=256), out="ensemble").file
        flipmix.view(ising=0.3, lattice=(32, 32), out="movie").file
    """
    return _call(Result, "view", options, [] if result is None else [result])


@_with_keywords
def bench(**options: Unpack[_options.BenchOptions]) -> Result:
    """Compares the speed of the CPU and the GPU, in about a minute.

    The result has `rows` and `comparisons`.

        flipmix.bench().rows.to_pandas()
    """
    return _call(Result, "bench", options)


@_with_keywords
def verify(**options: Unpack[_options.DeviceOptions]) -> Result:
    """Checks this machine's devices against known answers, and raises RuntimeError if one fails."""
    return _call(Result, "verify", options)


def devices() -> Result:
    """Lists the GPU adapters and CPU paths, as `adapters` and `cpu`."""
    return _call(Result, "devices", {})


@_with_keywords
def merge(*shards: _options.FilePath, **options: Unpack[_options.MergeOptions]) -> Result:
    """Joins the folders that calls with `shard` wrote.

    flipmix.merge("part-0", "part-1", out="whole")
    """
    return _call(Result, "merge", options, shards)._specialised()


def load(folder: _options.FilePath) -> Result:
    """Opens a folder that `out` or `--out` wrote, in any release. It changes nothing there."""
    return _call(Result, "show", {}, [folder])._specialised()
