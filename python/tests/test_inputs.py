"""Python's objects mean what their own libraries take them to mean."""

from decimal import Decimal

import dimod
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import flipmix


def observed(formula, **keywords):
    statistics = flipmix.stats(formula=formula, **keywords).statistics
    return dict(zip(statistics.name, statistics.observed, strict=True))


@pytest.mark.parametrize(
    "convert",
    [
        lambda graph: graph,
        igraph.Graph.from_networkx,
        nx.to_numpy_array,
        lambda graph: nx.to_numpy_array(graph) > 0,
        nx.to_scipy_sparse_array,
        nx.to_pandas_adjacency,
        nx.to_pandas_edgelist,
        lambda graph: list(graph.edges),
    ],
)
@pytest.mark.parametrize("graph", [nx.florentine_families_graph(), nx.wheel_graph(7)])
def test_one_graph_in_any_form_has_the_same_statistics(graph, convert):
    expected = {"edges": graph.number_of_edges(), "triangle": sum(nx.triangles(graph).values()) / 3}
    assert observed("edges + triangle", graph=convert(graph)) == expected


def test_numbered_columns_are_no_edge_and_an_index_gives_the_vertices():
    edges = [(3, 0), (0, 2), (1, 2)]
    table = pd.DataFrame({"group": list("aabb"), "x": [1, 10, 100, 1000]})
    matrix = nx.to_numpy_array(nx.Graph(edges), nodelist=range(4))
    for graph in (nx.Graph(edges), pd.DataFrame(edges), np.array(edges), matrix):
        for attributes in (table, table.iloc[[2, 0, 3, 1]]):
            assert observed("edges + nodecov('x')", graph=graph, attributes=attributes) == {
                "edges": 3,
                "nodecov.x": 1212,
            }


@pytest.mark.parametrize("header", ["node_id", "PupilID", "pupil"])
def test_a_column_of_ids_comes_before_the_numbers_of_the_rows(header):
    table = pd.DataFrame({header: [2, 0, 3, 1], "x": [100, 1, 1000, 10]})
    graph = nx.Graph([(3, 0), (0, 2), (1, 2)])
    assert observed("nodecov('x')", graph=graph, attributes=table) == {"nodecov.x": 1212}


def test_direction_and_modes_come_with_the_graph():
    arcs = nx.DiGraph([(0, 1), (1, 0), (1, 2)])
    assert observed("edges + mutual", graph=arcs) == {"edges": 3, "mutual": 1}
    assert observed("mutual", graph=nx.to_numpy_array(arcs), directed=True) == {"mutual": 1}
    for graph in (nx.complete_bipartite_graph(2, 3), igraph.Graph.Full_Bipartite(2, 3)):
        assert observed("b1star(3)", graph=graph) == {"b1star3": 2}
    assert observed("b1star(3)", graph=np.ones((2, 3)), bipartite=2) == {"b1star3": 2}


def test_weights_are_never_dropped_in_silence():
    with pytest.raises(ValueError, match="`simplify`"):
        flipmix.stats(graph=nx.karate_club_graph())
    assert observed("nodematch('club')", graph=nx.karate_club_graph(), simplify=True) == {"nodematch.club": 67}


@pytest.mark.parametrize("convert", [lambda graph: graph, igraph.Graph.from_networkx, lambda g: list(g.edges.data())])
def test_the_only_value_of_the_edges_is_their_weight(convert):
    def energy(graph, **keywords):
        return flipmix.sample(ising=1, couplings=convert(graph), steps=0, chains=1, **keywords).values[0, 1]

    glass = nx.Graph([(0, 1, {"J": np.float32(-3)}), (1, 2, {"J": 0.25})])
    assert energy(glass) == 2.75
    nx.set_edge_attributes(glass, 4, "km")
    assert energy(glass, weight="km") == -8
    with pytest.raises(ValueError, match="choose one with `weight`"):
        energy(glass)
    glass.add_edge(0, 2, km=1)
    with pytest.raises(ValueError, match='has no "J"'):
        energy(glass, weight="J")


def test_text_stays_text_in_attributes_and_coefficients():
    codes = ["01", "1", 'a, "b" <c>=2', "NA"]
    table = pd.DataFrame({"code": codes}, index=pd.Index(list("wxyz"), name="name"))
    graph = nx.path_graph("wxyz")
    expected = dict(zip([f"nodefactor.code.{code}" for code in codes], [1, 2, 2, 1], strict=True))
    assert observed("nodefactor('code', levels=TRUE)", graph=graph, attributes=table) == expected
    nx.set_node_attributes(graph, table.code.to_dict(), "code")
    assert observed("nodefactor('code', levels=TRUE)", graph=graph) == expected
    coef = pd.Series({f"nodefactor.code.{codes[2]}": -np.inf, "edges": 0})
    sample = flipmix.sample(graph=graph, formula="edges + nodefactor('code')", coef=coef, start="empty", seed=1)
    assert {graph.degree["y"] for graph in sample.to_networkx()} == {0}


def test_a_covariate_is_matched_by_position_or_by_name():
    distances = np.abs(np.subtract.outer(np.arange(4), np.arange(4)))
    graph = nx.Graph([("a", "b"), ("a", "c"), ("a", "d")])
    shuffled = pd.DataFrame(distances, index=list("abcd"), columns=list("abcd")).loc[list("cadb"), list("dbca")]
    for matrix in (distances, shuffled):
        assert observed("edgecov('d')", graph=graph, dyadic={"d": matrix}) == {"edgecov.d": 6}


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("convert", [lambda model: model, dimod.to_networkx_graph])
def test_a_dimod_model_has_its_own_boltzmann_law(vartype, convert):
    model = dimod.BQM({"a": 0.6, ("b", 1): -0.3, 2: 0.0}, {("a", 2): -0.8, (2, ("b", 1)): 0.5}, 7.0, vartype)
    sample = flipmix.sample(ising=1, couplings=convert(model), chains=20_000, seed=1)
    assert any("offset of 7" in note for note in sample.notes)
    energies = model.energies((sample.states, sample.names))
    assert np.allclose(energies - model.offset, sample.values[:, 1])
    levels = dimod.ExactSolver().sample(model).record.energy
    error = energies.std() / np.sqrt(len(energies))
    right, turned = (abs(energies.mean() - np.average(levels, weights=np.exp(sign * levels))) for sign in (-1, 1))
    assert right < 4 * error < turned


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_a_dimod_polynomial_has_its_own_boltzmann_law(vartype):
    polynomial = dimod.BinaryPolynomial({("a", "b", 3): 0.9, ("a",): -0.4, (3, "d"): 0.5, (): 2.0}, vartype)
    sample = flipmix.sample(ising=1, polynomial=polynomial, chains=20_000, seed=1)
    assert any("offset of 2" in note for note in sample.notes)
    energies = polynomial.energies((sample.states, sample.names))
    assert np.allclose(energies - 2, sample.values[:, 1])
    levels = dimod.ExactPolySolver().sample_poly(polynomial).record.energy
    error = energies.std() / np.sqrt(len(energies))
    right, turned = (abs(energies.mean() - np.average(levels, weights=np.exp(sign * levels))) for sign in (-1, 1))
    assert right < 4 * error < turned


def test_a_polynomial_as_a_dict_is_that_of_its_file(tmp_path):
    (tmp_path / "terms.txt").write_text("0 1 2 0.5\n3 -1\n2 3 0.25\n")
    forms = [{(0, 1, 2): 0.5, 3: -1, frozenset([3, 2]): 0.25}, tmp_path / "terms.txt"]
    assert len({flipmix.sample(ising=0.5, polynomial=form, seed=1).digest for form in forms}) == 1


def test_exclusion_takes_a_graph_and_a_start():
    start = [1, 0, 0, 1, 0, 0]
    sample = flipmix.sample(density=1 / 3, graph=nx.cycle_graph(6), start=start, steps=0, chains=2, seed=1)
    assert sample.states.tolist() == [start, start]


def test_couplings_as_a_matrix_a_dict_or_a_graph_are_one_model():
    entries = {(0, 0): 0.25, (0, 1): -0.5, (0, 2): 0.75, (1, 2): 1.5}
    graph = nx.Graph((i, j, {"weight": weight}) for (i, j), weight in entries.items())
    forms = [entries, graph, nx.to_numpy_array(graph), nx.to_pandas_adjacency(graph), nx.to_scipy_sparse_array(graph)]
    assert len({flipmix.sample(ising=0.5, couplings=form, seed=1).digest for form in forms}) == 1


def test_fields_come_by_name_by_position_or_as_an_attribute():
    def energy(couplings, **keywords):
        return flipmix.sample(ising=1, couplings=couplings, start=[1, 1, -1], steps=0, chains=1, **keywords).values[
            0, 1
        ]

    graph, fields = nx.path_graph("abc"), {"c": 100, "a": 1, "b": 10}
    assert {energy(graph, fields=form) for form in (fields, pd.Series(fields), [1, 10, 100])} == {89}
    with pytest.raises(ValueError, match='"b" has no field'):
        energy(graph, fields={"a": 1, "c": 2})
    nx.set_node_attributes(graph, {"a": Decimal(1), "b": np.array(10.0), "c": 100}, "h")
    assert energy(graph, fields="h") == 89
    with pytest.raises(ValueError, match="as `fields`"):
        energy(graph)


def test_a_start_in_any_form_is_traced_in_the_order_of_observe():
    grid = np.array([[1, -1, -1, 1], [1, 1, -1, -1], [-1, -1, -1, 1]])
    energy = -(grid * np.roll(grid, 1, 0) + grid * np.roll(grid, 1, 1)).sum()
    weights = {"ramp": np.arange(12).reshape(3, 4)}
    by_name = {site + 1: value for site, value in reversed(list(enumerate(grid.ravel())))}
    job = {"ising": 0.2, "lattice": (3, 4), "observe": ["energy", "ramp", "ones"], "times": [0, 5], "chains": 9}
    for start in (grid, grid > 0, grid.tolist(), grid.ravel(), np.asfortranarray(grid), pd.DataFrame(grid), by_name):
        traces = flipmix.run(**job, start=start, weights=weights, traces=7).traces
        assert traces.shape == (7, 2, 3)
        assert (traces[:, 0] == [energy, (weights["ramp"] * grid).sum(), 5]).all()
    with pytest.raises(ValueError, match="^`start`: the start has 4 rows of 3 values"):
        flipmix.run(**job, start=grid.T)


def test_a_drawn_graph_can_start_a_chain():
    model = {"graph": nx.florentine_families_graph(), "formula": "edges + triangle", "coef": [-1, 0.1], "chains": 1}
    sample = flipmix.sample(**model, steps=500, seed=1)
    for start in (sample.states[0], sample.to_networkx()[0]):
        assert np.array_equal(flipmix.sample(**model, start=start, steps=0).states, sample.states)


def test_a_sweep_takes_a_list_of_graphs():
    job = {"ising": 0.2, "chains": 300, "seed": 1}
    result = flipmix.sweep(**job, graph=[nx.cycle_graph(9), nx.to_numpy_array(nx.cycle_graph(5))])
    assert result.points.graph.tolist() == ["graph[1]", "graph[0]"]
    assert result.digest == flipmix.sweep(**job, lattice=[5, 9]).digest


def test_objects_never_pass_through_files(monkeypatch):
    monkeypatch.setattr("builtins.open", None)
    monkeypatch.setattr("tempfile.mkdtemp", None)
    assert observed("edges", graph=nx.path_graph(3), attributes={"name": [0, 1, 2], "x": [1, 2, 4]}) == {"edges": 2}


def test_a_bare_matrix_follows_the_order_of_vertices_that_are_numbered_out_of_order():
    graph = nx.Graph([(4, 2), (0, 1), (1, 4), (3, 1)])
    model = {"graph": graph, "p": 0.5, "chains": 1, "steps": 0}
    assert np.array_equal(flipmix.sample(**model, start=nx.to_numpy_array(graph)).states[0], nx.to_numpy_array(graph))


def test_rows_of_weights_keep_their_names_and_doubtful_arrays_are_refused():
    model = {"ising": 0.1, "spins": "01", "graph": nx.path_graph("abc"), "start": {"c": 0, "a": 1, "b": 0}}
    weights = {"x": pd.Series({"c": 100, "b": 10, "a": 1}), "y": {"b": 0, "a": 7, "c": 0}}
    result = flipmix.exact(**model, weights=weights, observe=["x", "y"], times=[0])
    assert [statistic.curve[0].mean for statistic in result.statistics] == [1, 7]
    for start, cause in [(np.zeros((4, 3, 5)), "shape"), (np.ma.masked_all((3, 4, 5)), "finite")]:
        with pytest.raises(ValueError, match=cause):
            flipmix.run(ising=0.1, lattice=(3, 4, 5), start=start)
