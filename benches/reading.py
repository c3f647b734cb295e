"""Times the readers on dense files of 2,048 vertices, and on hostile files. For Linux.

cargo build --release
python benches/reading.py
"""

import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import flipmix

VERTICES = 2048
Edges = Callable[[], Iterator[tuple[int, int]]]


def edge_list(edges: Edges) -> Iterator[str]:
    yield "from,to\n"
    yield from (f"v{i},v{j}\n" for i, j in edges())


def matrix(edges: Edges) -> Iterator[str]:
    rows = [bytearray(b"0" * VERTICES) for _ in range(VERTICES)]
    for i, j in edges():
        rows[i][j] = rows[j][i] = ord("1")
    yield from (",".join(row.decode()) + "\n" for row in rows)


def graphml(edges: Edges) -> Iterator[str]:
    yield '<graphml><graph edgedefault="undirected">\n'
    yield from (f'    <node id="v{i}"/>\n' for i in range(VERTICES))
    yield from (f'    <edge source="v{i}" target="v{j}"/>\n' for i, j in edges())
    yield "</graph></graphml>\n"


def gexf(edges: Edges) -> Iterator[str]:
    yield '<gexf><graph defaultedgetype="undirected"><nodes>\n'
    yield from (f'      <node id="{i}" label="v{i}"/>\n' for i in range(VERTICES))
    yield "</nodes><edges>\n"
    yield from (f'      <edge source="{i}" target="{j}" id="{k}"/>\n' for k, (i, j) in enumerate(edges()))
    yield "</edges></graph></gexf>\n"


def gml(edges: Edges) -> Iterator[str]:
    yield "graph [\n"
    yield from (f'  node [\n    id {i}\n    label "v{i}"\n  ]\n' for i in range(VERTICES))
    yield from (f"  edge [\n    source {i}\n    target {j}\n  ]\n" for i, j in edges())
    yield "]\n"


def pajek(edges: Edges) -> Iterator[str]:
    yield f"*Vertices {VERTICES}\n*Edges\n"
    yield from (f"{i + 1} {j + 1} 1.0\n" for i, j in edges())


def matrix_market(edges: Edges) -> Iterator[str]:
    yield f"%%MatrixMarket matrix coordinate pattern symmetric\n{VERTICES} {VERTICES} {sum(1 for _ in edges())}\n"
    yield from (f"{i + 1} {j + 1}\n" for i, j in edges())


def random_edges(density: float) -> Edges:
    def edges() -> Iterator[tuple[int, int]]:
        rng = random.Random(1)
        return ((i, j) for i in range(VERTICES) for j in range(i) if rng.random() < density)

    return edges


# Each is an opening, and a piece that is repeated up to 100 MB.
HOSTILE = {
    "one long row": ("", "0,"),
    "one long cell": ('"', "a"),
    "one edge again and again": ("", "a b\n"),
    "empty rows": ("a b\n", "\n"),
    "deep XML": ("<graphml>", "<a>"),
    "a wide node": ('<graphml><graph><node id="a">', "<data/>"),
    "deep GML": ("graph [ node [ ", "a [ "),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph")
        for write in (edge_list, matrix, graphml, gexf, gml, pajek, matrix_market):
            figures = []
            for density in (1.0, 0.1):
                with path.open("w") as file:
                    file.writelines(write(random_edges(density)))
                best = min((flipmix(f"stats --graph {path}") for _ in range(3)), key=lambda timing: timing.seconds)
                figures.append(f"{best.answer['edges']} edges in {best.seconds:.2f} s and {best.megabytes:.0f} MB")
            print(f"{write.__name__}: {'; '.join(figures)}", flush=True)
        for label, (opening, piece) in HOSTILE.items():
            with path.open("w") as file:
                file.writelines([opening] + [piece * (10**6 // len(piece))] * 100)
            timing = flipmix(f"stats --graph {path}", may_refuse=True)
            outcome = "read" if timing.answer else "refused"
            print(f"{label}: {outcome} in {timing.seconds:.2f} s and {timing.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
