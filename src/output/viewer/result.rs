//! The page of a stored run or sweep. `viewer/result.js` describes its data.

use super::pictures::{self, Bars};
use crate::ensemble::Runner;
use crate::error::{Result, invalid};
use crate::experiment::frames::{MOST_SITES, MeasuredCurve};
use crate::experiment::{
    Comparison, Record, Report, Request, RunReport, Study, Sweep, SweepPoint, SweepReport, Verdict,
};
use crate::model::MarkovChain;
use crate::output::commands::sweep::figures;
use crate::output::commands::{MOST_CHARTS, curves};
use crate::text::count;
use serde_json::{Value, json};

const TEMPLATE: &str = include_str!("../../../viewer/result.html");
/// Each comes after those that it imports.
const MODULES: [&str; 6] = [
    include_str!("../../../viewer/result.js"),
    include_str!("../../../viewer/axes.js"),
    include_str!("../../../viewer/curve-picture.js"),
    include_str!("../../../viewer/histogram-picture.js"),
    include_str!("../../../viewer/sites-picture.js"),
    include_str!("../../../viewer/result-player.js"),
];

/// A frame takes up to 240 bytes, and a cell 4/3. So these limits on the whole page keep it under 2 MB.
const MOST_FRAMES: usize = 4800;
const MOST_CELLS: usize = 550_000;
/// Those on one curve, and on the sizes that play together.
const MOST_FRAMES_OF_A_CURVE: usize = 160;
const MOST_SIZES: usize = 6;

/// One time of a curve: its distance, and the edges of its band.
type Point = (u32, f64, Option<[f64; 2]>);

/// What one curve may take of the page.
#[derive(Clone, Copy)]
struct Room {
    frames: usize,
    /// For the means of its sites, over all frames. With none, it shows no sites.
    cells: usize,
}

pub fn is_result_page(html: &[u8]) -> bool {
    TEMPLATE.split_once("<style>").is_some_and(|(head, _)| html.starts_with(head.as_bytes()))
}

pub fn result_page(record: &Record, runner: &mut Runner) -> Result<String> {
    let command = record.request.command();
    if !matches!(record.request, Request::Run(_) | Request::Sweep(_)) {
        return Err(invalid!(
            "a page shows a result of `run()` or of `sweep()`, and this is one of `{command}()`"
        ));
    }
    let scenes = match (&record.request, record.report(runner)?) {
        (_, Some(Report::Run(report))) => vec![of_run(record, &report, runner)?],
        (Request::Sweep(sweep), Some(Report::Sweep(report))) => of_sweep(record, sweep, &report, runner)?,
        _ => return Err(invalid!("this {command} has no finished chain yet; run its command again")),
    };
    let title = match record.request.is_simulated() {
        true if record.finished() < record.job.chains => {
            format!(
                "Only {} of {} chains; seed {}.",
                count(record.finished()),
                count(record.job.chains),
                record.job.seed
            )
        }
        true => format!("{} chains; seed {}.", count(record.finished()), record.job.seed),
        false => "These curves are exact, so there are no chains to show.".into(),
    };
    Ok(super::page(TEMPLATE, &MODULES, &json!({ "title": title, "scenes": scenes })))
}

fn of_run(record: &Record, report: &RunReport, runner: &mut Runner) -> Result<Value> {
    let setup = &report.request.setup;
    let estimates = report.curve.iter().map(|point| point.estimate);
    let points: Vec<_> =
        estimates.map(|point| (point.t, point.tv, Some([point.tv_lo, point.tv_hi]))).collect();
    let room = Room { frames: MOST_FRAMES_OF_A_CURVE, cells: MOST_CELLS };
    let mut curve = curve(&setup.chain, &points, Some(MeasuredCurve::of_run(record, report)), room, runner)?;
    (curve["label"], curve["unit"]) = ("the chains".into(), 1.into());
    let doubt = match report.verdict {
        _ if report.periodic => Some(PERIODIC),
        Verdict::NotMixed => Some(
            "This chain has not mixed, even if this statistic looks settled; the command's text says why.",
        ),
        Verdict::Unknown => Some("The curve does not show that this chain mixes."),
        Verdict::Mixed => None,
    };
    let notes = [
        doubt,
        report.is_outdated.then_some(OUTDATED),
        stand_in(report.compared_with),
        lacks_sites(&setup.chain),
    ];
    Ok(json!({
        "heading": curves::caption(setup),
        "choice": "",
        "clock": if setup.chain.kernel().is_sweep() { "sweeps t" } else { "steps t" },
        "cutoff": report.predicted_cutoff.filter(|&time| time <= report.steps.into()),
        "noise": report.compared_with.map(|_| report.noise),
        "notes": notes.into_iter().flatten().collect::<Vec<_>>(),
        "curves": [curve],
    }))
}

fn of_sweep(record: &Record, sweep: &Sweep, report: &SweepReport, runner: &mut Runner) -> Result<Vec<Value>> {
    let targets = report.series();
    let shown = &targets[..targets.len().min(MOST_CHARTS)];
    let mut scenes = Vec::new();
    for &(fit, all) in shown {
        let sizes: Vec<_> =
            all.chunk_by(|first, second| first.n == second.n).map(|graphs| &graphs[0]).collect();
        let sizes = evenly(&sizes, MOST_SIZES);
        let with_sites = sizes.iter().rposition(|point| sides(&point.setup.chain).is_some());
        let frames = (MOST_FRAMES / shown.len() / sizes.len()).min(MOST_FRAMES_OF_A_CURVE);
        let mut curves = Vec::new();
        for (place, point) in sizes.iter().enumerate() {
            let room =
                Room { frames, cells: if with_sites == Some(place) { MOST_CELLS / shown.len() } else { 0 } };
            let measured = MeasuredCurve::of_point(record, sweep, point);
            let mut curve = curve(&point.setup.chain, &points_of(point), measured, room, runner)?;
            (curve["label"], curve["unit"]) = (figures::size(point).into(), point.growth().time().into());
            if let Some(caption) = curve["sites"]["caption"].as_str() {
                curve["sites"]["caption"] = format!("{}: {caption}", figures::size(point)).into();
            }
            curves.push(curve);
        }
        let greatest = sizes[sizes.len() - 1];
        let notes = [
            (sizes.len() < all.len() || shown.len() < targets.len())
                .then_some("The tables have more curves."),
            greatest.setup.chain.family.is_periodic().then_some(PERIODIC),
            sizes.iter().any(|point| point.reason.is_some()).then_some("Not every size has a mixing time."),
            sizes.iter().any(|point| point.is_outdated).then_some(OUTDATED),
            greatest.source.as_ref().and_then(|(_, decider)| stand_in(decider.comparison)),
        ];
        scenes.push(json!({
            "heading": format!("{}{}; {}", figures::label(fit, all), figures::on_graphs(all), greatest.setup.chain.kernel()),
            "choice": fit.target,
            "clock": figures::clock(greatest),
            "cutoff": fit.predicted,
            "noise": sizes.iter().filter_map(|point| point.noise).reduce(f64::max),
            "notes": notes.into_iter().flatten().collect::<Vec<_>>(),
            "curves": curves,
        }));
    }
    Ok(scenes)
}

const PERIODIC: &str = "This chain is periodic: it keeps to even or to odd values, which wide bars hide.";
const OUTDATED: &str = "An earlier release watched only (S, d), so the estimate may be far too low.";

fn stand_in(comparison: Option<Comparison>) -> Option<&'static str> {
    match comparison {
        Some(Comparison::Formula | Comparison::Enumeration | Comparison::DirectDraws) => None,
        Some(Comparison::MetChains) => Some("π is taken from the chains after they have run on and mixed."),
        Some(Comparison::BurntInChains) => {
            Some("π is taken from the chains after three burn-ins, which are not proved.")
        }
        Some(Comparison::MirroredChains) => {
            Some("π is taken from the settled chains and their mirror images.")
        }
        None => Some("Nothing can stand in for π, so there is no estimate."),
    }
}

/// Those of its lattice, if that is small enough to show.
fn sides(chain: &MarkovChain) -> Option<&[u32]> {
    let lattice = chain.family.interactions()?.as_lattice()?;
    (chain.sites() <= MOST_SITES).then_some(&lattice.sides[..])
}

fn lacks_sites(chain: &MarkovChain) -> Option<&'static str> {
    chain.family.interactions()?.as_lattice()?;
    sides(chain).is_none().then_some("The lattice is too large to show its sites.")
}

/// A time without an estimate still has its band.
fn points_of(point: &SweepPoint) -> Vec<Point> {
    if point.curve.is_empty() {
        point.band.iter().map(|&(t, band)| (t, f64::NAN, Some(band))).collect()
    } else {
        point.curve.iter().map(|&(t, tv)| (t, tv, point.band_at(t))).collect()
    }
}

/// At most so many, with the first and the last.
fn evenly<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    let count = all.len().min(most);
    (0..count).map(|place| all[place * (all.len() - 1) / (count - 1).max(1)]).collect()
}

fn curve(
    chain: &MarkovChain,
    points: &[Point],
    measured: Option<MeasuredCurve>,
    room: Room,
    runner: &mut Runner,
) -> Result<Value> {
    let points = evenly(points, room.frames);
    let times: Vec<_> = points.iter().map(|point| point.0).collect();
    let thousandths = |value: f64| (1e3 * value).round() / 1e3;
    // Without an upper edge, the band reaches 1.
    let frame = |&(t, tv, band): &Point| json!({ "t": t, "tv": thousandths(tv), "band": band.map(|[low, high]| [low.max(0.0), high.min(1.0)].map(thousandths)), "histogram": null });
    let mut curve =
        json!({ "frames": points.iter().map(frame).collect::<Vec<_>>(), "statistic": null, "sites": null });
    let Some(measured) = measured else { return Ok(curve) };

    let deciding = measured.deciding(&times)?;
    let bars = Bars::new(&deciding);
    for (place, law) in deciding.by_time.iter().enumerate() {
        curve["frames"][place]["histogram"] = bars.histogram(law);
    }
    let end = deciding.stationary.as_ref().unwrap_or(&deciding.by_time[times.len() - 1]).moments;
    let stationary = deciding.stationary.as_ref().map(|law| bars.histogram(law));
    let sd = if end.sd > 0.0 { end.sd } else { 1.0 };
    curve["statistic"] =
        json!({ "name": deciding.name, "mean": end.mean, "sd": sd, "stationary": stationary });
    if let Some(sides) = sides(chain).filter(|_| room.cells > 0) {
        curve["sites"] =
            pictures::sites(chain, sides, &measured.site_means(&times, runner)?, room.cells / times.len());
    }
    Ok(curve)
}
