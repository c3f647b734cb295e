//! Checks this machine's devices against known answers.

use super::{Run, Times};
use crate::engine::cpu::{CHUNK, fill_words};
use crate::engine::gpu::{Adapter, Variant};
use crate::engine::{Cpu, Device, Engine, Gpu, Reference, Segment, Trace};
use crate::ensemble::{Backend, Execution, Runner};
use crate::error::{Error, Result};
use crate::graph::Network;
use crate::model::{Cube, Ergm, InitialState, Kernel, LevelLaw, Model, Process, Start, Target};
use crate::rng::{self, KNOWN_ANSWERS};
use crate::simd::Simd;
use serde::Serialize;

const SEED: u64 = 0x5EED_0000_0001;
/// Not a multiple of any workgroup or tile.
const CHAINS: usize = 37;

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

/// A process that exercises one rule of the engines.
#[derive(Clone, Debug)]
pub struct ParityCase {
    /// The rule.
    pub name: &'static str,
    /// The process.
    pub process: Process,
    /// When to compare it.
    pub times: Vec<u32>,
}

/// One small process for every rule that the engines have.
pub fn parity_cases() -> Result<Vec<ParityCase>> {
    let compile = |n, target, kernel, start| {
        let model = Model::new(n, target, kernel)?;
        Ok::<_, Error>((Cube::new(&model, start)?, LevelLaw::new(&model)))
    };
    let magnet = Target::CurieWeiss { beta: 0.8, field: 0.1 };
    let (flat, law) = compile(1000, Target::theta(0.5), Kernel::Lazy, 400)?;
    let (levels, level_law) = compile(333, magnet, Kernel::Glauber, 100)?;
    let network = Network::unnamed(35)?.with_attribute("x", (0..35).map(|vertex| vertex % 3))?;
    let formula = "edges + triangle + gwesp(0.3, fixed=TRUE) + gwdegree(0.7, fixed=TRUE) + nodematch('x') + nodecov('x')";
    let ergm =
        |kernel| Ergm::new(&formula.parse()?, &[-1.5, -0.2, 0.4, 0.3, 0.5, -0.1], kernel, network.clone());
    let start = ergm(Kernel::Lazy)?.start_graph(InitialState::Ones(200))?;
    let pair = |kernel| {
        Ok::<_, Error>(Process::GraphPair {
            chain: ergm(kernel)?.chain()?,
            starts: [start.clone(), start.clone()],
            lag: 100,
        })
    };
    let case = |name, process, steps| ParityCase { name, process, times: vec![0, 1, 77, steps / 2, steps] };
    Ok(vec![
        case("constant θ", Process::Cube(flat.clone()), 70_001),
        // At this n, about one move in a thousand needs the low word of its uniform.
        case(
            "constant θ, large n",
            Process::Cube(compile(2_000_003, Target::theta(1.7), Kernel::Glauber, 999)?.0),
            9001,
        ),
        case("levels", Process::Cube(levels.clone()), 3001),
        case("sites coupling", Process::SitesPair(levels, level_law), 3001),
        case("two-stage coupling", Process::TwoStagePair(flat, law), 3001),
        case(
            "graphs, lazy",
            Process::Graph { chain: ergm(Kernel::Lazy)?.chain()?, start: start.clone() },
            501,
        ),
        case("graphs, tnt", Process::Graph { chain: ergm(Kernel::Tnt)?.chain()?, start: start.clone() }, 501),
        case("coupled graphs, glauber", pair(Kernel::Glauber)?, 501),
        case("coupled graphs, metropolis", pair(Kernel::Metropolis)?, 501),
    ])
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
            record(&device, case.name.into(), check_trace(&mut cpu, case, expected));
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
            for variant in variants_to_check(&gpu, &case.process, index == 0) {
                gpu.set_variant(Some(variant));
                record(&device, format!("{}, {variant}", case.name), check_trace(&mut gpu, case, expected));
            }
        }
        gpu.set_variant(None);
        record(&device, "curve against the exact one".into(), check_curve(Box::new(gpu)));
    }
    Ok(checks)
}

/// Every multiply and layout. The workgroup size changes no rule, so one rule tries them all.
pub fn variants_to_check(gpu: &Gpu, process: &Process, all_sizes: bool) -> Vec<Variant> {
    let all = gpu.variants(process);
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
    Trace::of(engine, &Segment::whole(&case.process, SEED, CHAINS, &case.times))
}

fn check_trace(engine: &mut dyn Engine, case: &ParityCase, expected: &Trace) -> Result<()> {
    let got = trace(engine, case)?;
    for ((got, expected), t) in got.records.iter().zip(&expected.records).zip(&case.times) {
        expect(got == expected, || format!("the records at t = {t} differ from the reference engine's"))?;
    }
    expect(got.states == expected.states, || "the last states differ from the reference engine's".into())
}

fn check_curve(engine: Box<dyn Engine>) -> Result<()> {
    const ENSEMBLE: u32 = 16_384;
    let mut runner =
        Runner::new(&Execution { backend: Backend::Cpu, threads: Some(1), ..Execution::default() })?
            .with_engines(vec![engine]);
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
