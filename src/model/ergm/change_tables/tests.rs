use super::*;
use crate::fixed::Fixed;
use crate::graph::Matrix;
use crate::graph::{Network, NetworkKind};
use crate::model::Formula;
use crate::model::ergm::terms::{self, Term};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::testing::seeded_cases(300))]
    /// Every term of the registry takes part, through its example.
    #[test]
    fn the_log_odds_of_an_edge_equal_a_recount(
        vertices in prop_oneof![12 => 6..80usize, 1 => 250..300usize],
        kind in 0..3usize,
        density in prop::sample::select(vec![0.02, 0.05, 0.5, 0.95, 1.0]),
        decay in prop::sample::select(vec!["0", "0.25", "1.5"]),
        path in prop::sample::select(vec!["OTP", "ITP", "OSP", "ISP"]),
        coefficients in prop::collection::vec(-2.0..2.0, 256),
        uniforms in prop::collection::vec(0.0..1.0, 80 * 80),
        pick: u64,
    ) {
        let kind = [NetworkKind::Undirected, NetworkKind::Directed, NetworkKind::Bipartite(vertices / 2)][kind];
        let uniform = |i: usize, j: usize| uniforms[(401 * i + j) % uniforms.len()];
        let network = Network::unnamed(vertices)?
            .with_kind(kind)?
            .with_attribute("Grade", (0..vertices).map(|i| i % 3))?
            .with_attribute("Age", &uniforms[..vertices])?
            .with_covariate("distance", (0..vertices * vertices).map(|at| uniform(at / vertices * (at % vertices), 7)).collect())?;
        let example = |term: &Term| {
            let example = term.example.replace("0.25", decay);
            if term.parameters.contains(&"type") { format!("{}, type='{path}')", &example[..example.len() - 1]) } else { example }
        };
        let examples: Vec<_> = terms::all().filter(|term| term.networks.has(kind)).map(example).collect();
        let statistics = examples.join(" + ").parse::<Formula>()?.statistics(&network)?;
        let mut graph = Graph::from_pairs(network.dyads(), |i, j| uniform(i, j) < density);
        let ((i, j), _) = network.dyads().pick(pick);
        let log_odds = ChangeTables::new(&statistics, &coefficients, &[], [None; 2])?.log_odds(Matrix::<0>(&graph), (i, j));

        let before = statistics.count(&graph);
        graph.toggle(i, j);
        let changes = statistics.count(&graph).into_iter().zip(before).map(|(after, before)| after - before);
        let change: f64 = changes.zip(&coefficients).map(|(change, weight)| change * weight).sum();
        let gain = if graph.has(i, j) { change } else { -change };
        prop_assert!((Fixed(log_odds).to_nats() - gain).abs() < 1e-5);
    }
}
