"""How long until this Markov chain has mixed?

Each function is a command of `flipmix`. Its keywords are that command's flags, and its result has
the fields of that command's JSON as attributes.

>>> import flipmix
>>> flipmix.exact(n=256, theta=1).mixing_times[0].t
825
"""

from ._commands import (
    bench,
    burnin,
    couple,
    devices,
    exact,
    fit,
    gof,
    load,
    merge,
    run,
    sample,
    stats,
    sweep,
    verify,
    view,
)
from ._core import VERSION as __version__
from ._core import NoAnswer
from ._fields import Fields, Table
from ._result import Result, Sample

__all__ = [
    "Fields",
    "NoAnswer",
    "Result",
    "Sample",
    "Table",
    "__version__",
    "bench",
    "burnin",
    "couple",
    "devices",
    "exact",
    "fit",
    "gof",
    "load",
    "merge",
    "run",
    "sample",
    "stats",
    "sweep",
    "verify",
    "view",
]
