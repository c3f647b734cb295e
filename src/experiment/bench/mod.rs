//! Times every CPU path and adapter on the same jobs.

mod audit;
mod philox;
mod stopwatch;

use super::{Run, Times};
use crate::engine::gpu::{Adapter, Variant};
use crate::engine::{Cpu, Device, Engine, Gpu, Leg, Reference, advance_in_parts};
use crate::ensemble::{Backend, Ensemble, Execution, Runner};
use crate::error::{Result, require};
use crate::graph::{Graph, Network};
use crate::model::{Ergm, Kernel, Model, Process, Start, Target};
use crate::simd::Simd;
use audit::{Audited, Log};
use serde::Serialize;
use stopwatch::{Rate, seconds};

/// The n at which ensemble sizes, rules and shader variants are compared.
pub const USUAL_N: u32 = 1 << 10;
const ENSEMBLE_SIZES: [u32; 6] = [1 << 4, 1 << 8, 1 << 12, 1 << 16, 1 << 18, 1 << 20];

/// What to time.
pub struct Bench {
    sizes: Vec<Job>,
    seconds: f64,
    adapters: Vec<Adapter>,
}

/// What a row varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Series {
    /// n, with as many chains as fill the device.
    Size,
    /// The number of chains.
    Ensemble,
    /// The model and kernel.
    Model,
    /// The shader variant.
    Variant,
}

/// One job on one device. Rates are medians of repeated runs after a warm-up.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// What this row varies.
    pub series: Series,
    /// `gpu`, `cpu` or `reference`.
    pub backend: String,
    /// The adapter, or the instruction set and threads.
    pub device: String,
    /// Whether the adapter runs on the CPU.
    pub software: bool,
    /// The shader variant, where one was chosen.
    pub variant: Option<String>,
    /// The model and kernel.
    pub model: &'static str,
    /// The number of bits, or of dyads.
    pub n: u32,
    /// The chains of each run.
    pub chains: u32,
    /// The steps of each chain.
    pub steps: u32,
    /// End to end: from starting the chains to the estimated curve.
    pub steps_per_second: f64,
    /// End to end. Half of a lazy chain's steps are moves.
    pub moves_per_second: f64,
    /// Half the range of the end-to-end repeats, as a share of their median.
    pub spread: f64,
    /// The engine alone, with one observation at the end.
    pub kernel_steps_per_second: f64,
    /// The engine alone.
    pub kernel_moves_per_second: f64,
    /// The spread of the engine alone.
    pub kernel_spread: f64,
    /// The device's rate of bare Philox words.
    pub philox_words_per_second: f64,
    /// The engine's moves, as a share of that rate.
    pub philox_share: f64,
}

/// An adapter against the fastest CPU path, end to end at [`USUAL_N`].
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The adapter.
    pub device: String,
    /// Whether it runs on the CPU.
    pub software: bool,
    /// Its best rate over the CPU's best.
    pub ratio: f64,
    /// The smallest ensemble timed from which on it is the faster.
    pub wins_from_chains: Option<u32>,
    /// Its fastest shader variant.
    pub best_variant: Option<String>,
}

/// All timings.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// By device.
    pub rows: Vec<Row>,
    /// One for each adapter.
    pub comparisons: Vec<Comparison>,
}

struct Job {
    name: &'static str,
    n: u32,
    ensemble: Ensemble,
    /// What estimates the curve, on the hypercube.
    run: Option<Run>,
}

impl Job {
    fn on_cube(name: &'static str, n: u32, target: Target) -> Result<Self> {
        let times = Times::Even { steps: Some(n.max(10_000)), points: Some(10) };
        let run = Run::new(Model::new(n, target, Kernel::Lazy)?, Start::Ones, &times, &[])?;
        Ok(Self { name, n, ensemble: run.ensemble(1)?, run: Some(run) })
    }

    fn flat(n: u32) -> Result<Self> {
        Self::on_cube("θ = 0.5, lazy", n, Target::theta(0.5))
    }

    fn other_models() -> Result<[Self; 3]> {
        let on_graphs = |name, vertices, formula: &str, coefficients: [f64; 2], kernel| {
            let model = Ergm::new(&formula.parse()?, &coefficients, kernel, Network::unnamed(vertices)?)?;
            let process = Process::Graph { chain: model.chain()?, start: Graph::empty(vertices) };
            Ok::<_, crate::Error>(Self {
                name,
                n: model.dyads(),
                ensemble: Ensemble::new(process, 1, vec![10_000]),
                run: None,
            })
        };
        Ok([
            Self::on_cube("Curie–Weiss, lazy", USUAL_N, Target::CurieWeiss { beta: 0.5, field: 0.0 })?,
            on_graphs("triangle, metropolis", 32, "edges + triangle", [-1.5, 0.1], Kernel::Metropolis)?,
            on_graphs("gwesp, tnt", 100, "edges + gwesp(0.5, fixed=TRUE)", [-3.8, 0.4], Kernel::Tnt)?,
        ])
    }
}

/// One engine under the stopwatch.
struct Contender {
    runner: Runner,
    log: Log,
    device: Device,
    variant: Option<Variant>,
    philox: f64,
    target_seconds: f64,
}

impl Contender {
    fn new(engine: Box<dyn Engine>, host: &Cpu, philox: f64, target_seconds: f64) -> Result<Self> {
        let (device, log) = (engine.device(), Log::default());
        let execution =
            Execution { backend: Backend::Cpu, threads: Some(host.threads()), ..Execution::default() };
        let runner =
            Runner::new(&execution)?.with_engines(vec![Box::new(Audited { engine, log: log.clone() })]);
        Ok(Self { runner, log, device, variant: None, philox, target_seconds })
    }

    fn kernel_seconds(&mut self, job: &Job, chains: u32) -> Result<f64> {
        let (ensemble, end) = (&job.ensemble, [job.ensemble.steps()]);
        let leg =
            Leg { keep_states: false, ..Leg::whole(&ensemble.process, ensemble.seed, chains as usize, &end) };
        let (seconds, _) =
            seconds(|| advance_in_parts(self.runner.first_engine(), &leg, &mut |_, _| Ok(())))?;
        self.log.check(ensemble).map(|()| seconds)
    }

    fn whole_seconds(&mut self, job: &Job, chains: u32) -> Result<f64> {
        let (seconds, _) = seconds(|| {
            let ledger = self.runner.measure(&job.ensemble, chains)?;
            Ok(job.run.as_ref().map(|run| self.runner.host().install(|| run.estimate(&ledger))))
        })?;
        self.log.check(&job.ensemble).map(|()| seconds)
    }

    /// Enough chains to time, and more while a GPU takes them nearly for free.
    fn filling_chains(&mut self, job: &Job) -> Result<u32> {
        let is_hardware = self.device.backend == "gpu" && !self.device.software;
        let mut chains = self.runner.first_engine().appetite(&job.ensemble.process, 1).least.min(16) as u32;
        self.kernel_seconds(job, chains)?;
        let mut seconds = self.kernel_seconds(job, chains)?;
        while chains < 1 << 20 && (seconds < self.target_seconds / 1.5 || is_hardware) {
            let next = self.kernel_seconds(job, 2 * chains)?;
            if seconds >= self.target_seconds && (next > 1.7 * seconds || next > 10.0 * self.target_seconds) {
                break;
            }
            (chains, seconds) = (2 * chains, next);
        }
        Ok(chains)
    }

    fn row(&mut self, series: Series, job: &Job, chains: Option<u32>) -> Result<Row> {
        let chains = chains.map_or_else(|| self.filling_chains(job), Ok)?;
        let steps = f64::from(chains) * f64::from(job.ensemble.steps());
        let repeats = if self.whole_seconds(job, chains)? < 2.0 * self.target_seconds { 5 } else { 3 };
        // The two kinds of run alternate, so that a machine whose speed drifts treats them alike.
        let rates = (0..repeats).map(|_| {
            Ok((steps / self.whole_seconds(job, chains)?, steps / self.kernel_seconds(job, chains)?))
        });
        let (whole, kernel) = rates.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        let (whole, kernel, moves) =
            (Rate::of(whole), Rate::of(kernel), job.ensemble.process.kernel().moves_per_step());
        Ok(Row {
            series,
            backend: self.device.backend.clone(),
            device: self.device.name.clone(),
            software: self.device.software,
            variant: self.variant.map(|variant| variant.to_string()),
            model: job.name,
            n: job.n,
            chains,
            steps: job.ensemble.steps(),
            steps_per_second: whole.median,
            moves_per_second: whole.median * moves,
            spread: whole.spread,
            kernel_steps_per_second: kernel.median,
            kernel_moves_per_second: kernel.median * moves,
            kernel_spread: kernel.spread,
            philox_words_per_second: self.philox,
            philox_share: kernel.median * moves / self.philox,
        })
    }
}

impl Bench {
    /// Plans to time these numbers of bits on the CPU and these adapters, in runs of about `seconds`.
    pub fn new(sizes: &[u32], seconds: f64, adapters: Vec<Adapter>) -> Result<Self> {
        require!(seconds > 0.0 && seconds <= 10.0, "--seconds must be above 0 and at most 10, not {seconds}");
        Ok(Self { sizes: sizes.iter().map(|&n| Job::flat(n)).collect::<Result<_>>()?, seconds, adapters })
    }

    /// Times everything. `done` sees each row.
    pub fn run(&self, host: &Cpu, done: &mut dyn FnMut(&Row)) -> Result<Report> {
        let (usual, models, mut rows) = (Job::flat(USUAL_N)?, Job::other_models()?, Vec::new());
        let mut time = |contender: &mut Contender, series, job: &Job, chains| {
            let row = contender.row(series, job, chains)?;
            done(&row);
            rows.push(row.clone());
            Ok::<_, crate::Error>(row)
        };
        // The fastest CPU path and each adapter meet on every job; the others show only what n does.
        let mut compete = |contender: &mut Contender, is_finalist: bool| {
            self.sizes.iter().try_for_each(|job| time(contender, Series::Size, job, None).map(drop))?;
            let mut rate = f64::INFINITY;
            for chains in ENSEMBLE_SIZES.into_iter().filter(|_| is_finalist) {
                if f64::from(chains) * f64::from(usual.ensemble.steps()) / rate < 20.0 * self.seconds {
                    rate = time(contender, Series::Ensemble, &usual, Some(chains))?.steps_per_second;
                }
            }
            models
                .iter()
                .filter(|_| is_finalist)
                .try_for_each(|job| time(contender, Series::Model, job, None).map(drop))
        };

        let single = Cpu::new(host.simd(), 1)?;
        compete(
            &mut Contender::new(
                Box::new(Reference),
                &single,
                philox::on_reference(self.seconds)?,
                self.seconds,
            )?,
            false,
        )?;
        for simd in Simd::available() {
            for pool in [&single, host].into_iter().take(host.threads().min(2)) {
                let cpu = pool.with_simd(simd);
                let (philox, is_finalist) = (
                    philox::on_cpu(&cpu, self.seconds)?,
                    simd == host.simd() && pool.threads() == host.threads(),
                );
                compete(&mut Contender::new(Box::new(cpu), pool, philox, self.seconds)?, is_finalist)?;
            }
        }
        let mut variants = Vec::new();
        for adapter in &self.adapters {
            let gpu = Gpu::new(adapter, host.clone())?;
            let philox = philox::on_gpu(&gpu, self.seconds)?;
            let choices =
                super::verify::variants_to_check(&gpu, &usual.ensemble.process, !adapter.is_software());
            let mut contender = Contender::new(Box::new(gpu), host, philox, self.seconds)?;
            compete(&mut contender, true)?;
            variants.push((adapter, philox, choices, contender.filling_chains(&usual)?));
        }
        for (adapter, philox, choices, chains) in variants {
            for variant in choices {
                let mut gpu = Gpu::new(adapter, host.clone())?;
                gpu.set_variant(Some(variant));
                let mut contender = Contender {
                    variant: Some(variant),
                    ..Contender::new(Box::new(gpu), host, philox, self.seconds)?
                };
                time(&mut contender, Series::Variant, &usual, Some(chains))?;
            }
        }
        let comparisons = self.adapters.iter().map(|adapter| compare(&adapter.device(), &rows)).collect();
        Ok(Report { rows, comparisons })
    }
}

fn compare(device: &Device, rows: &[Row]) -> Comparison {
    let ensembles = || rows.iter().filter(|row| row.series == Series::Ensemble);
    let gpu: Vec<_> = ensembles().filter(|row| row.device == device.name).collect();
    let cpu: Vec<_> = ensembles().filter(|row| row.backend == "cpu").collect();
    let best = |rows: &[&Row]| rows.iter().map(|row| row.steps_per_second).fold(0.0, f64::max);
    // The CPU skips ensembles that would take it long; its rate has stopped rising by then.
    let wins = |row: &&&Row| {
        cpu.iter()
            .rfind(|other| other.chains <= row.chains)
            .is_some_and(|other| row.steps_per_second > other.steps_per_second)
    };
    let variants = rows.iter().filter(|row| row.series == Series::Variant && row.device == device.name);
    Comparison {
        device: device.name.clone(),
        software: device.software,
        ratio: best(&gpu) / best(&cpu),
        wins_from_chains: gpu.iter().rev().take_while(wins).last().map(|row| row.chains),
        best_variant: variants
            .max_by(|a, b| a.kernel_steps_per_second.total_cmp(&b.kernel_steps_per_second))
            .and_then(|row| row.variant.clone()),
    }
}
