"""Python's objects as the arrays, graphs and tables that flipmix takes in place of files.

Objects are known by what they can do, so none of their libraries is imported.
"""

import csv
import io
import numbers
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

NAME_COLUMNS = ("name", "names", "id", "node", "vertex", "label")

Vertices = Mapping[Hashable, Mapping[str, Any]]
"""Each vertex with its attributes."""
Edge = tuple[Hashable, Hashable, Mapping[str, Any]]
"""Two ends, and the edge's attributes."""
Term = tuple[list[Hashable], float]
"""Some sites, and the coefficient of their product."""


@dataclass(frozen=True)
class Array:
    shape: tuple[int, ...]
    values: bytes
    names: list[str]


@dataclass(frozen=True)
class Sparse:
    shape: tuple[int, int]
    entries: bytes


@dataclass(frozen=True)
class Graph:
    labels: dict[str, Hashable]
    """The user's own vertices, by the text that stands for each."""
    attributes: list[tuple[str, str, list[str]]]
    edges: bytes
    edge_values: list[tuple[str, list[str]]]
    is_directed: bool | None

    @property
    def names(self) -> list[str]:
        return list(self.labels)


@dataclass(frozen=True)
class Table:
    csv: str


Content = Array | Sparse | Graph | Table


def is_graph(value: object) -> bool:
    """Whether it is a graph, a model or a matrix of some library."""
    return any(hasattr(value, name) for name in ("nodes", "get_edgelist", "tocoo", "vartype"))


def of_numbers(value: Any) -> Content:
    """An array; or rows by name, as in a dict, a pandas series or a pandas table."""
    if hasattr(value, "columns"):
        return Table(value.rename_axis(index=None).to_csv(quoting=csv.QUOTE_NONNUMERIC))
    if hasattr(value, "items"):
        rows = dict(value.items())
        if any(hasattr(row, "items") for row in rows.values()):
            return _rows_by_site(rows)
        # A row of weights may come as a grid.
        return _array([np.ravel(row) for row in rows.values()], [str(name) for name in rows])
    return _array(value, [])


def of_attributes(value: Any) -> Content:
    if hasattr(value, "columns"):
        return _vertex_table(value)
    if not isinstance(value, Mapping):
        raise TypeError("give a path, a pandas table or a dict of columns")
    return _table([value.keys(), *zip(*value.values(), strict=True)])


def of_pairs(value: Any, may_list_edges: bool) -> Content:
    """A graph, or a value for each pair of vertices. With `may_list_edges`, an array of two columns may be edges."""
    if hasattr(value, "columns"):
        return _pair_table(value)
    if hasattr(value, "nodes"):
        return _graph(dict(value.nodes(data=True)), value.edges(data=True), value.is_directed())
    if hasattr(value, "vartype"):
        return of_dimod_model(value)
    if hasattr(value, "get_edgelist"):
        return _igraph(value)
    if hasattr(value, "tocoo"):
        matrix = value.tocoo(copy=True)
        matrix.sum_duplicates()
        return Sparse(matrix.shape, _doubles(np.column_stack([matrix.row, matrix.col, matrix.data])))
    if isinstance(value, Mapping):
        return _edge_list([_edge(tail, head, weight) for (tail, head), weight in value.items()])
    if isinstance(value, list) and value and all(isinstance(row, tuple) for row in value):
        return _edge_list([_edge(*row) for row in value])
    matrix = np.ma.asarray(value, dtype=float).filled(np.nan)
    if matrix.ndim != 2:
        raise TypeError("give a path, a graph, a matrix, a table, or a list of pairs")
    if may_list_edges and matrix.shape[0] != matrix.shape[1] == 2 and matrix.max(initial=0) > 1:
        return _edge_list([_edge(*row) for row in np.asarray(value).tolist()])
    return _array(matrix, [])


def terms_of(value: Any) -> list[Term]:
    """Those of a dict or of dimod's BinaryPolynomial. A key is a tuple or a set of sites, or else one site."""
    if not isinstance(value, Mapping):
        raise TypeError("give a path, a dict from tuples of sites to coefficients, or dimod's BinaryPolynomial")

    def sites_of(key: Hashable) -> list[Hashable]:
        if isinstance(key, frozenset):
            return _in_order(sorted(key, key=str))
        return list(key) if isinstance(key, tuple) else [key]

    return [(sites_of(key), float(coefficient)) for key, coefficient in value.items()]


def of_terms(terms: list[Term]) -> Table:
    sites = {site for sites, _ in terms for site in sites}
    if len({str(site) for site in sites}) < len(sites):
        raise ValueError('two of its sites, such as 1 and "1", are the same as text')
    as_cell: Any = int if all(isinstance(site, numbers.Integral) for site in sites) else str
    return _table([["sites", "coefficient"], *([*map(as_cell, sites), value] for sites, value in terms)])


def _table(rows: Iterable[Iterable[object]]) -> Table:
    text = io.StringIO()
    # In quotes, text such as "01" or "NA" stays text.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return Table(text.getvalue())


def _rows_by_site(rows: Mapping[Hashable, Any]) -> Table:
    """Each row is a dict or a pandas series."""
    values = [dict(row.items()) if hasattr(row, "items") else {} for row in rows.values()]
    if any(row.keys() != values[0].keys() for row in values):
        raise ValueError("its rows must all name the same sites, or none")
    body = ([str(name), *(float(row[site]) for site in values[0])] for name, row in zip(rows, values, strict=True))
    return _table([["", *map(str, values[0])], *body])


def _doubles(values: Any) -> bytes:
    return np.asarray(values, dtype=np.float64).tobytes()


def _array(values: Any, names: list[str]) -> Array:
    array = np.ma.asarray(values, dtype=np.float64).filled(np.nan)
    return Array(array.shape, array.tobytes(), names)


def _pair_table(table: Any) -> Table:
    """An edge list, or a labelled matrix."""
    is_square = table.shape[0] == table.shape[1] and set(table.index) == set(table.columns)
    if is_square:
        table = table.loc[:, table.index]
    elif list(table.columns) in ([0, 1], [0, 1, 2]):
        table = table.rename(columns={0: "from", 1: "to", 2: "weight"})
    is_labelled = is_square or table.index.dtype.kind not in "iu"
    return Table(table.rename_axis(index=None).to_csv(index=is_labelled, quoting=csv.QUOTE_NONNUMERIC))


def _vertex_table(table: Any) -> Table:
    """The index names the vertices, unless it only numbers the rows beside a column of names or ids."""
    has_names = any(_may_name_vertices(column) for _, column in table.items())
    is_by_index = table.index.name is not None or table.index.dtype.kind not in "iu" or not has_names
    label = "id" if table.index.dtype.kind in "iu" else "name"
    return Table(table.to_csv(index=is_by_index, index_label=table.index.name or label, quoting=csv.QUOTE_NONNUMERIC))


def _may_name_vertices(column: Any) -> bool:
    """Whether a column could, by its header or by holding about the numbers of the rows. The reader then decides."""
    header = str(column.name).lower()
    is_like_rows = column.dtype.kind in "iuf" and (column.between(0, len(column)) & (column % 1 == 0)).mean() > 0.5
    return header in NAME_COLUMNS or bool(column.is_unique and (header.endswith("id") or is_like_rows))


def _graph(vertices: Vertices, edges: Iterable[Edge], is_directed: bool | None) -> Graph:
    labels = {str(vertex): vertex for vertex in vertices}
    if len(labels) < len(vertices):
        raise ValueError('two of its vertices, such as 1 and "1", are the same as text')
    columns: dict[str, dict[Hashable, Any]] = {}
    for vertex, attributes in vertices.items():
        for name, given in attributes.items():
            value = _plain(given)
            # None and NaN are missing, and no term could use a position or another object.
            if isinstance(value, str | numbers.Real | np.bool_) and value == value:
                columns.setdefault(str(name), {})[vertex] = value
    places = {vertex: place for place, vertex in enumerate(vertices)}
    edges = list(edges)
    ends = _doubles([(places[tail], places[head]) for tail, head, _ in edges])
    names = dict.fromkeys(name for _, _, attributes in edges for name in attributes)
    values = [(str(name), [_edge_value(_plain(attributes.get(name))) for _, _, attributes in edges]) for name in names]
    return Graph(labels, [_attribute(*column, vertices) for column in columns.items()], ends, values, is_directed)


def _plain(value: Any) -> Any:
    """A Decimal, or an array of one number, as that number."""
    if isinstance(value, Decimal):
        return float(value)
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def _edge_value(value: Any) -> str:
    """A number keeps all its digits, whatever its type."""
    if value is None:
        return ""
    return repr(float(value)) if isinstance(value, numbers.Real) else str(value)


def _attribute(name: str, values: Mapping[Hashable, Any], vertices: Vertices) -> tuple[str, str, list[str]]:
    kinds: list[tuple[str, Any, Any]] = [
        ("logical", bool | np.bool_, bool),
        ("number", numbers.Integral, int),
        ("number", numbers.Real, float),
        ("text", object, str),
    ]
    kind, _, convert = next(kind for kind in kinds if all(isinstance(value, kind[1]) for value in values.values()))
    return name, kind, [str(convert(values[vertex])) if vertex in values else "" for vertex in vertices]


def _edge(tail: Hashable, head: Hashable, value: Any = None) -> Edge:
    """`value` is its weight, or its attributes."""
    return tail, head, value if isinstance(value, Mapping) else {"weight": value}


def _edge_list(edges: list[Edge]) -> Graph:
    """It declares no direction."""
    return _graph({end: {} for tail, head, _ in edges for end in (tail, head)}, edges, None)


def _igraph(graph: Any) -> Graph:
    names = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
    vertices = {name: vertex.attributes() for name, vertex in zip(names, graph.vs, strict=True)}
    if len(vertices) < graph.vcount():
        raise ValueError("two of its vertices have the same name")
    edges = ((names[edge.source], names[edge.target], edge.attributes()) for edge in graph.es)
    return _graph(vertices, edges, graph.is_directed())


def vartype_of(value: Any) -> str | None:
    """SPIN or BINARY, for a model of dimod's or for the networkx graph that it makes of one."""
    if hasattr(value, "nodes"):
        vartype = next((data["vartype"] for _, data in value.nodes(data=True) if "vartype" in data), None)
    else:
        vartype = getattr(value, "vartype", None)
    name = getattr(vartype, "name", vartype)
    if name not in (None, "SPIN", "BINARY"):
        raise ValueError("its variables must all be SPIN, or all BINARY")
    return None if name is None else str(name)


def bias_name(graph: Any) -> str:
    """The attribute in which a graph of dimod's has its linear biases."""
    names = {str(name) for _, data in graph.nodes(data=True) for name in data} - {"vartype"}
    return names.pop() if len(names) == 1 else "bias"


def of_dimod_graph(graph: Any) -> Graph:
    """Each sign turns, as for the model itself."""

    def turned(data: Mapping[str, Any]) -> dict[str, Any]:
        return {name: -value if isinstance(value, numbers.Real) else value for name, value in data.items()}

    vertices = {site: turned(graph.nodes[site]) for site in _in_order(graph.nodes)}
    return _graph(vertices, [(first, second, turned(data)) for first, second, data in graph.edges(data=True)], False)


def of_dimod_model(model: Any) -> Graph:
    """dimod favours a low sum of biases and flipmix a high one, so each sign turns. A loop holds a field."""
    fields = [_edge(site, site, -bias) for site, bias in model.linear.items() if bias]
    pairs = [_edge(first, second, -bias) for (first, second), bias in model.quadratic.items() if bias]
    return _graph({site: {} for site in _in_order(model.variables)}, fields + pairs, False)


def _in_order(variables: Iterable[Any]) -> list[Any]:
    """Variables that are numbered come in the order of their numbers."""
    sites = list(variables)
    return sorted(sites) if all(isinstance(site, numbers.Integral) for site in sites) else sites
