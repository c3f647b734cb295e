//! Times every CPU path and adapter on the same jobs.

mod audit;
mod conditions;
mod contender;
mod philox;
mod report;
mod stopwatch;
mod workload;

pub use report::{BenchReport, Row, Series};

use crate::engine::gpu::Adapter;
use crate::engine::{Cpu, Engine, Gpu, Reference};
use crate::ensemble::Runner;
use crate::error::{Result, require};
use crate::experiment::{Burnin, BurninOptions};
use crate::graph::Network;
use crate::model::{Ergm, Kernel, MarkovChain};
use crate::simd::Simd;
use crate::text::brief;
use conditions::Watch;
use contender::Contender;
use report::{Search, compare};
use workload::{USUAL_N, Workload};

const ENSEMBLE_SIZES: [u32; 6] = [1 << 4, 1 << 8, 1 << 12, 1 << 16, 1 << 18, 1 << 20];

/// What to time.
pub struct Bench {
    /// For every CPU path and adapter.
    sizes: Vec<Workload>,
    /// The job on which ensembles of several sizes and shader variants are compared.
    usual: Workload,
    /// For the fastest CPU path and the adapters. With them comes a search for a burn-in.
    other_models: Vec<Workload>,
    seconds: f64,
    adapters: Vec<Adapter>,
}

impl Bench {
    /// Plans to time these numbers of bits and each family on the CPU and these adapters, in runs of about `seconds`.
    pub fn new(sizes: &[u32], seconds: f64, adapters: Vec<Adapter>) -> Result<Self> {
        let sizes = sizes.iter().map(|&n| Workload::flat(n)).collect::<Result<_>>()?;
        Self {
            sizes,
            usual: Workload::flat(USUAL_N)?,
            other_models: Workload::other_models()?,
            seconds,
            adapters,
        }
        .checked()
    }

    /// The same for one model, at one size or several. Ensembles and variants are compared on the first.
    pub fn of_model(chains: Vec<MarkovChain>, seconds: f64, adapters: Vec<Adapter>) -> Result<Self> {
        let sizes: Vec<_> = chains.into_iter().map(Workload::own).collect::<Result<_>>()?;
        Self { usual: sizes[0].clone(), sizes, other_models: Vec::new(), seconds, adapters }.checked()
    }

    fn checked(self) -> Result<Self> {
        require!(
            self.seconds > 0.0 && self.seconds <= 10.0,
            "`seconds` must be above 0 and at most 10, not {}",
            brief(self.seconds)
        );
        require!(
            self.adapters.is_empty() || self.sizes.iter().all(|job| job.ensemble.spec.shader().is_some()),
            "this model has no shader under its kernel; time it with `backend = cpu`"
        );
        Ok(self)
    }

    /// Times everything. `done` sees each row.
    pub fn run(&self, host: &Cpu, done: &mut dyn FnMut(&Row)) -> Result<BenchReport> {
        let watch = Watch::begin();
        let Self { usual, other_models, .. } = self;
        let mut rows = Vec::new();
        let mut time = |contender: &mut Contender, series, job: &Workload, chains| {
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
                    rate = time(contender, Series::Ensemble, usual, Some(chains))?.steps_per_second;
                }
            }
            other_models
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
                let philox = philox::on_cpu(&cpu, self.seconds)?;
                let is_finalist = simd == host.simd() && pool.threads() == host.threads();
                compete(&mut Contender::new(Box::new(cpu), pool, philox, self.seconds)?, is_finalist)?;
            }
        }
        let mut variants = Vec::new();
        for adapter in &self.adapters {
            let gpu = Gpu::new(adapter, host.clone())?;
            let philox = philox::on_gpu(&gpu, self.seconds)?;
            let choices = crate::diagnostics::verify::variants_to_check(
                &gpu,
                &usual.ensemble.spec,
                !adapter.is_software(),
            );
            let mut contender = Contender::new(Box::new(gpu), host, philox, self.seconds)?;
            compete(&mut contender, true)?;
            variants.push((adapter, philox, choices, contender.filling_chains(usual)?));
        }
        for (adapter, philox, choices, chains) in variants {
            for variant in choices {
                let mut gpu = Gpu::new(adapter, host.clone())?;
                gpu.set_variant(Some(variant));
                let mut contender = Contender::new(Box::new(gpu), host, philox, self.seconds)?;
                contender.variant = Some(variant);
                time(&mut contender, Series::Variant, usual, Some(chains))?;
            }
        }
        let comparisons =
            self.adapters.iter().filter_map(|adapter| compare(&adapter.device(), &rows)).collect();
        let searches = if other_models.is_empty() { Vec::new() } else { self.searches(host)? };
        Ok(BenchReport { conditions: watch.end(), rows, searches, comparisons })
    }

    fn searches(&self, host: &Cpu) -> Result<Vec<Search>> {
        let mut searches = vec![time_search(Box::new(host.clone()), host)?];
        for adapter in self.adapters.iter().filter(|adapter| !adapter.is_software()) {
            searches.push(time_search(Box::new(Gpu::new(adapter, host.clone())?), host)?);
        }
        Ok(searches)
    }
}

fn time_search(engine: Box<dyn Engine>, host: &Cpu) -> Result<Search> {
    let device = engine.device().name;
    let formula = "edges + gwesp(0.5, fixed=TRUE)".parse()?;
    let model = Ergm::new(&formula, &[-2.5, 0.4], Kernel::Tnt, Network::unnamed(30)?)?;
    let burnin = Burnin::new(model.clone(), &BurninOptions::default())?;
    let mut runner = Runner::on(engine, host.threads())?;
    let (seconds, report) = stopwatch::seconds(|| burnin.measure(&mut runner, 4096, 1))?;
    Ok(Search { device, model: model.to_string(), burnin: report.burnin, seconds })
}
