"""Large networks: switches beside igraph, tnt beside ergm, a burn-in, exact draws, and growth with the size.

cargo build --release
python benches/networks.py [independent] [growth] [burnin] [tnt] [switches]
"""

import random
import statistics
import time
from pathlib import Path

import igraph

from ergm import compare
from timing import flipmix, run_chosen

ONE_CORE = "--backend cpu --threads 1 --seed 1"
FORMULA = "edges + gwesp(0.25, fixed=TRUE)"


def preferential(edges: int, folder: Path) -> tuple[igraph.Graph, str]:
    """A Barabási–Albert graph with five edges for each vertex, and the flags of its null model."""
    igraph.set_random_number_generator(random.Random(1))
    graph = igraph.Graph.Barabasi(edges // 5, 5)
    igraph.set_random_number_generator(None)
    path = folder / f"{edges}.csv"
    path.write_text("from,to\n" + "".join(f"v{tail},v{head}\n" for tail, head in graph.get_edgelist()))
    return graph, f"--graph {path} --constraint degrees {ONE_CORE}"


def switches(folder: Path) -> None:
    """flipmix's time includes reading the file."""
    for edges in (10**5, 10**6):
        graph, flags = preferential(edges, folder)
        turns = []
        for _ in range(3):
            began = time.process_time()
            graph.rewire(n=10 * edges)
            theirs = 10 * edges / (time.process_time() - began)
            timing = flipmix(f"sample {flags} --steps {10 * edges} --chains 16")
            turns.append((160 * edges / timing.cpu_seconds, theirs))
        ours, theirs = (statistics.median(speeds) / 1e6 for speeds in zip(*turns, strict=True))
        print(f"{edges} edges: {ours:.1f} against {theirs:.2f} million a second; {timing.megabytes:.0f} MB", flush=True)


def tnt(_folder: Path) -> None:
    peer = ("network.initialize(50000, directed = FALSE)", FORMULA, "-9.8,1.8", "tnt")
    compare("50,000 vertices", f"--vertices 50000 --formula '{FORMULA}' --coef -9.8,1.8", peer)


def burnin(folder: Path) -> None:
    timing = flipmix(f"burnin {preferential(10**5, folder)[1]}")
    per_edge = timing.answer["burnin_per_edge"]
    print(f"{per_edge:.1f} switches for each edge, in {timing.cpu_seconds:.0f} s and {timing.megabytes:.0f} MB")


def independent(folder: Path) -> None:
    rows = (f"{vertex},{vertex // 3},{18 + vertex * 37 % 6007 / 100}\n" for vertex in range(10**5))
    (folder / "people.csv").write_text("name,home,age\n" + "".join(rows))
    formula = '--formula \'edges + nodematch("home") + absdiff("age")\' --coef -8.5,9,-0.1'
    timing = flipmix(f"sample --attributes {folder}/people.csv {formula} --chains 10 {ONE_CORE}")
    edges = timing.answer["statistics"][0]["mean"]
    print(f"10 draws with {edges:.0f} edges: {timing.cpu_seconds:.1f} s, {timing.megabytes:.0f} MB")


def growth(_folder: Path) -> None:
    for vertices, edges in ((10**4, -8.2), (10**5, -10.5)):
        for kernel in ("tnt", "triadic"):
            model = f"--vertices {vertices} --formula '{FORMULA}' --coef {edges},1.8 --kernel {kernel}"
            timing = flipmix(f"sample {model} --steps 1e7 --chains 2 {ONE_CORE}")
            print(f"{vertices} vertices, {kernel}: {50 * timing.cpu_seconds:.0f} ns a step, {timing.megabytes:.0f} MB")


if __name__ == "__main__":
    # A child's peak of memory is at least this process's, so the large graphs come last.
    run_chosen(independent, growth, burnin, tnt, switches)
