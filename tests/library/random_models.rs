//! Burn-ins of random models of every family, against their exact distances.
//!
//! `cargo test --lib random_models -- --ignored --nocapture` runs the long versions, on 2,000 models or on `SEEDS=0..100`.

use super::solved::{Solvable, Solved, graph_weight};
use super::spins::{KERNELS, hard_core, spin_weight};
use super::support::{CUBE_KERNELS, GRAPH_KERNELS, cpu, ergm, unnamed};
use crate::experiment::{Burnin, BurninOptions, BurninReport, Job, Next, Part, Study};
use crate::graph::{Graph, Interactions, NetworkKind};
use crate::model::{Coding, Ergm, Kernel, MarkovChain, Model, SpinLaw, Spins, State, Target};
use crate::progress::Meter;
use crate::rng::ChainRng;
use std::collections::BTreeMap;

const EPS: f64 = 0.05;
const MOST_STATES: usize = 420;

type Family = fn(&mut Dice) -> Solvable;
const FAMILIES: [(&str, Family); 8] = [
    ("hypercube", hypercube),
    ("Ising", ising),
    ("hard-core", hard_cores),
    ("slow spins among many", slow_spins),
    ("graphs", graphs),
    ("graphs with a degree bound", bounded_graphs),
    ("graphs with -Inf", graphs_with_forbidden_pairs),
    ("slow pairs among many", slow_pairs),
];

struct Dice {
    rng: ChainRng,
    thrown: u32,
}

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.thrown += 1;
        low + (high - low) * self.rng.uniform(self.thrown) as f64 / 2_f64.powi(64)
    }

    fn below(&mut self, end: usize) -> usize {
        self.between(0.0, end as f64) as usize
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn signed(&mut self, size: f64) -> f64 {
        self.between(-size, size)
    }
}

fn hypercube(dice: &mut Dice) -> Solvable {
    let n = 4 + dice.below(120);
    let target = match dice.below(3) {
        0 => Target::theta(dice.signed(3.0).exp()),
        _ => Target::CurieWeiss { beta: dice.between(-1.0, 1.5), field: dice.pick(&[0.0, 0.02, 0.3]) },
    };
    let model = Model::new(n as u32, target, dice.pick(&CUBE_KERNELS)).unwrap();
    Solvable {
        chain: model.clone().into(),
        classes: vec![(0..n).collect()],
        log_weight: Box::new(move |state| (0..state.ones() as u32).map(|level| model.log_ratio(level)).sum()),
    }
}

/// Some pairs of some sites, each with a value.
fn random_pairs(
    dice: &mut Dice,
    sites: usize,
    share: f64,
    value: impl Fn(&mut Dice) -> f64,
) -> Vec<(usize, usize, f64)> {
    let pairs = (0..sites).flat_map(|j| (0..j).map(move |i| (i, j)));
    let chosen: Vec<_> = pairs.filter(|&(_, j)| j == 1 || dice.between(0.0, 1.0) < share).collect();
    chosen.into_iter().map(|(i, j)| (i, j, value(dice))).collect()
}

fn of_spins(dice: &mut Dice, sites: usize, entries: Vec<(usize, usize, f64)>, law: SpinLaw) -> Solvable {
    let model = Spins::new(Interactions::new(sites, entries).unwrap(), law, dice.pick(&KERNELS)).unwrap();
    Solvable::small(model.clone(), spin_weight(&model))
}

fn ising(dice: &mut Dice) -> Solvable {
    let (sites, least, fields) =
        (4 + dice.below(5), dice.pick(&[-1.0, -1.0, 0.0]), dice.pick(&[0.0, 0.2, 1.0]));
    let mut entries = random_pairs(dice, sites, 0.6, |dice| dice.between(least, 1.0));
    entries.extend((0..sites).map(|site| (site, site, dice.signed(fields))));
    let coding = dice.pick(&[Coding::PlusMinus, Coding::PlusMinus, Coding::ZeroOne]);
    let law = SpinLaw::Ising { beta: dice.signed(2.5), field: dice.pick(&[0.0, 0.0, 0.3]), coding };
    of_spins(dice, sites, entries, law)
}

fn hard_cores(dice: &mut Dice) -> Solvable {
    let (sites, share) = (8 + dice.below(7), dice.between(0.2, 0.6));
    let entries = random_pairs(dice, sites, share, |_| 1.0);
    let law = hard_core(dice.between(-0.5, 3.0).exp());
    of_spins(dice, sites, entries, law)
}

/// Two or three strongly coupled sites, and many free ones.
fn slow_spins(dice: &mut Dice) -> Solvable {
    let slow = 2 + dice.below(2);
    let sites = slow + 10 + dice.below((MOST_STATES >> slow) - 10);
    let strength = dice.pick(&[1.5, 2.5, 4.0, 10.0]);
    let mut entries =
        random_pairs(dice, slow, 0.9, |dice| dice.between(0.6, 1.0) * dice.pick(&[strength, -strength]));
    entries.extend((0..slow).map(|site| (site, site, dice.signed(1.0))));
    let law = SpinLaw::Ising { beta: 1.0, field: dice.between(0.1, 0.6), coding: Coding::PlusMinus };
    let mut solvable = of_spins(dice, sites, entries, law);
    solvable.classes.truncate(slow);
    solvable.classes.push((slow..sites).collect());
    solvable
}

/// Edges and two other terms, on a network of some kind. `first` gives any term before those.
fn random_ergm(dice: &mut Dice, sizes: [usize; 3], first: &[(&str, f64)]) -> Ergm {
    let (vertices, kind, terms): (_, _, &[&str]) = match dice.below(4) {
        0 => (
            sizes[1],
            NetworkKind::Directed,
            &["mutual", "ostar(2)", "istar(2)", "ttriple", "gwesp(0.5,TRUE)"],
        ),
        1 if first.is_empty() => {
            (sizes[2], NetworkKind::Bipartite(2 + dice.below(2)), &["b1star(2)", "b2star(2)", "isolates"])
        }
        _ => (
            sizes[0],
            NetworkKind::Undirected,
            &["kstar(2)", "triangle", "isolates", "gwesp(0.5,TRUE)", "degree(1)"],
        ),
    };
    let network = unnamed(vertices).with_attribute("group", (0..vertices).map(|vertex| vertex % 2)).unwrap();
    let size = dice.pick(&[1.0, 2.0, 4.0, 8.0]);
    let one = dice.below(terms.len());
    let other = (one + 1 + dice.below(terms.len() - 1)) % terms.len();
    let own = ["edges", terms[one], terms[other]].map(|term| (term, dice.signed(size)));
    let (names, coefficients): (Vec<_>, Vec<_>) = first.iter().copied().chain(own).unzip();
    ergm(&network.with_kind(kind).unwrap(), &names.join("+"), &coefficients, dice.pick(&GRAPH_KERNELS))
}

/// Half of these have an observed graph.
fn graphs(dice: &mut Dice) -> Solvable {
    let mut model = random_ergm(dice, [4, 3, 6], &[]);
    if dice.below(2) == 0 {
        let dyads = model.network().dyads();
        let edges: Vec<_> = dyads.all().filter(|_| dice.below(2) == 0).collect();
        let network =
            model.network().clone().with_graph(Graph::of_kind(dyads.kind, dyads.vertices, edges)).unwrap();
        let formula = MarkovChain::from(model.clone()).description()["model"]["formula"].clone();
        model = ergm(&network, formula.as_str().unwrap(), model.coefficients(), model.kernel());
    }
    Solvable::small(model.clone(), graph_weight(&model))
}

fn bounded_graphs(dice: &mut Dice) -> Solvable {
    let (sizes, most) = dice.pick(&[([5, 4, 7], 1), ([7, 4, 8], 1), ([5, 3, 6], 2)]);
    let model = random_ergm(dice, sizes, &[]);
    let entering = model.network().kind().is_directed().then(|| 1 + dice.below(2) as u32);
    let model = model.with_max_degrees(Some(most), entering.or(Some(most))).unwrap();
    Solvable::small(model.clone(), graph_weight(&model))
}

fn graphs_with_forbidden_pairs(dice: &mut Dice) -> Solvable {
    let model = random_ergm(dice, [5, 4, 0], &[("nodematch(group)", f64::NEG_INFINITY)]);
    Solvable::small(model.clone(), graph_weight(&model))
}

/// Independent pairs, of which one or two are far likelier than the others.
fn slow_pairs(dice: &mut Dice) -> Solvable {
    let (vertices, slow) = (9 + dice.below(6), 1 + dice.below(2));
    let groups = (0..vertices).map(|vertex| if vertex < 2 * slow { vertex / 2 } else { vertex });
    let network = unnamed(vertices).with_attribute("group", groups).unwrap();
    let edges = dice.between(-5.0, -1.5);
    let kernel =
        dice.pick(&[Kernel::Tnt, Kernel::Tnt, Kernel::Tnt, Kernel::Lazy, Kernel::Metropolis, Kernel::Scan]);
    let model = ergm(&network, "edges + nodematch(group)", &[edges, dice.between(-2.5, 4.0) - edges], kernel);
    let dyads = network.dyads();
    let likely: Vec<_> = (0..slow).map(|pair| dyads.index_of((2 * pair, 2 * pair + 1))).collect();
    let others = (0..dyads.count()).filter(|site| !likely.contains(site)).collect();
    let classes = likely.iter().map(|&site| vec![site]).chain([others]).collect();
    Solvable { chain: model.clone().into(), classes, log_weight: graph_weight(&model) }
}

/// The family's name, the chain and its solution.
pub fn random_model(seed: u64) -> (&'static str, MarkovChain, Solved) {
    let (name, family) = FAMILIES[seed as usize % FAMILIES.len()];
    let mut dice = Dice { rng: ChainRng::new(seed, 0), thrown: 0 };
    loop {
        let solvable = family(&mut dice);
        let chain = solvable.chain.clone();
        if let Some(solved) = solvable.solve(MOST_STATES) {
            return (name, chain, solved);
        }
    }
}

/// The true distance at the burn-in, of the worst start that it is claimed for.
fn true_distance(report: &BurninReport, solved: &Solved) -> Option<f64> {
    let burnin = report.burnin?;
    let of_starts = || report.starts.iter().map(|start| solved.distance(start, burnin)).fold(0.0, f64::max);
    Some(if report.is_proved { solved.worst_distance(burnin) } else { of_starts() })
}

/// What is wrong with a verdict, if anything.
pub fn fault(report: &BurninReport, solved: &Solved) -> Option<String> {
    let quick = solved.worst_mixing_time(EPS).filter(|&time| time <= report.request.max_steps / 10);
    match (true_distance(report, solved), quick) {
        (Some(distance), _) if distance > EPS * if report.is_proved { 1.0 } else { 1.2 } => {
            Some(format!("the distance is {distance:.3}"))
        }
        (_, Some(time)) if report.burnin.is_none_or(|burnin| burnin > 4 * time) => {
            Some(format!("it mixes in {time}"))
        }
        _ => None,
    }
}

fn check(seeds: std::ops::Range<u64>) {
    let mut counts = BTreeMap::<_, u32>::new();
    let mut faults = Vec::new();
    for seed in seeds {
        let (family, chain, solved) = random_model(seed);
        let burnin = Burnin::new(chain.clone(), &BurninOptions::default()).unwrap();
        let clock = std::time::Instant::now();
        let report = burnin.measure(&mut cpu(), 4096, seed).unwrap();
        let answer =
            report.reason.map_or(format!("mixed, {:?}", report.basis), |reason| format!("{reason:?}"));
        let of_starts =
            report.starts.iter().map(|start| solved.mixing_time(start, EPS).unwrap_or(u32::MAX)).max();
        println!(
            "{seed}; {family}; {}; {answer}; burn-in {:?} of {} steps and {} chains; distance {:.3?}; mixing time {of_starts:?}, at worst {:?}; {:.2} s",
            chain.kernel(),
            report.burnin,
            report.steps,
            report.chains_used,
            true_distance(&report, &solved),
            solved.worst_mixing_time(EPS),
            clock.elapsed().as_secs_f64()
        );
        faults.extend(fault(&report, &solved).map(|fault| format!("{seed}, {chain}: {fault}, but {report}")));
        *counts.entry((family, answer)).or_default() += 1;
    }
    println!("{counts:?}");
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The search was tuned on seeds below 1,000.
#[test]
fn mixed_is_true_and_near_the_mixing_time() {
    check(5000..5048);
}

/// Here the distance lingers just above ε for longer than it took to fall there.
#[test]
fn a_slow_tail_lengthens_the_burn_in() {
    check(1858..1859);
}

/// A search whose full round has no more chains than that of a large model would.
fn search_with_few_chains(chain: MarkovChain, is_for_draws: bool, seed: u64) -> BurninReport {
    let starts = is_for_draws.then(|| vec![chain.family.default_start()]);
    let mut burnin = Burnin::new(chain, &BurninOptions { starts, ..BurninOptions::default() }).unwrap();
    burnin.is_for_draws = is_for_draws;
    burnin.begin(4096).unwrap();
    let (job, mut progress, mut runner) = (Job::new(seed, 4096, Part::WHOLE).unwrap(), Vec::new(), cpu());
    while burnin.is_searching() {
        let round = &mut burnin.search.round;
        round.chains = round.chains.min(if is_for_draws { 512 } else { 1024 });
        let ensembles = burnin.ensembles(&job).unwrap();
        progress.extend(ensembles[progress.len()..].iter().map(|ensemble| runner.measure(ensemble).unwrap()));
        if let Next::Stage { kept } = burnin.next(&job, &mut progress, &Meter::default()).unwrap() {
            progress.truncate(kept);
        }
    }
    burnin.report(&progress, &Meter::default()).unwrap().unwrap()
}

/// A burn-in must hold with the fewest chains, and so must draws after twice theirs.
fn check_few_chains(seeds: std::ops::Range<u64>) {
    let mut faults = Vec::new();
    for seed in seeds {
        let (_, chain, solved) = random_model(seed);
        if chain.simulator.is_monotone() {
            continue;
        }
        let report = search_with_few_chains(chain.clone(), false, seed);
        faults.extend(fault(&report, &solved).map(|fault| format!("{seed}, {chain}: {fault}, but {report}")));
        let of_draws = search_with_few_chains(chain.clone(), true, seed);
        let distance = of_draws.burnin.map(|burnin| solved.distance(&of_draws.starts[0], 2 * burnin));
        println!("{seed}; distance {:.3?}, and of draws {distance:.3?}", true_distance(&report, &solved));
        faults.extend((distance > Some(EPS)).then(|| format!("{seed}, {chain}: draws at {distance:.3?}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_fewest_chains_are_enough() {
    check_few_chains(5100..5116);
}

fn chosen_seeds() -> std::ops::Range<u64> {
    let seeds = std::env::var("SEEDS").unwrap_or("1000..3000".into());
    let (first, end) = seeds.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
#[ignore = "it takes half an hour"]
fn few_chains_on_many() {
    check_few_chains(chosen_seeds());
}

#[test]
#[ignore = "it takes half an hour"]
fn many_models() {
    check(chosen_seeds());
}
