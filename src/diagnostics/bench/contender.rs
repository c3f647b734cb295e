//! One engine, and its timed runs.

use super::audit::{Audited, Log};
use super::stopwatch::{Rate, seconds};
use super::workload::Workload;
use super::{Row, Series};
use crate::chain::{ChainIds, Segment};
use crate::engine::gpu::Variant;
use crate::engine::{Cpu, Device, Engine, advance_in_parts};
use crate::ensemble::{Ensemble, Runner};
use crate::error::Result;
use crate::estimate;
use crate::kernel::checkerboard;
use crate::model::{JointLaw, Model};

pub struct Contender {
    runner: Runner,
    log: Log,
    device: Device,
    pub variant: Option<Variant>,
    philox: f64,
    target_seconds: f64,
}

impl Contender {
    pub fn new(engine: Box<dyn Engine>, host: &Cpu, philox: f64, target_seconds: f64) -> Result<Self> {
        let device = engine.device();
        let log = Log::default();
        let runner = Runner::on(Box::new(Audited { engine, log: log.clone() }), host.threads())?;
        Ok(Self { runner, log, device, variant: None, philox, target_seconds })
    }

    fn kernel_seconds(&mut self, job: &Workload, chains: u32) -> Result<f64> {
        let ensemble = &job.ensemble;
        let end = [job.ensemble.steps()];
        let segment =
            Segment { keep_states: false, ..Segment::whole(&ensemble.spec, ensemble.seed, chains, &end) };
        let (seconds, _) =
            seconds(|| advance_in_parts(self.runner.first_engine(), &segment, &mut |_, _| Ok(())))?;
        self.log.check(job).map(|()| seconds)
    }

    fn whole_seconds(&mut self, job: &Workload, chains: u32) -> Result<f64> {
        let (seconds, _) = seconds(|| {
            let ledger =
                self.runner.measure(&Ensemble { chains: ChainIds::first(chains), ..job.ensemble.clone() })?;
            let curve = |model: &Model| {
                estimate::curve(
                    &JointLaw::new(model, job.n),
                    model.kernel(),
                    &job.ensemble.times,
                    ledger.tally.histograms(),
                )
            };
            Ok(self.runner.host().install(|| job.cube.as_ref().map(curve)))
        })?;
        self.log.check(job).map(|()| seconds)
    }

    /// Enough chains to time, and more while a GPU takes them nearly for free.
    pub fn filling_chains(&mut self, job: &Workload) -> Result<u32> {
        let is_hardware = self.device.backend == "gpu" && !self.device.software;
        let mut chains = self.runner.first_engine().batch_limits(&job.ensemble.spec, 1).least.min(16) as u32;
        self.kernel_seconds(job, chains)?;
        let mut seconds = self.kernel_seconds(job, chains)?;
        while chains < 1 << 20 && (seconds < self.target_seconds / 1.5 || is_hardware) {
            let next = self.kernel_seconds(job, 2 * chains)?;
            if seconds >= self.target_seconds && (next > 1.7 * seconds || next > 10.0 * self.target_seconds) {
                break;
            }
            chains *= 2;
            seconds = next;
        }
        Ok(chains)
    }

    pub fn row(&mut self, series: Series, job: &Workload, chains: Option<u32>) -> Result<Row> {
        let chains = chains.map_or_else(|| self.filling_chains(job), Ok)?;
        let steps = f64::from(chains) * f64::from(job.ensemble.steps());
        let repeats = if self.whole_seconds(job, chains)? < 2.0 * self.target_seconds { 5 } else { 3 };
        // The two kinds of run alternate, so that a machine whose speed drifts treats them alike.
        let rates = (0..repeats).map(|_| {
            Ok((steps / self.whole_seconds(job, chains)?, steps / self.kernel_seconds(job, chains)?))
        });
        let (whole, kernel) = rates.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        let whole = Rate::of(whole);
        let kernel = Rate::of(kernel);
        let (moves, words_per_move) = match job.ensemble.spec.kernel {
            kernel if kernel.is_sweep() => (job.n.into(), checkerboard::WORDS_PER_MOVE),
            kernel => (kernel.moves_per_step(), 1.0),
        };
        Ok(Row {
            series,
            backend: self.device.backend.clone(),
            device: self.device.name.clone(),
            software: self.device.software,
            variant: self.variant.map(|variant| variant.to_string()),
            model: job.name.clone(),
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
            philox_share: kernel.median * moves * words_per_move / self.philox,
        })
    }
}
