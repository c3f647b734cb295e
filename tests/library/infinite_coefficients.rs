//! An infinite coefficient holds its statistic at its extreme, whatever the term.

use super::support::{cpu, ergm, misfit, unnamed};
use crate::chain::FlipTable;
use crate::estimate::Obstacle;
use crate::exact::Enumerated;
use crate::experiment::{
    Burnin, BurninOptions, Exact, NotMixedReason, Part, Record, Report, Request, Sample, Steps, Times,
    Verdict,
};
use crate::graph::{Attribute, Graph, Network, NetworkKind};
use crate::model::{Ergm, Kernel, MarkovChain, Start};
use crate::store::{decode, encode};

const INF: f64 = f64::INFINITY;
const ENOUGH: Steps = Steps::Enough { eps: 0.05, max_steps: None, any_kernel: true };

/// The chance of each graph, from the statistics alone.
fn law(model: &Ergm) -> Vec<f64> {
    let dyads = model.network().dyads();
    let graph = |state: usize| Graph::from_pairs(dyads, |i, j| state >> dyads.index_of((i, j)) & 1 == 1);
    let counts: Vec<_> =
        (0..1 << dyads.count()).map(|state| model.statistics().count(&graph(state))).collect();
    let mut weights = vec![1.0; counts.len()];
    for (statistic, &coefficient) in model.coefficients().iter().enumerate() {
        let signed = |counts: &Vec<f64>| coefficient.signum() * counts[statistic];
        let extreme = counts.iter().map(signed).fold(-INF, f64::max);
        for (weight, counts) in weights.iter_mut().zip(&counts) {
            *weight *= if coefficient.is_finite() {
                (coefficient * counts[statistic]).exp()
            } else {
                f64::from(signed(counts) == extreme)
            };
        }
    }
    if let [Some(most), _] = model.max_degrees() {
        for (state, weight) in weights.iter_mut().enumerate() {
            *weight *=
                f64::from((0..dyads.vertices).all(|vertex| graph(state).degree(vertex) <= most as usize));
        }
    }
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Each with whether single flips may fail to reach some of its graphs.
fn models() -> Vec<(Ergm, bool)> {
    let column = |name, values: [&str; 5]| Attribute::inferred(name, values.map(String::from).into());
    let columns = [column("g", ["a", "a", "b", "b", "c"]), column("x", ["-1e-9", "0", "0", "1e-9", "0"])];
    let five = unnamed(5).with_attributes(columns).unwrap();
    let directed = unnamed(3).with_kind(NetworkKind::Directed).unwrap();
    let bipartite = unnamed(6).with_kind(NetworkKind::Bipartite(2)).unwrap();
    let model = |network: &Network, term: &str, coefficients: &[f64]| {
        ergm(network, &format!("edges + {term}"), &[&[-0.3], coefficients].concat(), Kernel::Tnt)
    };
    vec![
        (model(&five, "isolates + triangle", &[-INF, 0.4]), false),
        (model(&five, "concurrent", &[INF]), false),
        (model(&five, "degree(4)", &[-INF]), false),
        (model(&five, "dsp(0)", &[-INF]), false),
        (model(&five, "nodematch('g') + triangle", &[INF, -INF]), false),
        (model(&five, "nodecov('x') + kstar(2)", &[INF, 0.2]), false),
        (model(&directed, "isolates + mutual", &[-INF, 0.5]), false),
        (model(&bipartite, "b1degree(4) + b2star(2)", &[-INF, -0.2]), false),
        (model(&bipartite, "b2degree(0)", &[-INF]), false),
        (model(&five, "degree(2)", &[-INF]), true),
        (model(&five, "degree(1) + triangle", &[-INF, 0.3]), true),
        (model(&five, "esp(1) + gwesp(0.5, fixed=TRUE)", &[-INF, 0.2]), true),
        (model(&five, "nsp(1)", &[-INF]), true),
        (model(&five, "isolates + triangle", &[-INF, -INF]), true),
        (model(&five, "isolates", &[-INF]).with_max_degrees(Some(2), None).unwrap(), true),
        (model(&directed, "idegree(1) + mutual", &[-INF, -0.4]), true),
    ]
}

/// How far some draws are from a law, in standard deviations. None may lie outside it.
fn misfit_of(sample: &Sample, law: &[f64]) -> f64 {
    let report = sample.measure(&mut cpu(), sample.kept, 3).unwrap();
    let mut counts = vec![0.0; law.len()];
    report.graphs.iter().for_each(|(_, graph)| counts[FlipTable::number_of(graph)] += 1.0);
    assert_eq!(report.graphs.len(), sample.kept as usize);
    assert!(counts.iter().zip(law).all(|(&count, &mass)| mass > 0.0 || count == 0.0), "{}", sample.model);
    misfit(&counts, law)
}

#[test]
fn the_exact_law_and_the_draws_are_those_of_the_extreme() {
    for (model, has_barrier) in models() {
        let (law, chain) = (law(&model), MarkovChain::from(model));
        assert_eq!(chain.family.barrier().is_some(), has_barrier, "{chain}");
        let solved = Enumerated::new(&chain.simulator).stationary;
        assert!(solved.iter().zip(&law).all(|(ours, right)| (ours - right).abs() < 1e-6), "{chain}");
        let misfit = misfit_of(&Sample::new(chain.clone(), None, ENOUGH, 8000).unwrap(), &law);
        assert!(misfit < 4.0, "{chain}: {misfit}");
    }
}

#[test]
fn the_most_stars_need_the_complete_graph() {
    let bipartite = unnamed(6).with_kind(NetworkKind::Bipartite(2)).unwrap();
    let chain = MarkovChain::from(ergm(&bipartite, "edges + kstar(2)", &[-0.3, INF], Kernel::Tnt));
    assert_eq!(Enumerated::new(&chain.simulator).stationary.last(), Some(&1.0));
}

#[test]
fn a_chain_behind_a_barrier_gets_no_burn_in_and_misses_the_law() {
    let model = ergm(&unnamed(5), "edges + degree(2)", &[-0.3, -INF], Kernel::Tnt);
    let report =
        Burnin::new(model.clone(), &BurninOptions::default()).unwrap().measure(&mut cpu(), 4096, 1).unwrap();
    assert_eq!(
        (report.verdict, report.burnin, report.reason),
        (Verdict::Unknown, None, Some(NotMixedReason::Barrier))
    );
    assert!(
        misfit_of(&Sample::new(model.clone(), None, Steps::Given(2000), 8000).unwrap(), &law(&model)) > 10.0
    );
    let exact = Exact::new(model.clone(), None, &Times::List(vec![0, 500]), &[0.05], false)
        .unwrap()
        .solve(&mut cpu())
        .unwrap();
    assert!(exact.mixing_times.iter().all(|time| time.reason == Some(Obstacle::Barrier)));
    assert!(Sample::new(model, Some(Start::Random), ENOUGH, 1).is_err());
}

#[test]
fn without_a_barrier_the_burn_in_holds_from_an_allowed_start() {
    let chain = MarkovChain::from(ergm(&unnamed(5), "edges + isolates", &[-1.5, -INF], Kernel::Glauber));
    let report =
        Burnin::new(chain.clone(), &BurninOptions::default()).unwrap().measure(&mut cpu(), 4096, 1).unwrap();
    let start =
        FlipTable::number_of(&chain.simulator.model.sites_of(&chain.state_of(&report.starts[0]).unwrap()));
    let (solved, mut distance) = (Enumerated::new(&chain.simulator), 1.0);
    let follow = |t, law: &[f64]| {
        distance = solved.distance(law);
        Ok(t < report.burnin.unwrap())
    };
    solved.follow(Some(start), follow).unwrap();
    assert!(distance < 0.05, "{distance}");
}

#[test]
fn rare_graphs_are_no_answer_and_an_unknown_extreme_is_refused() {
    let rare = ergm(&unnamed(30), "edges + degree(2)", &[-2.6, -INF], Kernel::Tnt);
    let refusal = Sample::new(rare, None, ENOUGH, 0).unwrap().measure(&mut cpu(), 100, 1).unwrap_err();
    assert!(refusal.to_string().contains("`steps` samples among those"), "{refusal}");
    assert!(Ergm::new(&"esp(1)".parse().unwrap(), &[INF], Kernel::Tnt, unnamed(5)).is_err());
}

#[test]
fn accepted_draws_are_stored() {
    let model = ergm(&unnamed(6), "edges + degree(3) + concurrent", &[0.1, -INF, INF], Kernel::Tnt);
    let ring = Graph::from_edges(6, (0..6).map(|i| (i, (i + 1) % 6)));
    let sample = Sample::new(model, Some(crate::state::State::to_bits(&ring).into()), ENOUGH, 3).unwrap();
    let mut record = Record::new(Request::Sample(sample), 1, 200, Part::WHOLE).unwrap();
    record.complete(&mut cpu()).unwrap();
    let stored =
        decode(encode(&record.request, &record.job, &record.progress).unwrap(), "".as_ref()).unwrap();
    let Some(Report::Sample(report)) = stored.report(&mut cpu()).unwrap() else { panic!("no sample") };
    assert!(stored.is_complete() && report.graphs.len() == 3);
    assert_eq!([&report.statistics[1].values[..], &report.statistics[2].values], [[0.0; 200], [6.0; 200]]);
}
