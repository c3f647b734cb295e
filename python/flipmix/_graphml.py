"""GraphML, which keeps isolated vertices, direction, and the types of attributes."""

import numbers
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TextIO
from xml.sax.saxutils import escape, quoteattr

import numpy as np

Vertices = Mapping[Hashable, Mapping[str, Any]]
"""Each vertex with its attributes."""
Edge = tuple[Hashable, Hashable, Any]
"""Two ends, and a weight or None."""


def write_graphml(vertices: Vertices, edges: Iterable[Edge], is_directed: bool, file: TextIO) -> dict[str, Hashable]:
    """Returns the vertices by the text that stands for each."""
    labels = {str(vertex): vertex for vertex in vertices}
    if len(labels) < len(vertices):
        raise ValueError('two of its vertices, such as 1 and "1", are the same as text')
    columns: dict[str, dict[Hashable, Any]] = {}
    for vertex, attributes in vertices.items():
        for name, value in attributes.items():
            if _is_value(value):
                columns.setdefault(str(name), {})[vertex] = value
    kinds = [_kind(column.values()) for column in columns.values()]

    file.write('<graphml>\n<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n')
    for key, (name, kind) in enumerate(zip(columns, kinds, strict=True)):
        file.write(f'<key id="{key}" for="node" attr.name={quoteattr(name)} attr.type="{kind}"/>\n')
    file.write(f'<graph edgedefault="{"directed" if is_directed else "undirected"}">\n')
    ids = {vertex: quoteattr(text) for text, vertex in labels.items()}
    for vertex in vertices:
        cells = ((key, column[vertex]) for key, column in enumerate(columns.values()) if vertex in column)
        data = "".join(f'<data key="{key}">{_spelled(value, kinds[key])}</data>' for key, value in cells)
        file.write(f"<node id={ids[vertex]}>{data}</node>\n")
    for tail, head, weight in edges:
        data = "" if weight is None else f'<data key="weight">{float(weight)!r}</data>'
        file.write(f"<edge source={ids[tail]} target={ids[head]}>{data}</edge>\n")
    file.write("</graph>\n</graphml>\n")
    return labels


def _is_value(value: object) -> bool:
    """None and NaN are missing, and no term could use a position or another object."""
    return isinstance(value, str | numbers.Real | np.bool_) and value == value


def _kind(values: Iterable[object]) -> str:
    kinds: dict[str, Any] = {"boolean": (bool, np.bool_), "long": numbers.Integral, "double": numbers.Real}
    return next((kind for kind, types in kinds.items() if all(isinstance(value, types) for value in values)), "string")


def _spelled(value: Any, kind: str) -> str:
    if kind == "string":
        return escape(str(value))
    if kind == "boolean":
        return "true" if value else "false"
    return str(int(value)) if kind == "long" else repr(float(value))
