"""Python's objects as files for flipmix's own readers, which check them as they check any other.

Objects are known by what they can do, so none of their libraries is imported.
"""

import csv
import numbers
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ._graphml import Edge, Vertices, write_graphml

NAME_COLUMNS = ("name", "names", "id", "node", "vertex", "label")


@dataclass(frozen=True)
class Written:
    """What an object says beyond its file."""

    labels: dict[str, Hashable] = field(default_factory=dict)
    """Its vertices, by the text that stands for each."""
    is_binary: bool | None = None
    """Whether its spins are 0 and 1."""
    has_header: bool = False


def write(keyword: str, value: Any, path: Path) -> Written:
    """Writes the value of a keyword."""
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            return _write(keyword, value, file) or Written()
    except (TypeError, ValueError) as error:
        raise ValueError(f"`{keyword}` cannot take this {type(value).__name__}: {error}") from None


def _write(keyword: str, value: Any, file: TextIO) -> Written | None:
    if keyword == "coef":
        _write_rows([("", "x"), *((str(name), float(number)) for name, number in value.items())], file)
    elif keyword == "levels":
        _write_rows(([float(ratio)] for ratio in value), file)
    elif hasattr(value, "columns"):
        if keyword != "attributes":
            return _write_table(value, file)
        _write_vertex_table(value, file)
    elif keyword == "attributes":
        if not isinstance(value, Mapping):
            raise TypeError("give a path, a pandas table or a dict of columns")
        _write_rows([value.keys(), *zip(*value.values(), strict=True)], file)
    elif hasattr(value, "vartype") and keyword == "couplings":
        return _write_dimod(value, file)
    elif hasattr(value, "nodes"):
        edges = value.edges(data="weight")
        return Written(write_graphml(dict(value.nodes(data=True)), edges, value.is_directed(), file))
    elif hasattr(value, "get_edgelist"):
        return _write_igraph(value, file)
    elif hasattr(value, "tocoo"):
        matrix = value.tocoo(copy=True)
        matrix.sum_duplicates()
        _write_matrix(matrix.shape, matrix.row, matrix.col, matrix.data, file)
    elif isinstance(value, Mapping):
        return _write_pairs([(tail, head, weight) for (tail, head), weight in value.items()], file)
    elif isinstance(value, list) and value and all(isinstance(row, tuple) for row in value):
        return _write_pairs([_edge(*row) for row in value], file)
    else:
        matrix = np.asarray(value, dtype=float)
        if matrix.ndim != 2:
            raise TypeError("give a path, a graph, a matrix, a table, or a list of pairs")
        if keyword == "graph" and matrix.shape[0] != matrix.shape[1] == 2 and matrix.max(initial=0) > 1:
            return _write_pairs([_edge(*row) for row in np.asarray(value).tolist()], file)
        rows, columns = np.nonzero(matrix)
        _write_matrix(matrix.shape, rows, columns, matrix[rows, columns], file)
    return None


def _write_rows(rows: Iterable[Iterable[object]], file: TextIO) -> None:
    # In quotes, text such as "01" or "NA" stays text.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)


def _write_table(table: Any, file: TextIO) -> Written:
    """An edge list, or a labelled matrix."""
    is_square = table.shape[0] == table.shape[1] and set(table.index) == set(table.columns)
    if is_square:
        table = table.loc[:, table.index]
    elif list(table.columns) in ([0, 1], [0, 1, 2]):
        table = table.rename(columns={0: "from", 1: "to", 2: "weight"})
    is_labelled = is_square or table.index.dtype.kind not in "iu"
    table.rename_axis(index=None).to_csv(file, index=is_labelled, quoting=csv.QUOTE_NONNUMERIC)
    return Written(has_header=True)


def _write_vertex_table(table: Any, file: TextIO) -> None:
    """The index names the vertices, unless it only numbers the rows beside a column of names or ids."""
    has_names = any(_may_name_vertices(column) for _, column in table.items())
    is_by_index = table.index.name is not None or table.index.dtype.kind not in "iu" or not has_names
    label = "id" if table.index.dtype.kind in "iu" else "name"
    table.to_csv(file, index=is_by_index, index_label=table.index.name or label, quoting=csv.QUOTE_NONNUMERIC)


def _may_name_vertices(column: Any) -> bool:
    """Whether a column could, by its header or by holding about the numbers of the rows. The reader then decides."""
    header = str(column.name).lower()
    is_like_rows = column.dtype.kind in "iuf" and (column.between(0, len(column)) & (column % 1 == 0)).mean() > 0.5
    return header in NAME_COLUMNS or bool(column.is_unique and (header.endswith("id") or is_like_rows))


def _write_matrix(shape: tuple[int, ...], rows: Any, columns: Any, values: Any, file: TextIO) -> None:
    """Matrix Market. A NaN on the diagonal only says that a vertex is no pair."""
    values = values.astype(float)
    kept = (values != 0) & ~(np.isnan(values) & (rows == columns) & (shape[0] == shape[1]))
    file.write(f"%%MatrixMarket matrix coordinate real general\n{shape[0]} {shape[1]} {kept.sum()}\n")
    entries = zip(rows[kept].tolist(), columns[kept].tolist(), values[kept].tolist(), strict=True)
    file.writelines(f"{row + 1} {column + 1} {value!r}\n" for row, column, value in entries)


def _in_order(labels: Iterable[Any]) -> Vertices:
    """Vertices without attributes: numbers in their order, and any others as they come."""
    distinct = list(dict.fromkeys(labels))
    if all(isinstance(label, numbers.Integral) for label in distinct):
        distinct.sort()
    return {label: {} for label in distinct}


def _edge(tail: Hashable, head: Hashable, weight: Any = None) -> Edge:
    return tail, head, weight


def _write_pairs(edges: list[Edge], file: TextIO) -> Written:
    """An edge list, which declares no direction."""
    is_weighted = any(weight is not None for _, _, weight in edges)
    rows = [(_plain(tail), _plain(head), weight)[: 2 + is_weighted] for tail, head, weight in edges]
    _write_rows([("from", "to", "weight")[: 2 + is_weighted], *rows], file)
    return Written({str(end): end for tail, head, _ in edges for end in (tail, head)})


def _plain(label: Hashable) -> int | str:
    return int(label) if isinstance(label, numbers.Integral) else str(label)


def _write_igraph(graph: Any, file: TextIO) -> Written:
    names = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
    vertices = {name: vertex.attributes() for name, vertex in zip(names, graph.vs, strict=True)}
    if len(vertices) < graph.vcount():
        raise ValueError("two of its vertices have the same name")
    weights = graph.es["weight"] if graph.is_weighted() else [None] * graph.ecount()
    edges = ((names[i], names[j], weight) for (i, j), weight in zip(graph.get_edgelist(), weights, strict=True))
    return Written(write_graphml(vertices, edges, graph.is_directed(), file))


def _write_dimod(model: Any, file: TextIO) -> Written:
    """dimod favours a low sum of biases and flipmix a high one, so each sign turns. A loop holds a field."""
    fields = [(site, site, -bias) for site, bias in model.linear.items() if bias]
    pairs = [(first, second, -bias) for (first, second), bias in model.quadratic.items() if bias]
    labels = write_graphml(_in_order(model.variables), fields + pairs, False, file)
    return Written(labels, is_binary=model.vartype.name == "BINARY")
