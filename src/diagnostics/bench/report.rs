//! The timings, and what they say about each adapter.

use super::conditions::Conditions;
use super::stopwatch::{Rate, clear_winner};
use crate::engine::Device;
use serde::Serialize;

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
    pub model: String,
    /// The number of bits, or of dyads.
    pub n: u32,
    /// The chains of each run.
    pub chains: u32,
    /// The steps of each chain.
    pub steps: u32,
    /// End to end: from starting the chains to the estimated curve.
    pub steps_per_second: f64,
    /// End to end. Half of a lazy chain's steps are moves, and a sweep has a move at each site.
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
    /// The words that the engine's moves need, as a share of that rate.
    pub philox_share: f64,
}

/// An adapter against the fastest CPU path, end to end, on the job whose ensembles vary.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The adapter.
    pub device: String,
    /// Whether it runs on the CPU.
    pub software: bool,
    /// The sites of the job.
    pub n: u32,
    /// Its best rate over the CPU's best.
    pub ratio: f64,
    /// The spreads of those two rates together, as a share of the ratio.
    pub ratio_spread: f64,
    /// The smallest ensemble timed from which on it is the faster, beyond both spreads.
    pub wins_from_chains: Option<u32>,
    /// Its fastest shader variant, if that leads all others beyond their spreads.
    pub best_variant: Option<String>,
}

/// The time to the answer of one search for a burn-in.
#[derive(Clone, Debug, Serialize)]
pub struct Search {
    /// The adapter, or the instruction set and threads.
    pub device: String,
    /// The model and kernel.
    pub model: String,
    /// The answer, which is the same on every device.
    pub burnin: Option<u32>,
    /// From the request to the report, compiling shaders included.
    pub seconds: f64,
}

/// All timings.
#[derive(Clone, Debug, Serialize)]
pub struct BenchReport {
    /// Where and when.
    pub conditions: Conditions,
    /// By device.
    pub rows: Vec<Row>,
    /// On the fastest CPU path and on each hardware adapter.
    pub searches: Vec<Search>,
    /// One for each adapter, unless the job has no shader.
    pub comparisons: Vec<Comparison>,
}

impl Row {
    fn whole(&self) -> Rate {
        Rate { median: self.steps_per_second, spread: self.spread }
    }

    fn kernel(&self) -> Rate {
        Rate { median: self.kernel_steps_per_second, spread: self.kernel_spread }
    }
}

/// Gives none for an adapter that was not timed.
pub(super) fn compare(device: &Device, rows: &[Row]) -> Option<Comparison> {
    let ensembles = || rows.iter().filter(|row| row.series == Series::Ensemble);
    let gpu: Vec<_> = ensembles().filter(|row| row.device == device.name).collect();
    let cpu: Vec<_> = ensembles().filter(|row| row.backend == "cpu").collect();
    let best =
        |rows: &[&Row]| rows.iter().map(|row| row.whole()).max_by(|a, b| a.median.total_cmp(&b.median));
    let (on_gpu, on_cpu) = (best(&gpu)?, best(&cpu)?);
    // The CPU skips ensembles that would take it long; its rate has stopped rising by then.
    let wins = |row: &&&Row| {
        cpu.iter()
            .rfind(|other| other.chains <= row.chains)
            .is_some_and(|other| row.whole().beats(other.whole()))
    };
    let variants: Vec<_> =
        rows.iter().filter(|row| row.series == Series::Variant && row.device == device.name).collect();
    let rates: Vec<_> = variants.iter().map(|row| row.kernel()).collect();
    Some(Comparison {
        device: device.name.clone(),
        software: device.software,
        n: gpu[0].n,
        ratio: on_gpu.median / on_cpu.median,
        ratio_spread: on_gpu.spread + on_cpu.spread,
        wins_from_chains: gpu.iter().rev().take_while(wins).last().map(|row| row.chains),
        best_variant: clear_winner(&rates).and_then(|place| variants[place].variant.clone()),
    })
}
