//! Estimates against those that the enumeration of all graphs gives.

use super::support::{cpu, ergm, florentine, sample, unnamed};
use crate::experiment::{Fit, FitOptions, FitReport, Verdict};
use crate::graph::{Graph, Network, NetworkKind, SparseGraph};
use crate::model::{Conserved, Ergm, Kernel, Restrictions, Start};
use crate::{Error, Result};
use nalgebra::{DMatrix, DVector};
use std::collections::BTreeMap;

const UNDIRECTED: [(usize, usize); 7] = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4), (0, 4)];
const DIRECTED: [(usize, usize); 6] = [(0, 1), (1, 0), (1, 2), (0, 2), (2, 3), (3, 1)];

fn network(kind: NetworkKind, vertices: usize, edges: &[(usize, usize)]) -> Network {
    let network = unnamed(vertices).with_attribute("side", (0..vertices).map(|vertex| vertex % 2)).unwrap();
    network.with_graph(Graph::of_kind(kind, vertices, edges.iter().copied())).unwrap()
}

fn open(network: &Network, formula: &str, offsets: &[(&str, f64)]) -> Ergm {
    Ergm::to_be_fitted(&formula.parse().unwrap(), offsets, Kernel::Tnt, network.clone()).unwrap()
}

fn fit(model: &Ergm, target_stats: Option<Vec<f64>>, seed: u64) -> Result<FitReport> {
    let options = FitOptions { target_stats, no_check: true, ..FitOptions::default() };
    Fit::new(model.clone(), &options)?.measure(&mut cpu(), 32, seed)
}

/// The statistics of some graphs, with the number of those that have each.
struct Census(Vec<(DVector<f64>, f64)>);

impl Census {
    fn new(model: &Ergm, is_counted: impl Fn(&Graph) -> bool) -> Self {
        let dyads = model.network().dyads();
        let pairs: Vec<_> = dyads.all().collect();
        let mut counts = BTreeMap::<Vec<u64>, f64>::new();
        for number in 0..1_usize << pairs.len() {
            let edges = (0..pairs.len()).filter(|bit| number >> bit & 1 == 1).map(|bit| pairs[bit]);
            let graph = Graph::of_kind(dyads.kind, dyads.vertices, edges);
            if is_counted(&graph) {
                let statistics = model.statistics().count(&graph);
                *counts.entry(statistics.into_iter().map(f64::to_bits).collect()).or_default() += 1.0;
            }
        }
        let vector = |bits: Vec<u64>| DVector::from_vec(bits.into_iter().map(f64::from_bits).collect());
        Self(counts.into_iter().map(|(bits, count)| (vector(bits), count)).collect())
    }

    fn of_observed(model: &Ergm) -> Self {
        Self(vec![(model.statistics().count(model.network().graph().unwrap()).into(), 1.0)])
    }

    fn moments(&self, coefficients: &DVector<f64>) -> (DVector<f64>, DMatrix<f64>) {
        let weights: Vec<_> =
            self.0.iter().map(|(values, count)| count * values.dot(coefficients).exp()).collect();
        let total: f64 = weights.iter().sum();
        let each = || self.0.iter().zip(&weights).map(|((values, _), weight)| (values, weight / total));
        let mean: DVector<f64> = each().map(|(values, chance)| values * chance).sum();
        let covariance =
            each().map(|(values, chance)| (values - &mean) * (values - &mean).transpose() * chance).sum();
        (mean, covariance)
    }
}

/// The estimates and standard errors of the first so many coefficients, unless the likelihood has no maximum.
fn exact_fit(model: &Ergm, all: &Census, observed: &Census, free: usize) -> Option<Vec<(f64, f64)>> {
    let mut coefficients = DVector::from_column_slice(model.coefficients());
    for _ in 0..60 {
        let [(mean, covariance), (target, lost)] =
            [all, observed].map(|census| census.moments(&coefficients));
        let inverse = (covariance - lost).view((0, 0), (free, free)).try_inverse()?;
        let step = &inverse * (target - mean).rows(0, free);
        if step.amax() < 1e-9 {
            return Some(
                (0..free).map(|place| (coefficients[place], inverse[(place, place)].sqrt())).collect(),
            );
        }
        coefficients.rows_mut(0, free).axpy(step.amax().max(2.0).recip() * 2.0, &step, 1.0);
        // Past this, rounding would end the steps toward infinity.
        if coefficients.amax() > 25.0 {
            break;
        }
    }
    None
}

/// The greatest error of an estimate, in Monte Carlo errors; and that of a standard error, in its own Monte Carlo errors.
fn errors(report: &FitReport, exact: &[(f64, f64)]) -> [f64; 2] {
    let of_one = |(ours, &(estimate, se)): (&crate::experiment::FitCoefficient, &(f64, f64))| {
        let noise = ours.mc_se.unwrap().max(1e-8);
        // The relative error of a spread from n draws is about 1/√n, and so is that of an estimate in standard errors.
        [(ours.estimate - estimate).abs() / noise, (ours.se.unwrap() - se).abs() / noise]
    };
    let each = report.coefficients.iter().zip(exact).map(of_one);
    each.fold([0.0; 2], |worst, own| [0, 1].map(|kind| own[kind].max(worst[kind])))
}

fn assert_is_exact(model: &Ergm, all: &Census, observed: &Census, free: usize) {
    let report = fit(model, None, 1).unwrap();
    let errors = errors(&report, &exact_fit(model, all, observed, free).unwrap());
    assert!(report.converged && errors[0] < 4.0 && errors[1] < 6.0, "{model}: {errors:?}");
}

#[test]
fn estimates_and_standard_errors_are_the_exact_ones() {
    let undirected = network(NetworkKind::Undirected, 6, &UNDIRECTED);
    let directed = network(NetworkKind::Directed, 4, &DIRECTED);
    for (model, free) in [
        (open(&undirected, "edges + triangle + nodematch('side')", &[]), 3),
        (open(&undirected, "edges + gwesp(0.5, TRUE) + offset(kstar(2))", &[("offset(kstar2)", -0.3)]), 2),
        (open(&undirected, "edges + transitiveties + degree(3, by = 'side')", &[]), 4),
        (open(&undirected, "edges + nodematch('side') + nodefactor('side')", &[]), 3),
        (open(&directed, "edges + mutual + ttriple", &[]), 3),
    ] {
        assert_is_exact(&model, &Census::new(&model, |_| true), &Census::of_observed(&model), free);
    }
}

#[test]
fn a_constraint_gives_the_estimate_among_the_graphs_that_it_allows() {
    let network = network(NetworkKind::Undirected, 6, &UNDIRECTED);
    let restrictions = Restrictions { conserved: Some(Conserved::Edges), ..Restrictions::default() };
    let model = open(&network, "triangle + nodematch('side')", &[]).with_restrictions(restrictions).unwrap();
    assert_is_exact(
        &model,
        &Census::new(&model, |graph| graph.edge_count() == 7),
        &Census::of_observed(&model),
        2,
    );
    let model = open(&network, "edges + triangle", &[]).with_max_degrees(Some(3), Some(3)).unwrap();
    let all = Census::new(&model, |graph| (0..6).all(|vertex| graph.degree(vertex) <= 3));
    assert_is_exact(&model, &all, &Census::of_observed(&model), 2);
}

#[test]
fn missing_pairs_give_the_estimate_from_the_others() {
    let network = network(NetworkKind::Undirected, 6, &UNDIRECTED);
    let missing = [[0, 3], [4, 5], [1, 5]];
    let listed = SparseGraph::of_pairs(network.dyads(), &missing).unwrap();
    let agrees = |graph: &Graph| {
        let is_known = |&(i, j): &(usize, usize)| !listed.has(i, j);
        network
            .dyads()
            .all()
            .filter(is_known)
            .all(|(i, j)| graph.has(i, j) == network.graph().unwrap().has(i, j))
    };
    for formula in ["edges + triangle", "edges + nodematch('side')"] {
        let whole = open(&network, formula, &[]);
        let restrictions = Restrictions { missing: Some(listed.clone()), ..Restrictions::default() };
        let model = whole.clone().with_restrictions(restrictions).unwrap();
        let (all, observed) = (Census::new(&model, |_| true), Census::new(&model, agrees));
        assert_is_exact(&model, &all, &observed, 2);
        // A fit that takes them for no edges must fail this test.
        assert!(
            errors(&fit(&whole, None, 1).unwrap(), &exact_fit(&model, &all, &observed, 2).unwrap())[0] > 8.0
        );
    }
}

#[test]
fn over_200_networks_the_intervals_cover_as_the_exact_ones_do() {
    let (formula, truth) = ("edges + gwesp(0.3, TRUE)", [-0.9, 0.4]);
    let known = ergm(&unnamed(7), formula, &truth, Kernel::Tnt);
    let all = Census::new(&known, |_| true);
    let (mut squares, mut fitted, mut disagreements, mut close_calls) = (0.0, 0.0, 0, 0);
    for (seed, graph) in sample(&known, Start::Zeros, 5000, 200, 200).graphs {
        let model = open(&unnamed(7).with_graph(graph).unwrap(), formula, &[]);
        let report = fit(&model, None, seed.into());
        let Some(exact) = exact_fit(&model, &all, &Census::of_observed(&model), 2) else {
            assert!(report.map_or(true, |report| report.coefficients[1].estimate.is_infinite()), "{seed}");
            continue;
        };
        for ((ours, (estimate, se)), truth) in report.unwrap().coefficients.iter().zip(exact).zip(truth) {
            let (noise, margin) = (ours.mc_se.unwrap(), 1.96 * se - (estimate - truth).abs());
            let covers = (ours.estimate - truth).abs() < 1.96 * ours.se.unwrap();
            disagreements += usize::from(covers != (margin > 0.0));
            close_calls += usize::from(covers != (margin > 0.0) && margin.abs() < 8.0 * noise);
            (squares, fitted) = (squares + ((ours.estimate - estimate) / noise).powi(2), fitted + 1.0);
        }
    }
    assert!(fitted > 300.0 && disagreements == close_calls && disagreements <= 4, "{fitted} {disagreements}");
    // The two errors of one fit are nearly the same, and each is a t with 31 degrees of freedom.
    assert!((squares / fitted - 31.0 / 29.0).abs() < 4.0 * (4.0 / fitted).sqrt(), "{}", squares / fitted);
}

#[test]
fn targets_give_the_fit_of_a_network_that_has_them() {
    let observed = open(&network(NetworkKind::Undirected, 6, &UNDIRECTED), "edges + triangle", &[]);
    let exact = exact_fit(&observed, &Census::new(&observed, |_| true), &Census::of_observed(&observed), 2);
    let report = fit(&open(&unnamed(6), "edges + triangle", &[]), Some(vec![7.0, 2.0]), 1).unwrap();
    assert!(errors(&report, &exact.unwrap())[0] < 4.0);
}

#[test]
fn a_dyad_independent_model_of_any_size_needs_no_chain() {
    let people = unnamed(100_000).with_attribute("home", (0..100_000).map(|vertex| vertex / 4)).unwrap();
    let report =
        fit(&open(&people, "edges + nodematch('home')", &[]), Some(vec![90_000.0, 30_000.0]), 1).unwrap();
    let (within, between) = (150_000.0, 100_000.0 * 99_999.0 / 2.0 - 150_000.0);
    let edges = (60_000.0_f64 / (between - 60_000.0)).ln();
    let estimates: Vec<_> = report.coefficients.iter().map(|coefficient| coefficient.estimate).collect();
    assert!((estimates[0] - edges).abs() < 1e-8, "{estimates:?}");
    assert!((estimates[0] + estimates[1] - (30_000.0_f64 / (within - 30_000.0)).ln()).abs() < 1e-8);
    assert_eq!(report.iterations, 0);
}

#[test]
fn each_failure_names_its_cause_and_its_term() {
    let two_triangles =
        network(NetworkKind::Undirected, 6, &[(0, 2), (2, 4), (0, 4), (1, 3), (3, 5), (1, 5)]);
    for (network, formula, targets, cause) in [
        (&florentine(), "edges + kstar(1)", None, "edges and kstar1 are collinear"),
        (
            &florentine(),
            "edges + isolates + degree(1) + concurrent",
            None,
            "isolates, degree1 and concurrent are collinear",
        ),
        (&two_triangles, "edges + nodefactor('side') + concurrent", None, "concurrent is"),
        (&two_triangles, "edges + nodematch('side')", None, "nodematch.side together are at an extreme"),
        (&unnamed(20), "edges", Some(vec![200.0]), "the target of edges is unreachable"),
        (&unnamed(20), "edges + concurrent", Some(vec![10.0, 15.0]), "unreachable"),
        (&unnamed(40), "edges + triangle", Some(vec![60.0, 60.0]), "degenerate in triangle"),
    ] {
        match fit(&open(network, formula, &[]), targets, 1) {
            Err(Error::NoAnswer(message)) => assert!(message.contains(cause), "{formula}: {message}"),
            other => panic!("{formula}: {:?}", other.map(|report| report.coefficients)),
        }
    }
}

#[test]
fn an_observed_graph_that_the_model_forbids_is_refused() {
    let network = network(NetworkKind::Undirected, 6, &UNDIRECTED);
    for (formula, offset) in
        [("edges", f64::NEG_INFINITY), ("edges", f64::INFINITY), ("edges + triangle", f64::NEG_INFINITY)]
    {
        let model = open(
            &network,
            &format!("{formula} + offset(nodematch('side'))"),
            &[("offset(nodematch.side)", offset)],
        );
        assert!(fit(&model, None, 1).unwrap_err().to_string().contains("its likelihood is 0"));
    }
}

/// Such small graphs are often at an extreme, where the curvature of their likelihood is mostly noise.
#[test]
fn with_missing_pairs_every_fit_ends_and_is_right_or_refused() {
    let known = ergm(&unnamed(5), "edges", &[0.0], Kernel::Tnt);
    let missing = SparseGraph::of_pairs(unnamed(5).dyads(), &[[0, 1], [1, 2], [3, 4]]).unwrap();
    let mut fitted = 0;
    for (seed, graph) in sample(&known, Start::Zeros, 500, 24, 24).graphs {
        let agrees = |other: &Graph| {
            missing.dyads().all().all(|(i, j)| missing.has(i, j) || other.has(i, j) == graph.has(i, j))
        };
        let restrictions = Restrictions { missing: Some(missing.clone()), ..Restrictions::default() };
        let model = open(&unnamed(5).with_graph(graph.clone()).unwrap(), "edges + concurrent", &[]);
        let model = model.with_restrictions(restrictions).unwrap();
        let Ok(report) = fit(&model, None, seed.into()) else { continue };
        // This likelihood is not concave, so Newton's method must start near its maximum.
        let exact = exact_fit(&report.model, &Census::new(&model, |_| true), &Census::new(&model, agrees), 2);
        assert!(
            exact.is_some_and(|exact| errors(&report, &exact)[0] < 4.5),
            "{seed}: {:?}",
            report.coefficients
        );
        fitted += 1;
    }
    assert!(fitted >= 4, "{fitted}");
}

#[test]
fn a_count_of_zero_is_forbidden_and_the_rest_is_fitted_given_that() {
    let path = network(NetworkKind::Undirected, 6, &[(0, 1), (1, 2), (2, 3), (3, 4)]);
    let report = fit(&open(&path, "edges + triangle", &[]), None, 1).unwrap();
    assert_eq!(report.coefficients[1].estimate, f64::NEG_INFINITY);
    let model = open(&path, "edges", &[]);
    let triangles = open(&path, "triangle", &[]);
    let all = Census::new(&model, |graph| triangles.statistics().count(graph) == [0.0]);
    assert!(errors(&report, &exact_fit(&model, &all, &Census::of_observed(&model), 1).unwrap())[0] < 4.0);
}

#[test]
fn a_fit_of_one_phase_among_two_has_not_converged() {
    // These are the means of the sparse phase at -3 and 0.3, where the complete graph has nearly all the weight.
    let options =
        FitOptions { target_stats: Some(vec![24.2, 0.8]), max_steps: Some(200_000), no_check: false };
    let fit = Fit::new(open(&unnamed(32), "edges + triangle", &[]), &options).unwrap();
    let report = fit.measure(&mut cpu(), 32, 1).unwrap();
    assert!(!report.converged && report.verdict == Some(Verdict::NotMixed), "{:?}", report.coefficients);
    assert!(report.evidence.unwrap().ends_with("is triangle"));
}
