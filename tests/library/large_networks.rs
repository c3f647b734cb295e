//! Networks whose states are lists of edges, against those whose states are matrices and against theory.

use super::support::{cpu, ergm, unnamed};
use crate::experiment::{
    Basis, Burnin, BurninOptions, BurninReport, NotMixedReason, Sample, SampleReport, Steps, Study, Verdict,
};
use crate::graph::{Dyads, Graph, Network, NetworkKind, SparseGraph};
use crate::model::ergm::terms;
use crate::model::{Conserved, Ergm, Formula, Kernel, MarkovChain, Restrictions, SparseChain};
use NetworkKind::{Bipartite, Directed, Undirected};

const ENOUGH: Steps = Steps::Enough { eps: 0.05, max_steps: None, any_kernel: true };

fn people(kind: NetworkKind, vertices: usize) -> Network {
    let network = unnamed(vertices).with_kind(kind).unwrap();
    let network = network.with_attribute("Grade", (0..vertices).map(|vertex| vertex * vertex % 5)).unwrap();
    let network =
        network.with_attribute("Home", (0..vertices).map(|vertex| vertex * 7 % (vertices / 3))).unwrap();
    network.with_attribute("Age", (0..vertices).map(|vertex| (vertex * 37 % 1009) as f64 / 100.0)).unwrap()
}

fn draws(model: impl Into<MarkovChain>, steps: Steps, chains: u32) -> SampleReport {
    Sample::new(model, None, steps, 1).unwrap().measure(&mut cpu(), chains, 3).unwrap()
}

fn search(model: impl Into<MarkovChain>, seed: u64) -> BurninReport {
    let burnin = Burnin::new(model, &BurninOptions::default()).unwrap();
    burnin.measure(&mut cpu(), burnin.default_chains(), seed).unwrap()
}

fn ring(vertices: usize, reach: usize) -> Network {
    let edges = (0..vertices).flat_map(|i| (1..=reach).map(move |step| (i, (i + step) % vertices)));
    unnamed(vertices).with_sparse_graph(SparseGraph::new(Undirected, vertices, edges).unwrap()).unwrap()
}

fn switches(network: Network) -> Ergm {
    Ergm::uniform(network, Restrictions { conserved: Some(Conserved::Degrees), ..Restrictions::default() })
        .unwrap()
}

#[test]
fn lists_count_every_term_as_a_matrix_does() {
    for kind in [Undirected, Directed, Bipartite(12)] {
        let network = people(kind, 30);
        let graph = Graph::from_pairs(network.dyads(), |i, j| (i * i + 5 * j) % (2 + i / 3) == 0);
        let typed = ["OTP", "ITP", "OSP", "ISP"]
            .map(|path| format!("esp(0:3, '{path}') + dsp(0:3, '{path}') + nsp(0:3, '{path}')"));
        let formulas = terms::all().map(|term| term.example.to_owned()).chain(typed);
        let all: Vec<_> = formulas
            .filter_map(|formula| formula.parse::<Formula>().unwrap().statistics(&network).ok())
            .collect();
        assert!(all.len() > 20);
        for statistics in all {
            assert_eq!(
                statistics.count_sparse(&(&graph).into()),
                statistics.count(&graph),
                "{:?}",
                statistics.names()
            );
        }
    }
}

/// A burn-in is for ergm's own chain, so the whole course must agree, and not only its end.
#[test]
fn lists_take_the_same_tnt_and_triadic_steps_in_law_as_a_matrix() {
    let gaps = |kind, kernels: [Kernel; 2], steps| {
        let model = |kernel| {
            ergm(&people(kind, 14), "edges + gwesp(0.4, TRUE) + gwdsp(0.2, TRUE)", &[-2.0, 0.9, -0.2], kernel)
        };
        let chains = [SparseChain::chain(model(kernels[0]), None), model(kernels[1]).into()];
        let [ours, theirs] = chains.map(|chain| draws(chain, Steps::Given(steps), 10_000).statistics);
        let gaps = ours
            .iter()
            .zip(&theirs)
            .map(|(a, b)| (a.moments.mean - b.moments.mean).abs() / a.moments.se.hypot(b.moments.se));
        gaps.fold(0.0, f64::max)
    };
    for kind in [Undirected, Directed] {
        for steps in [60, 400] {
            assert!(
                [Kernel::Tnt, Kernel::Triadic].iter().all(|&kernel| gaps(kind, [kernel; 2], steps) < 4.0),
                "{kind}, {steps}"
            );
        }
        assert!(gaps(kind, [Kernel::Tnt, Kernel::Triadic], 60) > 4.0);
    }
}

#[test]
fn independent_edges_are_drawn_with_their_own_chances() {
    let formula = "edges + nodematch('Home') + nodematch('Grade', diff=TRUE) + nodecov('Age') + absdiff('Age') + nodemix('Grade', levels2=2)";
    for kind in [Undirected, Directed, Bipartite(900)] {
        let coefficients = [-7.0, 7.0, 1.0, f64::NEG_INFINITY, -0.5, 0.1, -0.6, 0.8];
        let model = ergm(&people(kind, 2100), formula, &coefficients, Kernel::Tnt);
        let (mut means, mut variances) = ([0.0; 8], [0.0; 8]);
        for (i, j) in (Dyads { kind, vertices: 2100 }).all() {
            let values: [_; 8] =
                std::array::from_fn(|term| model.statistics().shapes()[term].of_pair(2100, i, j));
            let terms = values.iter().zip(coefficients).filter(|(value, _)| **value != 0.0);
            let chance =
                1.0 / (1.0 + (-terms.map(|(value, coefficient)| value * coefficient).sum::<f64>()).exp());
            for (term, value) in values.iter().enumerate() {
                means[term] += chance * value;
                variances[term] += chance * (1.0 - chance) * value * value;
            }
        }
        let report = draws(model, ENOUGH, 200);
        assert_eq!((report.steps, report.distance, report.large_graphs.len()), (0, Some(0.0), 1));
        for (term, statistic) in report.statistics.iter().enumerate() {
            let error = (statistic.moments.mean - means[term]).abs();
            assert!(
                error <= 4.0 * (variances[term] / 200.0).sqrt(),
                "{kind}: {statistic:?} for {}",
                means[term]
            );
        }
    }
}

#[test]
fn a_chain_on_a_large_network_reaches_the_law_of_its_exact_draws() {
    let model = ergm(
        &people(Undirected, 2100),
        "edges + absdiff('Age', pow=2) + nodematch('Grade')",
        &[-7.0, -0.1, 1.0],
        Kernel::Tnt,
    );
    let [exact, walked] =
        [ENOUGH, Steps::Given(100_000)].map(|steps| draws(model.clone(), steps, 100).statistics);
    for (exact, walked) in exact.iter().zip(&walked).map(|(exact, walked)| (exact.moments, walked.moments)) {
        assert!((exact.mean - walked.mean).abs() < 4.0 * exact.se.hypot(walked.se), "{exact:?} {walked:?}");
    }
}

#[test]
fn rounding_adds_little_in_a_billion_steps() {
    let (formula, coefficients) = ("edges + gwesp(0.25, TRUE)", [-11.0, 2.0]);
    let network = ring(100_000, 5);
    let free = ergm(&network, formula, &coefficients, Kernel::Tnt);
    let constrained = Conserved::NAMED[..2].iter().map(|&(_, conserved)| {
        free.clone()
            .with_restrictions(Restrictions { conserved: Some(conserved), ..Restrictions::default() })
            .unwrap()
    });
    for model in constrained.chain([free.clone(), switches(network)]) {
        let error = MarkovChain::from(model.clone()).rounding_error(1_000_000_000);
        assert!(error < 0.005, "{model}: {error}");
    }
}

#[test]
fn few_chains_find_the_mixing_time_of_an_erdos_renyi_graph() {
    for (vertices, coefficient) in [(300, -4.0), (1000, -6.0)] {
        let model = ergm(&unnamed(vertices), "edges", &[coefficient], Kernel::Tnt);
        let lumped = MarkovChain::from(model.clone()).lumped().unwrap().clone();
        let truth =
            super::support::solve(&lumped, 0, &[40 * 1000], &[0.05]).unwrap().mixing_times[0].unwrap();
        let report = search(SparseChain::chain(model, None), 1);
        assert!(report.basis == Basis::Means && !report.is_proved);
        assert!((truth..2 * truth).contains(&report.burnin.unwrap()), "{report} for {truth}");
    }
}

/// A switch takes two edges, and almost none is rejected. Under π, the observed edges that a d-regular graph has are Poisson's with a mean of d²/2.
#[test]
fn few_chains_find_when_the_last_edges_of_a_ring_are_gone() {
    let (edges, usual) = (6000.0_f64, 8.0_f64);
    let truth = 0.5 * (edges / (0.125 * usual.sqrt())).ln();
    let report = search(switches(ring(3000, 2)), 1);
    assert!((truth..1.5 * truth).contains(&report.burnin_per_edge.unwrap()), "{report} for {truth} an edge");
}

#[test]
fn a_dense_phase_is_reported_and_gives_no_samples() {
    // From the empty graph, the first of these stays sparse for ever.
    for (formula, coefficients, evidence) in [
        ("edges + triangle", [-8.0, 0.05], "complete graph would keep"),
        ("edges + kstar(2)", [-7.5, 0.3], "outgrown its room"),
    ] {
        let model = ergm(&unnamed(2100), formula, &coefficients, Kernel::Tnt);
        let report = search(model.clone(), 1);
        assert_eq!((report.verdict, report.reason), (Verdict::NotMixed, Some(NotMixedReason::TwoPhases)));
        assert!(report.to_string().contains(evidence), "{report}");
        let given = Sample::new(model, None, Steps::Given(300_000), 0).unwrap().measure(&mut cpu(), 2, 1);
        assert_eq!(given.is_err_and(|error| error.to_string().contains(evidence)), formula.contains("kstar"));
    }
}

#[test]
fn hubs_and_complete_bipartite_graphs_are_phases_too() {
    let arcs = |vertices| unnamed(vertices).with_kind(Directed).unwrap();
    let cycle = arcs(100)
        .with_graph(Graph::of_kind(Directed, 100, (0..200).map(|i| (i / 2, (i / 2 + 1 + i % 2) % 100))))
        .unwrap();
    let one_held =
        Restrictions { fixed: SparseGraph::of_pairs(cycle.dyads(), &[[0, 1]]), ..Restrictions::default() };
    let conserving = |conserved| Restrictions { conserved: Some(conserved), ..Restrictions::default() };
    let stars = "edges + istar(2) + ostar(2)";
    for (network, formula, coefficients, restrictions) in [
        (&cycle, stars, &[-5.0, 0.14, -0.3][..], one_held.clone()),
        (&cycle, "edges + ttriple", &[-5.0, 0.05], one_held),
        (&cycle, "istar(2)", &[0.12], conserving(Conserved::OutDegrees)),
        (&cycle, "istar(2)", &[0.12], conserving(Conserved::Edges)),
        (&arcs(2100), stars, &[-7.0, 0.005, -0.02], Restrictions::default()),
        (&unnamed(2100), "edges + kstar(2) + triangle", &[-7.0, 0.005, -0.1], Restrictions::default()),
    ] {
        let model =
            ergm(network, formula, coefficients, Kernel::Tnt).with_restrictions(restrictions).unwrap();
        let options = BurninOptions { max_steps: Some(100_000), ..BurninOptions::default() };
        let report = Burnin::new(model, &options).unwrap().measure(&mut cpu(), 16, 1).unwrap();
        assert_eq!(report.reason, Some(NotMixedReason::TwoPhases), "{formula}: {report}");
    }
}

#[test]
fn one_missing_pair_at_even_odds_is_drawn_evenly() {
    let network = ring(6, 1);
    let restrictions = Restrictions {
        missing: SparseGraph::of_pairs(network.dyads(), &[[0, 2]]),
        ..Restrictions::default()
    };
    let model = ergm(&network, "edges", &[0.0], Kernel::Tnt).with_restrictions(restrictions).unwrap();
    let edges = draws(model, Steps::Given(200), 400).statistics[0].moments;
    assert!((edges.mean - 6.5).abs() < 4.0 * 0.025);
}

/// Prints the burn-ins of both searches, on networks where both can run.
#[test]
#[ignore = "it takes some minutes"]
fn calibration() {
    let files = crate::formats::NetworkFiles {
        graph: Some(super::support::repository("examples/airports/routes.csv")),
        directed: true,
        ..Default::default()
    };
    let airports = files.read().unwrap().0;
    let people = people(Undirected, 400);
    let clustered =
        ergm(&people, "edges + nodematch('Grade') + gwesp(0.25, TRUE)", &[-6.6, 1.2, 1.3], Kernel::Triadic);
    let observed = people
        .clone()
        .with_graph(draws(clustered.clone(), Steps::Given(1_000_000), 1).graphs[0].1.clone())
        .unwrap();
    let conserving = |conserved| Restrictions { conserved: Some(conserved), ..Restrictions::default() };
    let models = [
        switches(ring(400, 2)),
        switches(observed.clone()),
        switches(airports.clone()),
        Ergm::uniform(airports, conserving(Conserved::OutDegrees)).unwrap(),
        Ergm::uniform(observed.clone(), conserving(Conserved::Edges)).unwrap(),
        ergm(&observed, "triangle", &[2.0], Kernel::Tnt)
            .with_restrictions(conserving(Conserved::Degrees))
            .unwrap(),
        ergm(
            &observed,
            "edges + nodematch('Grade') + gwesp(0.25, TRUE)",
            clustered.coefficients(),
            Kernel::Triadic,
        ),
        ergm(
            &observed,
            "edges + nodematch('Grade') + gwesp(0.25, TRUE)",
            clustered.coefficients(),
            Kernel::Tnt,
        ),
        ergm(&people, "edges + concurrent + absdiff('Age')", &[-4.5, -1.5, -0.3], Kernel::Tnt),
    ];
    for model in models {
        let mut full = Burnin::new(model.clone(), &BurninOptions::default()).unwrap();
        full.few_chains = None;
        let full = full.measure(&mut cpu(), 4096, 1).unwrap();
        let seen = full
            .curve
            .iter()
            .rfind(|point| point.tv_statistics > 0.05 + full.noise / 2.0)
            .map(|point| point.t);
        let few = Burnin::new(SparseChain::chain(model.clone(), None), &BurninOptions::default()).unwrap();
        let few = [1, 2, 3].map(|seed| few.measure(&mut cpu(), 32, seed).unwrap().burnin);
        println!(
            "{model}: the full search {:?}, which last sees a distance at {seen:?}; 32 chains {few:?}",
            full.burnin
        );
    }
}
