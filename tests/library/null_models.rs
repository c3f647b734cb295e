//! Graph models with constraints, against the enumeration of all graphs.

use super::engines::assert_all_agree;
use super::support::{cpu, ergm, misfit, sample, unnamed};
use crate::chain::Segment;
use crate::experiment::{Burnin, BurninOptions, NotMixedReason, Verdict};
use crate::graph::{Graph, Network, NetworkKind, SparseGraph};
use crate::model::{
    Chain, ChainSettings, Conserved, Ergm, Formula, Kernel, MarkovChain, Restrictions, Start, State, Step,
};
use crate::testing;
use NetworkKind::{Bipartite, Directed, Undirected};

const CHAINS: u32 = 8000;

fn network(kind: NetworkKind, vertices: usize, edges: &[(usize, usize)]) -> Network {
    let network = unnamed(vertices).with_attribute("side", (0..vertices).map(|vertex| vertex % 2)).unwrap();
    network.with_graph(Graph::of_kind(kind, vertices, edges.iter().copied())).unwrap()
}

fn of_kind(kind: NetworkKind) -> Network {
    match kind {
        Undirected => network(kind, 6, &[(0, 1), (0, 2), (0, 3), (1, 2), (1, 4), (3, 5)]),
        Directed => network(kind, 4, &[(0, 1), (1, 2), (2, 0), (2, 3), (3, 1), (0, 3)]),
        Bipartite(_) => network(kind, 7, &[(0, 3), (0, 4), (1, 4), (1, 5), (1, 6), (2, 3)]),
    }
}

fn conserving(conserved: Conserved) -> Restrictions {
    Restrictions { conserved: Some(conserved), ..Restrictions::default() }
}

fn with_formula(network: &Network, kernel: Kernel, restrictions: Restrictions) -> Ergm {
    let terms = match network.kind() {
        Undirected => "gwesp(0.5, TRUE) + kstar(2)",
        Directed => "ttriple + mutual",
        Bipartite(_) => "gwb1dsp(0.5, TRUE) + b2star(2)",
    };
    let formula = format!("edges + {terms} + nodematch('side')");
    ergm(network, &formula, &[-0.3, 0.6, -0.4, 0.7], kernel).with_restrictions(restrictions).unwrap()
}

/// Each graph that keeps what is conserved and the pairs that are held, with its chance.
fn law(model: &Ergm, is_held: impl Fn(usize, usize) -> bool) -> Vec<(Graph, f64)> {
    let observed = model.network().graph().unwrap();
    let (vertices, pairs) = (observed.vertices(), model.network().dyads().all().collect::<Vec<_>>());
    let first_mode = observed.kind().first_mode();
    let conserved = |graph: &Graph| -> Vec<usize> {
        let leaving = (0..first_mode.unwrap_or(vertices)).map(|vertex| graph.degree(vertex));
        let entering = (first_mode.unwrap_or(0)..vertices).map(|vertex| graph.in_degree(vertex));
        match model.restrictions().conserved {
            None => Vec::new(),
            Some(Conserved::Edges) => vec![graph.edge_count()],
            Some(Conserved::Degrees) => leaving.chain(entering).collect(),
            Some(Conserved::OutDegrees) => leaving.collect(),
            Some(Conserved::InDegrees) => entering.collect(),
        }
    };
    let graph = |number: usize| {
        Graph::of_kind(
            observed.kind(),
            vertices,
            (0..pairs.len()).filter(|bit| number >> bit & 1 == 1).map(|bit| pairs[bit]),
        )
    };
    let is_allowed = |graph: &Graph| {
        conserved(graph) == conserved(observed)
            && pairs.iter().all(|&(i, j)| !is_held(i, j) || graph.has(i, j) == observed.has(i, j))
    };
    let weight = |graph: &Graph| {
        let terms = model.statistics().count(graph).into_iter().zip(model.coefficients());
        terms
            .filter(|&(value, _)| value != 0.0)
            .map(|(value, coefficient)| value * coefficient)
            .sum::<f64>()
            .exp()
    };
    let graphs: Vec<_> = (0..1 << pairs.len()).map(graph).filter(is_allowed).collect();
    let total: f64 = graphs.iter().map(weight).sum();
    graphs.into_iter().map(|graph| (graph.clone(), weight(&graph) / total)).collect()
}

fn misfit_of(draws: impl Iterator<Item = Graph>, law: &[(Graph, f64)]) -> f64 {
    let places: std::collections::HashMap<_, _> =
        law.iter().map(|(graph, _)| graph.pack()).zip(0..).collect();
    let mut counts = vec![0.0; law.len()];
    draws.for_each(|graph| counts[places[&graph.pack()]] += 1.0);
    misfit(&counts, &law.iter().map(|&(_, chance)| chance).collect::<Vec<_>>())
}

fn assert_has_law(model: &Ergm, is_held: impl Fn(usize, usize) -> bool) {
    let law = law(model, is_held);
    // The χ² needs ten draws of a graph.
    let chains = CHAINS.max(12 * law.len() as u32);
    let draws =
        sample(model, Start::Observed, 1000, chains, chains).graphs.into_iter().map(|(_, graph)| graph);
    let misfit = misfit_of(draws, &law);
    assert!(misfit < 4.0, "{model}: {misfit}");
}

#[test]
fn each_constraint_has_the_enumerated_law_with_and_without_a_formula() {
    for kind in [Undirected, Directed, Bipartite(3)] {
        for (_, conserved) in Conserved::NAMED.into_iter().take(if kind == Undirected { 2 } else { 4 }) {
            assert_has_law(&Ergm::uniform(of_kind(kind), conserving(conserved)).unwrap(), |_, _| false);
            assert_has_law(&with_formula(&of_kind(kind), Kernel::Tnt, conserving(conserved)), |_, _| false);
        }
    }
}

#[test]
fn held_and_missing_pairs_give_the_law_given_the_others() {
    for kind in [Undirected, Directed, Bipartite(3)] {
        let network = of_kind(kind);
        let listed: Vec<_> = network.dyads().all().step_by(2).collect();
        let pairs = Some(SparseGraph::new(kind, network.names().len(), listed.clone()).unwrap());
        let blocks = Some("nodematch('side')".parse::<Formula>().unwrap().statistics(&network).unwrap());
        let kernels = [(Kernel::Tnt, None), (Kernel::Triadic, None), (Kernel::Tnt, Some(Conserved::Edges))];
        for (kernel, conserved) in kernels {
            let none = Restrictions { conserved, ..Restrictions::default() };
            let model = |restrictions| with_formula(&network, kernel, restrictions);
            assert_has_law(&model(Restrictions { fixed: pairs.clone(), ..none.clone() }), |i, j| {
                listed.contains(&(i, j))
            });
            assert_has_law(&model(Restrictions { missing: pairs.clone(), ..none.clone() }), |i, j| {
                !listed.contains(&(i, j))
            });
            assert_has_law(&model(Restrictions { fixed_blocks: blocks.clone(), ..none.clone() }), |i, j| {
                i % 2 == j % 2
            });
            assert_has_law(&model(Restrictions { free_blocks: blocks.clone(), ..none }), |i, j| {
                i % 2 != j % 2
            });
        }
    }
}

#[test]
fn an_infinite_coefficient_outweighs_all_flips_of_a_switch() {
    let hexagon = network(Undirected, 6, &[(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)]);
    let model = ergm(&hexagon, "triangle + nodematch('side')", &[f64::NEG_INFINITY, 200.0], Kernel::Tnt);
    let model = model.with_restrictions(conserving(Conserved::Degrees)).unwrap();
    assert_eq!(sample(&model, Start::Observed, 500, 200, 0).statistics[0].moments.mean, 0.0);
}

#[test]
fn the_mean_triangles_are_those_of_the_uniform_law() {
    for (edges, graphs, triangles) in [
        (&[(0, 1), (0, 2), (0, 3), (1, 2), (1, 4), (3, 5)][..], 17, 12.0 / 17.0),
        (&[(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)], 70, 2.0 / 7.0),
        (&[(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (4, 5)], 13, 18.0 / 13.0),
    ] {
        let model = Ergm::uniform(network(Undirected, 6, edges), conserving(Conserved::Degrees)).unwrap();
        assert_eq!(law(&model, |_, _| false).len(), graphs);
        let model = model.with_monitor(&"triangle".parse().unwrap()).unwrap();
        let moments = sample(&model, Start::Observed, 500, 40_000, 0).statistics[1].moments;
        assert!((moments.mean - triangles).abs() < 4.0 * moments.se, "{moments:?} for {triangles}");
    }
}

#[test]
fn a_directed_triangle_turns_round() {
    let model =
        Ergm::uniform(network(Directed, 3, &[(0, 1), (1, 2), (2, 0)]), conserving(Conserved::Degrees))
            .unwrap();
    assert_eq!(law(&model, |_, _| false).len(), 2);
    assert_has_law(&model, |_, _| false);
}

/// That is what networkx's `double_edge_swap` and ergm's `~degrees` do.
#[test]
fn a_sampler_that_redraws_its_rejected_switches_fails() {
    let hexagon = network(Undirected, 6, &[(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)]);
    let model = Ergm::uniform(hexagon, conserving(Conserved::Degrees)).unwrap();
    let chain = MarkovChain::from(model.clone());
    let draw = |id| {
        let mut chain = Chain::new(chain.clone(), &ChainSettings { id, ..ChainSettings::default() }).unwrap();
        std::iter::repeat_with(|| chain.step()).filter(|step| *step == Step::Rewired).nth(40);
        chain.graph().unwrap()
    };
    assert!(misfit_of((0..CHAINS).map(draw), &law(&model, |_, _| false)) > 6.0);
}

#[test]
fn every_engine_and_every_pause_gives_the_same_graphs() {
    let mut gpu = testing::gpu();
    for kind in [Undirected, Directed, Bipartite(20)] {
        let pairs = crate::graph::Dyads { kind, vertices: 60 }.all();
        let network = network(
            kind,
            60,
            &pairs.filter(|(i, j)| (i * i + 5 * j) % (2 + i.min(j)) == 0).collect::<Vec<_>>(),
        );
        let fixed =
            Restrictions { fixed: SparseGraph::new(kind, 60, [(1, 30)]).ok(), ..Restrictions::default() };
        let conserved = Conserved::NAMED.into_iter().take(if kind == Undirected { 2 } else { 4 });
        let models = conserved
            .map(|(_, conserved)| with_formula(&network, Kernel::Tnt, conserving(conserved)))
            .chain([Kernel::Tnt, Kernel::Triadic].map(|kernel| with_formula(&network, kernel, fixed.clone())))
            .chain(Ergm::uniform(network.clone(), conserving(Conserved::Degrees)));
        for model in models {
            let spec = MarkovChain::from(model.clone()).simulator.starting_at(&Start::Observed).unwrap();
            let whole = Segment::whole(&spec, 5, 3, &[0, 1, 63, 64, 3001]);
            assert_all_agree(&mut gpu, &whole, &model.to_string());
            let states =
                |segment| crate::engine::Trace::of(&mut crate::engine::Reference, &segment).unwrap().states;
            let paused = states(Segment { times: &[], to: 999, ..whole });
            assert!(spec.is_valid(&paused[..spec.state_words()], 0, 999), "{model}");
            assert!(
                states(Segment { states: Some(&paused), from: 999, times: &[], ..whole }) == states(whole),
                "{model}"
            );
        }
    }
}

#[test]
fn the_verdict_says_where_switches_may_not_reach_every_graph() {
    let search = |restrictions| {
        let model = Ergm::uniform(of_kind(Undirected), restrictions).unwrap();
        Burnin::new(model, &BurninOptions::default()).unwrap().measure(&mut cpu(), 4096, 1).unwrap()
    };
    let plain = search(conserving(Conserved::Degrees));
    assert!(
        plain.verdict == Verdict::Mixed
            && plain.burnin_per_edge == plain.burnin.map(|steps| f64::from(steps) / 6.0)
    );
    let fixed = SparseGraph::new(Undirected, 6, [(2, 3)]).ok();
    let held = search(Restrictions { fixed: fixed.clone(), ..conserving(Conserved::Degrees) });
    assert_eq!(
        (held.verdict, held.reason, held.burnin),
        (Verdict::Unknown, Some(NotMixedReason::Barrier), None)
    );
    assert_eq!(search(Restrictions { fixed, ..conserving(Conserved::Edges) }).verdict, Verdict::Mixed);
}
