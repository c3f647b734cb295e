//! Benchmarks of the parts: `cargo bench`. Each runs on one thread.

use criterion::{Criterion, Throughput};
use flipmix::ensemble::{Backend, Execution, Runner};
use flipmix::experiment::{Run, Times};
use flipmix::graph::Network;
use flipmix::internals::{self, Workload};
use flipmix::model::{Ergm, Kernel, Model, Start, Target};
use std::time::Duration;

fn lazy(n: u32, target: Target) -> Model {
    Model::new(n, target, Kernel::Lazy).unwrap()
}

fn steps(criterion: &mut Criterion) {
    const CHAINS: u32 = 48;
    let cube = |n, target| Workload::new(lazy(n, target), n).unwrap();
    let graphs = |vertices, formula: &str, coefficients: [f64; 2], kernel| {
        let network = Network::unnamed(vertices).unwrap();
        Workload::new(Ergm::new(&formula.parse().unwrap(), &coefficients, kernel, network).unwrap(), 0)
            .unwrap()
    };
    let gwesp = |kernel| graphs(100, "edges + gwesp(0.5, fixed=TRUE)", [-3.8, 0.4], kernel);
    let mut group = criterion.benchmark_group("steps");
    for (name, workload, steps) in [
        ("constant/2^10", cube(1 << 10, Target::theta(0.5)), 100_000),
        ("constant/2^20", cube(1 << 20, Target::theta(0.5)), 1_000_000),
        ("levels/2^10", cube(1 << 10, Target::CurieWeiss { beta: 0.5, field: 0.0 }), 100_000),
        ("triangle/metropolis", graphs(32, "edges + triangle", [-1.5, 0.1], Kernel::Metropolis), 20_000),
        ("gwesp/metropolis", gwesp(Kernel::Metropolis), 20_000),
        ("gwesp/tnt", gwesp(Kernel::Tnt), 20_000),
    ] {
        group.throughput(Throughput::Elements(u64::from(CHAINS * steps)));
        group.bench_function(name, |timer| timer.iter(|| workload.advance(CHAINS, steps).unwrap()));
    }
}

/// The observations of one dispatch at one time.
fn binning(criterion: &mut Criterion) {
    const CHAINS: u32 = 1 << 18;
    let mut group = criterion.benchmark_group("binning");
    group.throughput(Throughput::Elements(CHAINS.into()));
    for start in [1024, 512] {
        let workload = Workload::new(lazy(1024, Target::theta(0.5)), start).unwrap();
        let bin = internals::binner(start, workload.advance(CHAINS, 3000).unwrap());
        group.bench_function(format!("from {start} ones"), |timer| timer.iter(&bin));
    }
}

fn estimator(criterion: &mut Criterion) {
    let mut runner = Runner::new(&Execution { backend: Backend::Cpu, ..Execution::default() }).unwrap();
    for (n, start) in [(1024, 1024), (512, 256)] {
        let model = lazy(n, Target::theta(0.5));
        let run = Run::new(model.clone(), Start::Weight(start), &Times::default(), &[]).unwrap();
        let report = run.measure(&mut runner, 16_384, 1).unwrap();
        let times: Vec<_> = report.curve.iter().map(|point| point.estimate.t).collect();
        criterion.bench_function(&format!("estimator/{n} from {start}"), |timer| {
            timer.iter(|| internals::estimate(&model, start, &times, &report.histograms));
        });
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(500));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    for benchmark in [steps, binning, estimator] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
