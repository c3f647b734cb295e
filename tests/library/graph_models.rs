//! Graph models against full enumeration and against ergm.

use super::enumeration::{Enumerated, state_of};
use super::ergm_values::{FLORENTINE_FORMULA, FLORENTINE_STATISTICS, TNT_TRANSIENT, references};
use super::support::{GRAPH_KERNELS, cpu, ergm, florentine, misfit, sample, unnamed};
use crate::experiment::SampleReport;
use crate::experiment::replay::Replay;
use crate::graph::{Network, NetworkKind};
use crate::kernel::Step;
use crate::model::{Ergm, Formula, Kernel, Start};
use crate::state::State;

#[test]
fn observed_statistics_match_ergm() {
    let network = florentine();
    let statistics = FLORENTINE_FORMULA.parse::<Formula>().unwrap().statistics(&network).unwrap();
    assert_eq!(statistics.names(), FLORENTINE_STATISTICS.map(|(name, _)| name));
    for (value, (name, expected)) in
        statistics.count(network.graph().unwrap()).iter().zip(FLORENTINE_STATISTICS)
    {
        assert!((value - expected).abs() < 1e-9, "{name}: {value}");
    }
}

/// The greatest gap from the expected means, in combined standard errors.
pub fn worst_gap(report: &SampleReport, means: &[f64], errors: &[f64]) -> f64 {
    let gaps = report
        .statistics
        .iter()
        .zip(means)
        .zip(errors)
        .map(|((ours, mean), error)| (ours.moments.mean - mean).abs() / ours.moments.se.hypot(*error));
    gaps.fold(0.0, f64::max)
}

#[test]
fn stationary_means_match_ergm_under_every_kernel() {
    for reference in references() {
        let gap = |coefficients: &[f64], kernel| {
            let model = ergm(&reference.network, reference.formula, coefficients, kernel);
            assert_eq!(model.statistics().names(), reference.names);
            let sweeps = if kernel.can_be_coupled() { 40 } else { 12 };
            worst_gap(
                &sample(&model, Start::Zeros, sweeps * model.dyads(), 1500, 0),
                reference.mean,
                reference.error,
            )
        };
        for kernel in GRAPH_KERNELS {
            assert!(gap(reference.coefficients, kernel) < 4.0, "{} under {kernel}", reference.formula);
        }
        let skewed: Vec<_> = reference.coefficients.iter().map(|coefficient| 0.96 * coefficient).collect();
        assert!(gap(&skewed, Kernel::Tnt) > 4.0, "a wrong sampler must fail for {}", reference.formula);
    }
}

#[test]
fn the_tnt_transient_matches_ergm_and_that_of_metropolis_does_not() {
    for (steps, means, errors) in TNT_TRANSIENT {
        let gap = |kernel| {
            let model = ergm(&unnamed(30), "edges + gwesp(0.5, fixed=TRUE)", &[-2.5, 0.4], kernel);
            worst_gap(&sample(&model, Start::Zeros, steps, 12_000, 0), &means, &errors)
        };
        assert!(gap(Kernel::Tnt) < 4.0 && gap(Kernel::Metropolis) > 4.0, "t = {steps}");
    }
}

/// For each kind of network, a model with few enough graphs to enumerate.
fn small_models() -> [(Network, &'static str, Vec<f64>); 3] {
    let network = |kind, vertices| {
        unnamed(vertices)
            .with_kind(kind)
            .unwrap()
            .with_attribute("x", &[1, 2, 2, 3, 1, 2][..vertices])
            .unwrap()
    };
    [
        (
            network(NetworkKind::Undirected, 5),
            "edges + triangle + kstar(2) + gwesp(0.7, fixed=TRUE) + gwdegree(0, fixed=TRUE) + nodematch('x') + nodecov('x')",
            vec![-0.6, 0.5, -0.2, 0.3, 0.4, 0.5, -0.1],
        ),
        (
            network(NetworkKind::Directed, 4),
            "edges + ttriple + mutual + nodeocov('x')",
            vec![-1.0, 0.3, 0.8, -0.2],
        ),
        (network(NetworkKind::Bipartite(2), 6), "edges + b1star(2) + b2cov('x')", vec![-1.0, 0.5, -0.3]),
    ]
}

#[test]
fn on_a_few_vertices_every_kernel_has_the_enumerated_law() {
    const CHAINS: u32 = 100_000;
    for (network, formula, coefficients) in small_models() {
        let skewed: Vec<_> = coefficients.iter().map(|value| 1.1 * value).collect();
        for kernel in GRAPH_KERNELS {
            let model = ergm(&network, formula, &coefficients, kernel);
            let counts = |steps| {
                let mut counts = vec![0.0; 1 << model.dyads()];
                let report = sample(&model, Start::Zeros, steps, CHAINS, CHAINS);
                report.graphs.iter().for_each(|(_, graph)| counts[state_of(graph)] += 1.0);
                counts
            };
            let chain = Enumerated::of_graphs(&model);
            let settled = counts(300);
            assert!(misfit(&counts(14), &chain.laws(0).nth(14).unwrap()) < 4.0, "{model}");
            assert!(misfit(&settled, &chain.stationary) < 4.0, "{model}");
            let wrong = Enumerated::of_graphs(&ergm(&network, formula, &skewed, kernel));
            assert!(misfit(&settled, &wrong.stationary) > 4.0, "a wrong law must fail for {model}");
        }
    }
}

/// ergm's own chain gave shares of 0.6400 and 0.6685.
#[test]
fn triadic_moves_as_often_as_ergm_does_and_tnt_does_not() {
    const STEPS: u32 = 400_000;
    let directed = unnamed(4).with_kind(NetworkKind::Directed).unwrap();
    for (model, share) in [
        (ergm(&unnamed(5), "edges + triangle", &[-1.0, 0.5], Kernel::Triadic), 0.6393),
        (ergm(&directed, "edges + ttriple + mutual", &[-1.5, 0.3, 0.8], Kernel::Triadic), 0.6681),
    ] {
        let chain = Enumerated::of_graphs(&model);
        let moving = |(state, mass): (usize, &f64)| mass * chain.flip_chances(state).iter().sum::<f64>();
        assert!((chain.stationary.iter().enumerate().map(moving).sum::<f64>() - share).abs() < 5e-5);
        let gap = |model: Ergm| {
            let replay =
                Replay::record(vec![model.into()], &Start::Zeros, Some(STEPS), 1, &mut cpu()).unwrap();
            let steps = &replay.phases[0].steps;
            let flips =
                |steps: &[Step<_>]| steps.iter().filter(|step| matches!(step, Step::Flipped(_))).count();
            // Batches of 1,000 steps are as good as independent.
            let shares: Vec<_> = steps.chunks(1000).map(|batch| flips(batch) as f64 / 1000.0).collect();
            let mean = shares.iter().sum::<f64>() / shares.len() as f64;
            let spread = shares.iter().map(|batch| (batch - mean).powi(2)).sum::<f64>().sqrt();
            (mean - share).abs() / (spread / shares.len() as f64)
        };
        assert!(gap(model.with_kernel(Kernel::Tnt)) > 4.0 && gap(model) < 4.0);
    }
}

#[test]
fn a_replay_is_the_first_chain_of_a_sample() {
    for kernel in GRAPH_KERNELS {
        let model = ergm(&florentine(), "edges + triangle", &[-1.5, 0.2], kernel);
        let replay =
            Replay::record(vec![model.clone().into()], &Start::Observed, Some(500), 11, &mut cpu()).unwrap();
        let mut graph = replay.start.clone();
        for step in &replay.phases[0].steps {
            if let Step::Flipped(index) = *step {
                graph.flip(graph.site(index));
            }
        }
        assert_eq!(graph, sample(&model, Start::Observed, 500, 1, 1).graphs[0].1);
    }
}
