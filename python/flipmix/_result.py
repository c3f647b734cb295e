"""What the functions return."""

import base64
import functools
import html
import io
import json
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._fields import converted
from ._listener import Listener
from ._options import FilePath
from ._values import path_of

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas

MOST_MATRIX_VERTICES = 2048


class Origin(NamedTuple):
    """What the call knew of the user's own objects."""

    labels: Mapping[str, Hashable]
    """Their vertices, in their order, by the text that stands for each."""
    is_igraph: bool


class _PickledReply:
    """All that a reply says. So a result can go to another process, which need compute nothing again."""

    def __init__(self, reply: _core.Reply) -> None:
        self._answers = {name: getattr(reply, name)() for name in vars(_core.Reply) if not name.startswith("_")}

    def __getattr__(self, name: str) -> Callable[[], Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda: self._answers[name]


class Result:
    """The answer of a command. Each field of its JSON is an attribute; `dir(result)` lists them.

    A list of objects, such as `curve`, is a Table. Printing a result gives the command's summary. It can be
    pickled, copied and saved.
    """

    def __init__(self, reply: _core.Reply, notes: list[str], origin: Origin) -> None:
        self.notes = notes
        """What was read, assumed or dropped."""
        self._reply = reply
        self._origin = origin
        self._json: dict[str, Any] = json.loads(reply.json())

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_json", {})
        if name not in fields:
            raise AttributeError(f"this result has no field {name!r}, only {', '.join(fields)}")
        return vars(self).setdefault(name, self._traces() if name == "traces" else converted(fields[name]))

    def _traces(self) -> NDArray[np.float64]:
        """Chains, times and statistics along the three axes."""
        traces = self._json["traces"]
        shape = (len(traces), len(self._json["curve"]), len(self._json["statistics"]))
        return np.array(traces, dtype=np.float64).reshape(shape)

    def __reduce__(self) -> tuple[type["Result"], tuple[object, ...]]:
        return type(self), (_PickledReply(self._reply), self.notes, self._origin)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._json]

    def __repr__(self) -> str:
        assumed = [note for note in self.notes if note.startswith(("note: ", "warning: "))]
        return "\n".join([*assumed, self._reply.text()])

    def _repr_html_(self) -> str:
        svg = self._reply.svg()
        # The figure takes the place of the summary's chart in text.
        paragraphs = [text for text in repr(self).split("\n\n") if svg is None or "└─" not in text]
        summary = "<pre>" + html.escape("\n\n".join(paragraphs)) + "</pre>"
        if svg is None:
            return summary
        source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        return f'{summary}<img src="{source}" alt="The main figure of this result" style="max-width: 100%">'

    def _specialised(self) -> "Result":
        """This result as a Sample, if it is one."""
        return Sample(self._reply, self.notes, self._origin) if self._json["command"] == "sample" else self

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`, as plain dicts and lists."""
        fields: dict[str, Any] = json.loads(self._reply.json())
        return fields

    def save(self, folder: FilePath) -> None:
        """Writes what `out` would have written, for `flipmix.load`. A folder with another result is refused.

        The result of a command without chains or curves, such as `stats`, is only its summary.json.
        """
        path = path_of("folder", folder)
        stored = self._reply.stored()
        if stored is None:
            Path(path).mkdir(parents=True, exist_ok=True)
            with Path(path, "summary.json").open("x", encoding="utf-8") as file:
                json.dump(self._json, file, indent=2)
            return
        with Listener(shows_progress=False) as listener:
            _core.call("plot", [("out", path), ("threads", 1)], [], stored, listener.hear)

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """One of the tables that `out` would hold, such as "curve" or "histograms"; by default the main one."""
        import pandas

        tables = {name.removesuffix(".csv"): content for name, content in self._reply.tables()}
        content = io.BytesIO(_chosen("table", table, tables))
        return pandas.read_csv(content, keep_default_na=False, na_values=[""])

    def plot(self, ax: Any = None, figure: str | None = None) -> Any:
        """Draws with matplotlib, and returns the axes of the first chart.

        ax: The axes for the first chart, or a list of axes for as many charts. By default, a new figure has them all.
        figure: One of the figures that `out` would hold, such as "curve" or "profile"; by default the main one.
        """
        from ._plot import draw

        figures = {each["name"]: each for each in json.loads(self._reply.figures())}
        return draw(_chosen("figure", figure, figures), ax)


class Sample(Result):
    """The answer of `sample`: a Result that also holds the draws."""

    @functools.cached_property
    def names(self) -> list[Hashable]:
        """The vertices or sites, in the order that the arrays have. Those of a graph object are its own."""
        return [self._origin.labels.get(name, name) for name in self._reply.names() or []]

    @functools.cached_property
    def values(self) -> NDArray[np.float64]:
        """The statistics, with a row for each chain and a column for each of `statistics`."""
        return np.array(self._reply.values() or [], dtype=np.float64).T

    @functools.cached_property
    def edge_lists(self) -> list[NDArray[np.int64]]:
        """For each kept graph, an array with a row for each edge, which holds two places in `names`."""
        graphs = self._reply.edges()
        if graphs is None:
            raise ValueError("this sample has no graphs; the draws of a spin system are in `states`")
        return [np.frombuffer(ends, np.uint32).reshape(-1, 2).astype(np.int64) for ends in graphs]

    @functools.cached_property
    def states(self) -> NDArray[np.int8]:
        """The kept draws: a row of spins for each, or an adjacency matrix for each."""
        spins = self._reply.spins()
        if spins is not None:
            return np.frombuffer(spins, np.int8).reshape(-1, len(self.names)).copy()
        if len(self.names) > MOST_MATRIX_VERTICES:
            raise ValueError("these graphs are too large for matrices; take `edge_lists` or `graphs`")
        matrices = np.zeros((len(self.edge_lists), len(self.names), len(self.names)), np.int8)
        for matrix, edges in zip(matrices, self.edge_lists, strict=True):
            matrix[edges[:, 0], edges[:, 1]] = 1
        return matrices if self.model.directed else matrices | matrices.transpose(0, 2, 1)

    @functools.cached_property
    def graphs(self) -> list[Any]:
        """The kept graphs: igraph's if `graph` was one of those, and otherwise networkx's."""
        return self.to_igraph() if self._origin.is_igraph else self.to_networkx()

    def to_igraph(self) -> list["igraph.Graph"]:
        """The kept graphs, with their vertices' attributes. Those of a graph object keep their order."""
        import igraph

        edge_lists = self.edge_lists
        places = {name: place for place, name in enumerate(self.names)}
        order = [places.pop(name) for name in self._origin.labels.values() if name in places] + [*places.values()]
        columns: dict[str, list[Any]] = {
            attribute: [_typed(cells[place], kind) if cells[place] else None for place in order]
            for attribute, kind, cells in self._reply.attributes()
        }
        names = [self.names[place] for place in order]
        if names != list(range(len(names))):
            columns["name"] = names
        if self.model.bipartite is not None:
            columns["type"] = [place >= self.model.bipartite for place in order]
        numbers = np.argsort(order)
        return [
            igraph.Graph(len(order), numbers[edges].tolist(), self.model.directed, vertex_attrs=columns)
            for edges in edge_lists
        ]

    def to_networkx(self) -> list["networkx.Graph"]:
        """The kept graphs, with their vertices' attributes. Two modes are in the attribute "bipartite"."""
        import networkx

        edge_lists = self.edge_lists
        vertices = networkx.DiGraph() if self.model.directed else networkx.Graph()
        vertices.add_nodes_from(self.names)
        for attribute, kind, cells in self._reply.attributes():
            values = {name: _typed(cell, kind) for name, cell in zip(self.names, cells, strict=True) if cell}
            networkx.set_node_attributes(vertices, values, attribute)
        if self.model.bipartite is not None:
            modes = {name: int(place >= self.model.bipartite) for place, name in enumerate(self.names)}
            networkx.set_node_attributes(vertices, modes, "bipartite")
        graphs = [vertices.copy() for _ in edge_lists]
        for graph, edges in zip(graphs, edge_lists, strict=True):
            graph.add_edges_from((self.names[i], self.names[j]) for i, j in edges.tolist())
        return graphs


def _chosen(what: str, name: str | None, choices: dict[str, Any]) -> Any:
    if not choices:
        raise ValueError(f"this result has no {what}")
    if name is not None and name not in choices:
        raise ValueError(f"`{what}` must be one of {', '.join(choices)}, not {name!r}")
    return choices[name or next(iter(choices))]


def _typed(cell: str, kind: str) -> str | bool | int | float:
    if kind == "logical":
        return cell.lower() == "true"
    if kind == "number":
        return int(cell) if cell.lstrip("-").isdigit() else float(cell)
    return cell
