"""Results as arrays, tables, graphs and figures."""

import copy
import pathlib
import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import flipmix


def test_a_curve_is_rows_columns_and_a_table():
    result = flipmix.exact(levels=[1.0] * 8, times=[0, 10, 20])
    assert result.curve.t.tolist() == [0, 10, 20]
    assert result.curve[0].tv == result.curve["tv"][0] == pytest.approx(1 - 2**-8)
    for table in (result.to_pandas(), result.curve.to_pandas(), pd.DataFrame(result.curve)):
        assert np.allclose(table.tv, result.curve.tv, rtol=1e-14)
    with pytest.raises(AttributeError, match="mixing_times"):
        _ = result.burnin


def test_drawn_graphs_have_the_users_vertices_and_the_counted_statistics(tmp_path):
    grid = nx.grid_2d_graph(3, 3)
    nx.set_node_attributes(grid, {vertex: vertex[0] for vertex in grid}, "row")
    model = {"graph": grid, "formula": "edges + triangle", "coef": {"triangle": 0.2, "edges": -1}}
    sample = flipmix.sample(**model, chains=20, graphs=20, seed=1, out=tmp_path)
    for graph, matrix, values in zip(sample.to_networkx(), sample.states, sample.values, strict=True):
        assert dict(graph.nodes(data=True)) == dict(grid.nodes(data=True))
        assert np.array_equal(nx.to_numpy_array(graph), matrix)
        assert values.tolist() == [graph.number_of_edges(), sum(nx.triangles(graph).values()) / 3]
    assert np.array_equal(flipmix.load(tmp_path).states, sample.states)


def test_plot_draws_the_curve_on_the_given_axes():
    result = flipmix.exact(n=64)
    _, ax = pyplot.subplots()
    assert result.plot(ax) is ax
    assert np.array_equal(ax.lines[0].get_ydata(), result.curve.tv)


def test_every_kind_of_mark_is_drawn():
    fit = flipmix.gof(graph=nx.florentine_families_graph(), p=0.2, chains=100, seed=1)
    for ax, charts in [
        (fit.plot(), 4),
        (flipmix.exact(n=12, start="worst").plot(figure="starts"), 2),
        (flipmix.sweep(n=[16, 32], exact=True).plot(figure="profile"), 2),
        (flipmix.run(n=16, chains=500, seed=1).plot(figure="cloud"), 1),
    ]:
        ax.figure.canvas.draw()
        assert len(ax.figure.axes) == charts


def test_a_notebook_shows_the_summary_and_the_figure_with_names_as_text():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, dict(enumerate([1, 2, 3])), "<b>")
    shown = flipmix.sample(graph=graph, formula="nodecov('<b>')", coef=[0.1], seed=1)._repr_html_()
    assert "nodecov.&lt;b&gt;" in shown and "<b>" not in shown and "<img" in shown


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))])
def test_a_copy_is_the_whole_result_and_saves_as_out_would(duplicate, tmp_path):
    run = flipmix.run(ising=0.2, lattice=(3, 3), traces=2, chains=200, seed=1, out=tmp_path / "direct")
    twin = duplicate(duplicate(run))
    assert (twin.to_dict(), repr(twin)) == (run.to_dict(), repr(run))
    assert np.array_equal(twin.traces, run.traces) and twin.to_pandas("traces").equals(run.to_pandas("traces"))
    twin.save(tmp_path / "saved")
    for path in (tmp_path / "direct").iterdir():
        # The SVGs of one process number their clip paths on.
        assert path.read_bytes() == (tmp_path / "saved" / path.name).read_bytes() or path.suffix == ".svg"
    sample = flipmix.sample(graph=nx.grid_2d_graph(2, 2), p=0.5, chains=5, seed=1)
    assert [graph.edges for graph in duplicate(sample).to_networkx()] == [graph.edges for graph in sample.to_networkx()]
    with pytest.raises(ValueError, match="another result"):
        duplicate(sample).save(tmp_path / "saved")


def test_null_networks_are_of_the_kind_that_went_in():
    karate = nx.Graph(nx.karate_club_graph().edges())
    options = {"constraint": "degrees", "monitor": "triangle", "chains": 50, "steps": 2000, "seed": 1}
    drawn = flipmix.sample(graph=karate, fixed=[(0, 1)], **options)
    assert all(dict(graph.degree) == dict(karate.degree) and graph.has_edge(0, 1) for graph in drawn.graphs)
    assert drawn.statistics.observed[1] == 45 and 2 / 51 <= drawn.statistics.p[1] <= 1

    two_modes = igraph.Graph.Bipartite([True, False, True, False, False], [(0, 1), (0, 3), (2, 1), (2, 4)])
    for graph in flipmix.sample(graph=two_modes, **options).graphs:
        assert isinstance(graph, igraph.Graph) and graph.degree() == two_modes.degree()
        assert graph.vs["type"] == two_modes.vs["type"]


def test_a_fit_goes_on_to_draws_of_the_users_own_vertices():
    grid = nx.grid_2d_graph(3, 3)
    fitted = pickle.loads(pickle.dumps(flipmix.fit(graph=grid, formula="edges", seed=1)))
    assert fitted.coefficients.estimate[0] == pytest.approx(np.log(12 / 24))
    assert fitted.covariance[0][0] == pytest.approx(1 / 12 + 1 / 24)
    assert set(flipmix.sample(fit=fitted, chains=5, seed=1).graphs[0]) == set(grid)
    without = flipmix.fit(graph=grid, formula="edges + triangle", seed=1)
    assert without.coefficients.estimate[1] == -np.inf
    assert flipmix.gof(fit=without, distributions=["esp"], chains=20, seed=1).steps == 2 * without.burnin
    with pytest.raises(ValueError, match="a result of flipmix.burnin"):
        flipmix.sample(burnin=fitted)
    with pytest.raises(flipmix.NoAnswer, match="unreachable"):
        flipmix.fit(vertices=5, formula="edges", target_stats={"edges": 11})


def test_a_result_in_memory_gives_the_page_of_its_folder(tmp_path):
    result = flipmix.run(n=16, chains=200, seed=1, out=tmp_path / "kept")
    pages = [flipmix.view(result, out=tmp_path / "page").file, flipmix.view(tmp_path / "kept").file]
    assert len({pathlib.Path(page).read_text() for page in pages}) == 1
