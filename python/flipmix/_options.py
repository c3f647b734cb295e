"""The keywords of each function, with their types. A keyword that is None counts as not given."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

FilePath = str | os.PathLike[str]
Count = int | float
"""A whole number, which may be written as 1e6."""
Counts = Count | Iterable[Count]
Numbers = float | Iterable[float]
Data = Any
"""A path, a networkx or igraph graph, a NumPy or SciPy matrix, a pandas table, a dict, or a dimod model."""
Earlier = Any
"""The result of an earlier call, or its folder."""
Kernel = Literal["lazy", "metropolis", "glauber", "scan", "checkerboard", "swap", "switch", "tnt", "triadic"]
Start = Literal["ones", "zeros", "empty", "complete", "observed", "random", "checkerboard", "worst"] | int | Data
"""A name, a number of ones, or the state itself."""


class HostOptions(TypedDict, total=False):
    threads: int | None
    progress: bool


class DeviceOptions(HostOptions, total=False):
    backend: Literal["auto", "gpu", "cpu", "reference"]
    device: str | int | None


class StoreOptions(HostOptions, total=False):
    out: FilePath | None


class EnsembleOptions(DeviceOptions, StoreOptions, total=False):
    chains: Count | None
    seed: int | None
    batch: Count | None
    simd: str | None


class ShardOptions(EnsembleOptions, total=False):
    shard: tuple[int, int] | str | None


class NetworkOptions(TypedDict, total=False):
    vertices: Counts | None
    graph: Data
    attributes: Data
    dyadic: Mapping[str, Data] | None
    directed: bool
    undirected: bool
    bipartite: int | None
    simplify: bool
    format: Literal["edges", "matrix", "graphml", "gexf", "gml", "pajek", "mtx", "dimacs"] | None
    header: bool | None
    first_index: Literal[0, 1] | None
    weight: str | None
    relation: str | int | None
    encoding: str | None


class TargetOptions(TypedDict, total=False):
    theta: Numbers | None
    p: Numbers | None
    penalty: Numbers | None
    curie_weiss: Numbers | None
    levels: FilePath | Iterable[float] | None
    ising: Numbers | None
    hardcore: Numbers | None
    field: float | None
    spins: Literal["pm1", "01"] | None
    lattice: str | int | Sequence[str | int | Sequence[int]] | None
    boundary: Literal["periodic", "free", "plus"] | None
    regular: int | None
    graph_seed: Counts | None
    couplings: Data
    polynomial: Data
    fields: Data
    pairs: Literal["once", "twice", "sum"] | None
    maximise: bool
    density: Numbers | None
    drift: Numbers | None
    east: Numbers | None
    fa: Numbers | None
    n: Counts | None
    kernel: Kernel | None


class FormulaOptions(TypedDict, total=False):
    formula: str | None
    coef: Mapping[str, float | str] | Iterable[float | str] | float | None
    coef_file: FilePath | None
    max_degree: int | None
    max_out_degree: int | None
    max_in_degree: int | None
    constraint: Literal["edges", "degrees", "odegrees", "idegrees"] | None
    fixed: Data
    fixed_blocks: str | None
    free_blocks: str | None
    missing: Data


class ModelOptions(TargetOptions, FormulaOptions, NetworkOptions, total=False):
    start: Start | None
    start_file: Data


class MonitorOptions(TypedDict, total=False):
    monitor: str | None


class CurveOptions(ModelOptions, total=False):
    steps: Count | None
    points: int | None
    times: Counts | None
    eps: Numbers


class ObserveOptions(CurveOptions, MonitorOptions, total=False):
    observe: str | Iterable[str] | None


class RunOptions(ObserveOptions, ShardOptions, total=False):
    weights: Data
    traces: Count | None


class ExactOptions(ObserveOptions, StoreOptions, total=False):
    weights: Data
    bounds: bool
    stationary: bool


class SweepOptions(ObserveOptions, ShardOptions, total=False):
    exact: bool


class CoupleOptions(CurveOptions, ShardOptions, total=False):
    coupling: Literal["sites", "two-stage"]


class StatsOptions(NetworkOptions, total=False):
    formula: str


class SearchOptions(ModelOptions, total=False):
    eps: float
    max_steps: Count | None
    fit: Earlier


class BurninOptions(SearchOptions, MonitorOptions, EnsembleOptions, total=False):
    pass


class DrawOptions(SearchOptions, ShardOptions, total=False):
    steps: Count | None
    burnin: Earlier


class GofOptions(DrawOptions, total=False):
    distributions: str | Iterable[str] | None


class SampleOptions(DrawOptions, MonitorOptions, total=False):
    graphs: Count | None


class FitOptions(FormulaOptions, NetworkOptions, EnsembleOptions, total=False):
    target_stats: Mapping[str, float] | Numbers | None
    no_check: bool
    kernel: Kernel | None
    max_steps: Count | None


class ViewOptions(ModelOptions, DeviceOptions, total=False):
    out: FilePath
    steps: Count | None
    seed: int | None


class MergeOptions(StoreOptions, total=False):
    allow_missing: bool


class BenchOptions(DeviceOptions, StoreOptions, total=False):
    n: Counts
    seconds: float
