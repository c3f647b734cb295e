//! Checks this machine's devices against known answers.

use crate::chain::{ChainIds, ChainSpec, Segment, Starts};
use crate::engine::gpu::{Adapter, Variant};
use crate::engine::{Cpu, Device, Engine, Gpu, Reference, Trace, advance_in_parts};
use crate::ensemble::{Ensemble, Runner, Tally};
use crate::error::{Error, Result};
use crate::experiment::{Run, Times};
use crate::graph::{Boundary, Dyads, Graph, Interactions, Network, NetworkKind, Polynomial};
use crate::model::hypercube::Cube;
use crate::model::{
    Coding, Conserved, Constrained, Ergm, Exchange, Facilitation, Family, Kernel, MarkovChain, Model,
    PolynomialModel, Restrictions, SpinLaw, Spins, Start, Target,
};
use crate::rng::{self, CHUNK, KNOWN_ANSWERS, fill_words};
use crate::simd::Simd;
use serde::Serialize;
use std::time::Duration;

const SEED: u64 = 0x5EED_0000_0001;
/// Not a multiple of any workgroup or tile.
const CHAINS: u32 = 37;

/// One comparison on one device.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// Where it ran.
    pub device: Device,
    /// What was compared.
    pub check: String,
    /// What went wrong, if anything did.
    pub failure: Option<String>,
}

/// Chains on which the engines are compared.
pub struct ParityCase {
    pub name: String,
    pub spec: ChainSpec,
    /// When to compare it.
    pub times: Vec<u32>,
}

/// One small case for every fast path and shader fragment.
pub fn parity_cases() -> Result<Vec<ParityCase>> {
    let case = |name: &str, spec, steps| ParityCase {
        name: name.into(),
        spec,
        times: vec![0, 1, 77, steps / 2, steps],
    };
    let cube = |n, target, kernel, start| Model::new(n, target, kernel).map(|model| Cube::new(&model, start));
    let constant = cube(1000, Target::theta(0.5), Kernel::Lazy, 400)?;
    // At this n, about one move in a thousand needs the low word of its uniform.
    let large = cube(2_000_003, Target::theta(1.7), Kernel::Glauber, 999)?;
    // Here a workgroup shares a chain, and some of its moves clash in most rounds.
    let shared = cube(8000, Target::theta(0.5), Kernel::Lazy, 5000)?;
    let levels = cube(333, Target::CurieWeiss { beta: 0.8, field: 0.1 }, Kernel::Glauber, 100)?;
    let mut cases = vec![
        case("constant θ", constant.single(), 70_001),
        case("constant θ, large n", large.single(), 9001),
        case("constant θ, middle n", shared.single(), 30_001),
        case("levels", levels.single(), 3001),
        case("sites coupling", levels.sites_pair(false), 3001),
        case("two-stage coupling", constant.two_stage_pair(false), 3001),
    ];
    let network = Network::unnamed(35)?.with_attribute("x", (0..35).map(|vertex| vertex % 3))?;
    let formula = "edges + triangle + gwesp(0.3, fixed=TRUE) + gwdegree(0.7, fixed=TRUE) + nodematch('x') + nodecov('x')";
    let coefficients = [-1.5, -0.2, 0.4, 0.3, 0.5, -0.1];
    for kernel in Kernel::of_single_moves() {
        let simulator = Ergm::new(&formula.parse()?, &coefficients, kernel, network.clone())?.simulator();
        let start = simulator.initial(&Start::Weight(200))?;
        if kernel.can_be_coupled() {
            cases.push(case(
                &format!("coupled graphs, {kernel}"),
                simulator.lagged_pair(Starts::all_at(start.clone()), 100),
                501,
            ));
        }
        let starts = Starts::Listed([start.clone(), simulator.initial(&Start::Zeros)?].into());
        cases.push(case(&format!("graphs, {kernel}"), simulator.single(starts, Some(&start)), 501));
    }
    for (kind, terms, coefficients, kernel) in [
        (
            NetworkKind::Directed,
            "mutual + isolates + ttriple + gwesp(0.3, TRUE, type='ISP') + idegree(2) + nodeocov('x')",
            [0.8, 0.3, -0.1, 0.4, 0.2, -0.1],
            Kernel::Tnt,
        ),
        (
            NetworkKind::Bipartite(20),
            "gwb1dsp(0.3, TRUE) + b2star(2) + absdiff('x') + nodemix('x', levels2=1:3)",
            [0.1, -0.05, 0.3, 0.4, -0.2, 0.1],
            Kernel::Scan,
        ),
    ] {
        let model = Ergm::new(&terms.parse()?, &coefficients, kernel, network.clone().with_kind(kind)?)?;
        cases.push(case(&format!("{kind} graphs"), model.simulator().starting_at(&Start::Weight(100))?, 501));
    }
    for kind in [NetworkKind::Undirected, NetworkKind::Directed, NetworkKind::Bipartite(15)] {
        // The first vertices are hubs, whose rows are longer than a vector.
        let graph =
            Graph::from_pairs(Dyads { kind, vertices: 40 }, |i, j| (i * i + 5 * j) % (2 + i.min(j)) == 0);
        let restrictions = Restrictions { conserved: Some(Conserved::Degrees), ..Restrictions::default() };
        let switches =
            MarkovChain::from(Ergm::uniform(Network::unnamed(40)?.with_graph(graph)?, restrictions)?);
        cases.push(case(
            &format!("switches of {kind} graphs"),
            switches.simulator.starting_at(&Start::Observed)?,
            501,
        ));
    }
    let glass = (0..20).flat_map(|i| (0..=i).map(move |j| (i, j, ((7 * i + 3 * j) % 5) as f64 / 8.0 - 0.25)));
    for (name, interactions, law, kernel) in [
        ("a lattice", Interactions::lattice(&[3, 4, 5])?, SpinLaw::ising(0.2), Kernel::Glauber),
        (
            "a regular graph",
            Interactions::random_regular(3, 50, 1)?,
            SpinLaw::HardCore { fugacity: 0.8 },
            Kernel::Scan,
        ),
        ("a glass", Interactions::new(20, glass)?, SpinLaw::ising(0.3), Kernel::Lazy),
    ] {
        let spins = Spins::new(interactions, law, kernel)?;
        cases.extend(spins.counted_from(1).map(|spec| case(&format!("spins on {name}"), spec, 2001)));
        let simulator = spins.simulator();
        let start = simulator.initial(&Start::Weight(1))?;
        let with_energy = simulator.single(Starts::all_at(start.clone()), Some(&start));
        cases.push(case(&format!("the energy of spins on {name}"), with_energy, 501));
        let pair = simulator.enclosing_pair();
        cases.extend(pair.map(|pair| case(&format!("bounded spins on {name}"), pair, 501)));
    }
    let triples = || (0..40).map(|site| (vec![site, (site + 1) % 40, (site + 7) % 40], -1.0));
    let mixed = triples().chain([(vec![3], 0.5), (vec![0, 9], -0.7), (vec![1, 2, 3, 5, 8], 1.5)]);
    for (name, polynomial, coding, kernel) in [
        ("three spins", Polynomial::new(40, triples())?, Coding::PlusMinus, Kernel::Glauber),
        ("bits", Polynomial::new(40, mixed)?, Coding::ZeroOne, Kernel::Lazy),
    ] {
        let chain = MarkovChain::from(PolynomialModel::new(
            polynomial,
            SpinLaw::Ising { beta: 0.2, field: 0.1, coding },
            kernel,
        )?);
        cases.push(case(&format!("a polynomial in {name}"), chain.plain_chains(5)?, 1001));
        cases.extend(
            chain
                .simulator
                .enclosing_pair()
                .map(|pair| case(&format!("a bounded polynomial in {name}"), pair, 201)),
        );
    }
    let segment = Interactions::lattice_with(&[38], Boundary::Free)?;
    for chain in [
        MarkovChain::from(Exchange::bernoulli_laplace(70, 0.4)?),
        Exchange::exclusion(segment, 0.5)?.into(),
        Exchange::asep(41, 0.7, 0.3)?.into(),
        Exchange::kawasaki(Interactions::lattice(&[5, 7])?, SpinLaw::ising(0.3), 0.5)?.into(),
        Constrained::new(Facilitation::East, &[32], 0.4)?.into(),
        Constrained::new(Facilitation::AnyNeighbour, &[5, 9], 0.6)?.into(),
    ] {
        let (name, start) = (chain.family.target(), chain.family.default_start());
        cases.push(case(&name, chain.simulator.starting_at(&start)?, 2001));
        cases
            .extend(chain.bounding_pairs(&start).map(|pairs| case(&format!("{name}, coupled"), pairs, 2001)));
    }
    let in_field = SpinLaw::Ising { beta: -0.25, field: 0.2, coding: Coding::PlusMinus };
    for (sides, boundary, law) in [
        (&[20, 36][..], Boundary::Periodic, SpinLaw::ising(0.3)),
        (&[5, 6, 7], Boundary::Free, in_field),
        (&[4, 128], Boundary::Periodic, SpinLaw::HardCore { fugacity: 1.5 }),
        (&[99], Boundary::Plus, SpinLaw::ising(0.5)),
    ] {
        let spins = Spins::new(Interactions::lattice_with(sides, boundary)?, law, Kernel::Checkerboard)?;
        let swept = |name: &str, spec| ParityCase {
            name: format!("{name} on {}", spins.interactions()),
            spec,
            times: vec![0, 1, 2, 9],
        };
        cases.extend(spins.counted_from(40).map(|spec| swept("checkerboard", spec)));
        cases.extend(spins.simulator().enclosing_pair().map(|pair| swept("coupled checkerboard", pair)));
    }
    Ok(cases)
}

/// Checks the reference engine, every instruction set and these adapters. `done` sees each check.
pub fn verify(adapters: &[Adapter], host: &Cpu, done: &mut dyn FnMut(&Check)) -> Result<Vec<Check>> {
    let parity_cases = parity_cases()?;
    let traces = parity_cases.iter().map(|case| trace(&mut Reference, case)).collect::<Result<Vec<_>>>()?;
    let mut checks = Vec::new();
    let mut record = |device: &Device, check: String, outcome: Result<()>| {
        checks.push(Check {
            device: device.clone(),
            check,
            failure: outcome.err().map(|error| error.to_string()),
        });
        done(&checks[checks.len() - 1]);
    };

    record(&Reference.device(), "Philox".into(), check_philox(|counter, key| Ok(rng::philox(counter, key))));
    for simd in Simd::available() {
        let mut cpu = host.with_simd(simd);
        let device = cpu.device();
        let mut words = [0; CHUNK];
        let first_block = |counter, key| {
            fill_words(simd, counter, &rng::round_keys(key), &mut words);
            Ok(words.as_chunks().0[0])
        };
        record(&device, "Philox".into(), check_philox(first_block));
        for (case, expected) in parity_cases.iter().zip(&traces) {
            record(&device, case.name.clone(), check_trace(&mut cpu, case, expected));
        }
        record(&device, "curve against the exact one".into(), check_curve(Box::new(cpu)));
    }
    for adapter in adapters {
        let device = adapter.device();
        let mut gpu = match Gpu::new(adapter, host.clone()) {
            Ok(gpu) => gpu,
            Err(error) => {
                record(&device, "opening the device".into(), Err(error));
                continue;
            }
        };
        for &multiply in gpu.multiplies() {
            let outcome = gpu
                .philox_probe(multiply)
                .and_then(|probe| check_philox(|counter, key| Ok(probe.run(counter, key, 1, 1)?[0])));
            record(&device, format!("Philox, {multiply}"), outcome);
        }
        for (index, (case, expected)) in parity_cases.iter().zip(&traces).enumerate() {
            for variant in variants_to_check(&gpu, &case.spec, index == 0) {
                gpu.set_variant(Some(variant));
                record(&device, format!("{}, {variant}", case.name), check_trace(&mut gpu, case, expected));
            }
        }
        gpu.set_variant(None);
        record(&device, "counts by cell".into(), check_counts(&mut gpu, host));
        record(&device, "all cases together".into(), check_together(&mut gpu, &parity_cases, &traces));
        record(&device, "curve against the exact one".into(), check_curve(Box::new(gpu)));
    }
    Ok(checks)
}

/// Every multiply and layout. The workgroup size changes no fragment, so one case tries them all.
pub fn variants_to_check(gpu: &Gpu, spec: &ChainSpec, all_sizes: bool) -> Vec<Variant> {
    let all = gpu.variants(spec);
    let is_first = |variant: &&Variant| {
        all.iter().find(|other| (other.multiply, other.layout) == (variant.multiply, variant.layout))
            == Some(variant)
    };
    all.iter().filter(|variant| all_sizes || is_first(variant)).copied().collect()
}

fn expect(holds: bool, complaint: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Device(complaint())) }
}

fn check_philox(mut philox: impl FnMut([u32; 4], [u32; 2]) -> Result<[u32; 4]>) -> Result<()> {
    KNOWN_ANSWERS.into_iter().try_for_each(|(counter, key, answer)| {
        let got = philox(counter, key)?;
        expect(got == answer, || format!("got {got:08x?}, not {answer:08x?}"))
    })
}

fn trace(engine: &mut dyn Engine, case: &ParityCase) -> Result<Trace> {
    Trace::of(engine, &Segment::whole(&case.spec, SEED, CHAINS, &case.times))
}

fn check_trace(engine: &mut dyn Engine, case: &ParityCase, expected: &Trace) -> Result<()> {
    let got = trace(engine, case)?;
    for ((got, expected), t) in got.observations.iter().zip(&expected.observations).zip(&case.times) {
        expect(got == expected, || {
            format!("the observations at t = {t} differ from the reference engine's")
        })?;
    }
    expect(got.states == expected.states, || "the last states differ from the reference engine's".into())
}

/// In one flight, a device may run the dispatches of different cases side by side.
fn check_together(gpu: &mut Gpu, cases: &[ParityCase], traces: &[Trace]) -> Result<()> {
    let fits = |case: &ParityCase| {
        gpu.supports(&case.spec) && gpu.batch_limits(&case.spec, 1).most >= cases.len() * CHAINS as usize
    };
    let (segments, expected): (Vec<_>, Vec<_>) = cases
        .iter()
        .zip(traces)
        .filter(|(case, _)| fits(case))
        .map(|(case, trace)| (Segment::whole(&case.spec, SEED, CHAINS, &case.times), trace))
        .unzip();
    let reached = gpu.advance_for(&segments, Duration::MAX, &mut |_, _| Ok(()))?;
    let agree = reached.iter().zip(expected).all(|(reached, trace)| reached.states.0 == trace.states);
    expect(agree, || "the last states differ from the reference engine's".into())
}

/// With this many chains, the device bins the observations itself.
fn check_counts(gpu: &mut Gpu, host: &Cpu) -> Result<()> {
    let cube =
        |n, start| Model::new(n, Target::theta(0.5), Kernel::Lazy).map(|model| Cube::new(&model, start));
    for spec in [cube(90, 40)?.single(), cube(2100, 0)?.single(), cube(40, 40)?.two_stage_pair(false)] {
        let ensemble =
            Ensemble::new(spec, SEED, ChainIds { first: 5, stride: 3, count: 5000 }, vec![0, 50, 200]);
        let whole = Segment::whole(&ensemble.spec, SEED, 0, &ensemble.times);
        let segment = Segment { chains: ensemble.chains, takes_counts: true, ..whole };
        let tally = |engine: &mut dyn Engine| {
            let mut tally = Tally::empty(&ensemble);
            advance_in_parts(engine, &segment, &mut |chains, observations| {
                tally.absorb(&ensemble, chains, 0, observations);
                Ok(())
            })?;
            Ok::<_, Error>(tally)
        };
        expect(tally(gpu)? == tally(&mut host.clone())?, || "the counts differ from the CPU's".into())?;
    }
    Ok(())
}

fn check_curve(engine: Box<dyn Engine>) -> Result<()> {
    const ENSEMBLE: u32 = 16_384;
    let mut runner = Runner::on(engine, 1)?;
    let run =
        Run::new(Model::new(128, Target::theta(0.5), Kernel::Lazy)?, Start::Ones, &Times::default(), &[])?;
    for point in run.measure(&mut runner, ENSEMBLE, SEED)?.curve {
        let t = point.estimate.t;
        let tv = point.estimate.tv;
        let exact = point.tv_exact.unwrap_or(f64::NAN);
        expect((tv - exact).abs() <= 3.0 / f64::from(ENSEMBLE).sqrt(), || {
            format!("at t = {t} the distance is {tv:.4}, not {exact:.4}")
        })?;
    }
    Ok(())
}
