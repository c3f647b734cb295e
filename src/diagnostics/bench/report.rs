//! The timings, and what they say about each adapter.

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

/// An adapter against the fastest CPU path, end to end at [`USUAL_N`](super::USUAL_N).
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
    /// By device.
    pub rows: Vec<Row>,
    /// On the fastest CPU path and on each hardware adapter.
    pub searches: Vec<Search>,
    /// One for each adapter.
    pub comparisons: Vec<Comparison>,
}

pub(super) fn compare(device: &Device, rows: &[Row]) -> Comparison {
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
