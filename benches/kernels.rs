//! Benchmarks of the parts: `cargo bench`. Each runs on one thread.

use criterion::{Criterion, Throughput};
use flipmix::engine::cpu::{CHUNK, fill_words};
use flipmix::engine::{Cpu, Engine, Segment, Trace};
use flipmix::ensemble::{Ensemble, Tally};
use flipmix::experiment::{Run, Times};
use flipmix::graph::{Graph, Network};
use flipmix::histogram::{Histogram, fold_of};
use flipmix::model::{Cube, Ergm, Kernel, Model, Process, Start, Target};
use flipmix::{Simd, estimate, exact, rng};
use std::hint::black_box;
use std::time::Duration;

fn lazy(n: u32, target: Target) -> Model {
    Model::new(n, target, Kernel::Lazy).unwrap()
}

fn one_thread() -> Cpu {
    Cpu::new(Simd::best(), 1).unwrap()
}

fn philox(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("philox");
    group.throughput(Throughput::Elements(CHUNK as u64));
    for simd in Simd::available() {
        let keys = rng::round_keys([1, 2]);
        let mut words = [0; CHUNK];
        group.bench_function(simd.to_string(), |timer| {
            timer.iter(|| fill_words(simd, black_box([0; 4]), &keys, black_box(&mut words)))
        });
    }
}

fn steps(criterion: &mut Criterion) {
    const CHAINS: usize = 48;
    let cube = |n, target| Process::Cube(Cube::new(&lazy(n, target), n).unwrap());
    let graphs = |vertices, formula: &str, coefficients: [f64; 2], kernel| {
        let model =
            Ergm::new(&formula.parse().unwrap(), &coefficients, kernel, Network::unnamed(vertices).unwrap());
        Process::Graph { chain: model.unwrap().chain().unwrap(), start: Graph::empty(vertices) }
    };
    let gwesp = |kernel| graphs(100, "edges + gwesp(0.5, fixed=TRUE)", [-3.8, 0.4], kernel);
    let mut group = criterion.benchmark_group("steps");
    let mut cpu = one_thread();
    for (name, process, steps) in [
        ("constant/2^10", cube(1 << 10, Target::theta(0.5)), 100_000),
        ("constant/2^20", cube(1 << 20, Target::theta(0.5)), 1_000_000),
        ("levels/2^10", cube(1 << 10, Target::CurieWeiss { beta: 0.5, field: 0.0 }), 100_000),
        ("triangle/metropolis", graphs(32, "edges + triangle", [-1.5, 0.1], Kernel::Metropolis), 20_000),
        ("gwesp/metropolis", gwesp(Kernel::Metropolis), 20_000),
        ("gwesp/tnt", gwesp(Kernel::Tnt), 20_000),
    ] {
        let times = [steps];
        let segment = Segment { keep_states: false, ..Segment::whole(&process, 1, CHAINS, &times) };
        group.throughput(Throughput::Elements(CHAINS as u64 * u64::from(steps)));
        group.bench_function(name, |timer| timer.iter(|| cpu.advance(&segment, &mut |_| Ok(())).unwrap()));
    }
}

/// One dispatch's observations at one time, counted and added to those before.
fn binning(criterion: &mut Criterion) {
    const CHAINS: u32 = 1 << 18;
    let mut group = criterion.benchmark_group("binning");
    group.throughput(Throughput::Elements(CHAINS.into()));
    for start in [1024, 512] {
        let process = Process::Cube(Cube::new(&lazy(1024, Target::theta(0.5)), start).unwrap());
        let records = Trace::of(&mut one_thread(), &Segment::whole(&process, 1, CHAINS as usize, &[3000]))
            .unwrap()
            .records;
        let (folds, mut total): (Vec<_>, _) =
            ((0..CHAINS).map(|id| fold_of(id) as u8).collect(), Histogram::default());
        group.bench_function(format!("from {start} ones"), |timer| {
            timer.iter(|| {
                let mut sum = std::mem::take(&mut total);
                sum.merge(Histogram::count(start, records[0].as_chunks().0, &folds));
                total = if sum.total() < 1 << 31 { sum } else { Histogram::default() };
            });
        });
    }
}

fn estimator_and_solver(criterion: &mut Criterion) {
    for (n, start) in [(1024, 1024), (512, 256)] {
        let Run { model, times, .. } =
            Run::new(lazy(n, Target::theta(0.5)), Start::Weight(start), &Times::default(), &[]).unwrap();
        let ensemble = Ensemble::new(Process::Cube(Cube::new(&model, start).unwrap()), 1, times.clone());
        let segment = Segment::whole(&ensemble.process, 1, 16_384, &times);
        let mut tally = Tally::empty(&ensemble);
        let mut cpu = one_thread();
        let mut absorb = |records: &flipmix::engine::Observations| {
            tally.absorb(&ensemble.process, segment.chains, 0, records);
            Ok(())
        };
        cpu.advance(&segment, &mut absorb).unwrap();
        criterion.bench_function(&format!("estimator/{n} from {start}"), |timer| {
            timer.iter(|| cpu.install(|| estimate::curve(&model, start, &times, tally.histograms())));
        });
        criterion.bench_function(&format!("exact/{n} from {start}"), |timer| {
            timer.iter(|| exact::solve(&model, start, &times, &[0.25]))
        });
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(500));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    for benchmark in [philox, steps, binning, estimator_and_solver] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
