//! Histograms and the means of sites, with a byte for each bar or cell.

use crate::estimate::ValueLaw;
use crate::experiment::DecidingLaws;
use crate::experiment::frames::SiteMeans;
use crate::model::MarkovChain;
use crate::text::count;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

/// A histogram has at most so many bars, and π about half as many.
const MOST_BARS: f64 = 64.0;
/// It leaves out the values that are this much rarer than the commonest.
const RARE: f64 = 1e-3;

/// The bars of one statistic. Their width is a multiple of the gap between its values, so that none stays empty by rounding.
pub struct Bars {
    origin: f64,
    width: f64,
}

fn common_values(law: &ValueLaw) -> Vec<(f64, f64)> {
    let peak = law.shares().map(|(_, share)| share).fold(0.0, f64::max);
    law.shares().filter(|&(_, share)| share >= RARE * peak).collect()
}

impl Bars {
    pub fn new(DecidingLaws { by_time, stationary, .. }: &DecidingLaws) -> Self {
        let last = &by_time[by_time.len() - 1];
        // Sums of the same terms in another order differ by rounding, which is no gap.
        let least_gap = |law: &ValueLaw| {
            let values = common_values(law);
            let gaps = values.windows(2).map(|pair| pair[1].0 - pair[0].0);
            gaps.filter(|&gap| gap > 1e-9 * law.moments.sd).reduce(f64::min)
        };
        let gap = stationary.iter().chain([last]).find_map(least_gap).unwrap_or(1.0);
        let end = stationary.as_ref().unwrap_or(last);
        let values = common_values(end);
        let span = values[values.len() - 1].0 - values[0].0;
        let lowest = common_values(last)[0].0;
        Self { origin: lowest - gap / 2.0, width: gap * (2.0 * span / MOST_BARS / gap).ceil().max(1.0) }
    }

    /// As `viewer/result.js` describes it.
    pub fn histogram(&self, law: &ValueLaw) -> Value {
        let values = common_values(law);
        let needed = law.width().max((values[values.len() - 1].0 - values[0].0) / (MOST_BARS - 1.0));
        let width = self.width * (needed / self.width).ceil().max(1.0);
        let bar = |value: f64| ((value - self.origin) / width + 1e-9).floor();
        let first = bar(values[0].0);
        let mut shares = vec![0.0; (bar(values[values.len() - 1].0) - first) as usize + 1];
        values.iter().for_each(|&(value, share)| shares[(bar(value) - first) as usize] += share);
        let peak = shares.iter().copied().fold(0.0, f64::max);
        json!([
            self.origin + first * width,
            width,
            (peak / width) as f32,
            in_bytes(shares.iter().map(|share| share / peak))
        ])
    }
}

fn in_bytes(shares: impl Iterator<Item = f64>) -> String {
    BASE64_STANDARD.encode(shares.map(|share| (255.0 * share).round() as u8).collect::<Vec<_>>())
}

/// The first layer of a lattice with these sides, in squares that make at most `cells` cells.
pub fn sites(
    chain: &MarkovChain,
    sides: &[u32],
    SiteMeans { chains, means }: &SiteMeans,
    cells: usize,
) -> Value {
    let length = sides[sides.len() - 1] as usize;
    let height = if let [.., height, _] = *sides { height as usize } else { 1 };
    let block =
        (1..).find(|&block| length.div_ceil(block) * height.div_ceil(block) <= cells.max(1)).unwrap_or(1);
    let (columns, rows) = (length.div_ceil(block), height.div_ceil(block));
    let of_cell = |means: &[f32], cell: usize| {
        let within = |place: usize, end: usize| place * block..end.min((place + 1) * block);
        let [down, across] = [within(cell / columns, height), within(cell % columns, length)];
        let sites = (down.len() * across.len()) as f64;
        down.flat_map(|row| &means[row * length..][across.clone()]).map(|&mean| f64::from(mean)).sum::<f64>()
            / sites
    };
    let what = match (block, height) {
        (1, _) => "each site".into(),
        (_, 1) => format!("each {block} sites"),
        _ => format!("each {block}×{block} sites"),
    };
    let layer = if sides.len() > 2 { " of the first layer" } else { "" };
    json!({
        "caption": format!("The mean of {what}{layer}, over {} chains", count(*chains)),
        "columns": columns,
        "rows": rows,
        "length": length,
        "values": chain.family.site_labels(),
        "means": in_bytes(means.iter().flat_map(|means| (0..rows * columns).map(|cell| of_cell(means, cell)))),
    })
}
