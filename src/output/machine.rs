//! What `devices`, `verify` and `bench` show.

use super::Figure;
use super::chart::{COLOURS, Chart, Mark};
use super::files::{check_stems, write_figure, write_json};
use super::tables;
use crate::diagnostics::bench::Row;
use crate::error::Result;
use crate::output::machine::bench::BenchReport;
use crate::store::{Folder, write_atomically};
use serde_json::{Value, json};

use crate::diagnostics::bench::{self, Series};
use crate::diagnostics::verify::Check;
use crate::engine::gpu::Adapter;
use crate::engine::{Cpu, Engine};
use crate::output::text::{count, metric, table};
use crate::simd::Simd;

const WHY_A_CARD_IS_MISSING: &str = "\
A card is not listed if
  - it has no driver for Vulkan, Metal or DX12. CUDA or ROCm alone is not enough, and Linux also needs libvulkan1;
  - a container hides that driver. NVIDIA's needs NVIDIA_DRIVER_CAPABILITIES=all;
  - its Vulkan driver is not conformant. WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER=1 shows it; then verify it;
  - it has no graphics queue, like AMD's Instinct, or it is a MIG slice.";

/// The adapters and CPU paths, and which of them `auto` takes.
pub fn devices(adapters: &[Adapter], host: &Cpu) -> String {
    let adapter = |(index, adapter): (usize, &Adapter)| {
        let kind = if adapter.is_software() { "software" } else { "hardware" };
        let multiply = if adapter.has_u64() { "yes" } else { "no" };
        [&index.to_string(), adapter.name(), kind, &adapter.driver(), multiply, adapter.pci_address()]
            .map(str::to_owned)
            .to_vec()
    };
    let gpus = match adapters {
        [] => "  none found; the CPU does all the work".into(),
        _ => table(
            &["index", "name", "kind", "driver", "u64", "PCI address"],
            6,
            adapters.iter().enumerate().map(adapter),
        ),
    };
    let levels: Vec<_> = Simd::available().iter().map(Simd::to_string).collect();
    let guest = adapters.iter().find(|adapter| !adapter.is_software());
    let gpus = if guest.is_some() { gpus } else { format!("{gpus}\n\n{WHY_A_CARD_IS_MISSING}") };
    let guest = guest
        .map_or(String::new(), |adapter| format!(", and {} wherever that proves to pay", adapter.device()));
    let auto = format!("{}{guest}", host.device());
    format!(
        "flipmix {} on {} {}\n\nGPU adapters (--device)\n{gpus}\n\nCPU paths (--simd)\n  {}\n\n--backend auto takes {auto}.",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::OS,
        std::env::consts::ARCH,
        levels.join(", "),
    )
}

/// The outcome of a verification, with each failure spelled out.
pub fn checks(checks: &[Check]) -> String {
    let row = |checks: &[Check]| {
        let passed = checks.iter().filter(|check| check.failure.is_none()).count();
        let verdict = if passed == checks.len() { "ok" } else { "FAILED" };
        vec![
            checks[0].device.backend.clone(),
            checks[0].device.name.clone(),
            format!("{passed} of {}", checks.len()),
            verdict.into(),
        ]
    };
    let devices = table(
        &["backend", "device", "checks passed", ""],
        2,
        checks.chunk_by(|a, b| a.device == b.device).map(row),
    );
    let failures = checks.iter().filter_map(|check| {
        Some(format!("\n{}: {}: {}", check.device.name, check.check, check.failure.as_ref()?))
    });
    match failures.collect::<String>() {
        none if none.is_empty() => format!("{devices}\n\nEvery device gives the right answers."),
        failures => format!("{devices}\n{failures}\n\nPlease put all of this output in a bug report."),
    }
}

/// A benchmark's tables.
pub fn bench(report: &BenchReport, adapters: &[Adapter]) -> String {
    let row = |row: &bench::Row| {
        let with_spread = |rate: f64, spread: f64| format!("{} ±{:2.0}%", metric(rate), 100.0 * spread);
        vec![
            row.variant.clone().unwrap_or_else(|| row.model.clone()),
            count(row.n),
            count(row.chains),
            metric(row.steps_per_second),
            with_spread(row.moves_per_second, row.spread),
            metric(row.kernel_steps_per_second),
            with_spread(row.kernel_moves_per_second, row.kernel_spread),
            format!("{:.0}%", 100.0 * row.philox_share),
        ]
    };
    let header = ["job", "n", "chains", "steps/s", "moves/s", "kernel steps/s", "kernel moves/s", "of limit"];
    let is_one_table = |a: &bench::Row, b: &bench::Row| {
        a.device == b.device && (a.series == Series::Variant) == (b.series == Series::Variant)
    };
    let tables = report.rows.chunk_by(is_one_table).map(|rows| {
        let first = &rows[0];
        let limit = metric(rows[0].philox_words_per_second);
        let what = if first.series == Series::Variant {
            "shader variants".into()
        } else {
            format!("Philox limit {limit} words/s")
        };
        format!("{} ({}): {what}\n{}", first.backend, first.device, table(&header, 1, rows.iter().map(row)))
    });
    let comparisons = report.comparisons.iter().map(|gpu| {
        let wins = gpu.wins_from_chains.map_or("it clearly wins at no ensemble size".into(), |chains| {
            format!("it wins from {} chains on", count(chains))
        });
        let best =
            gpu.best_variant.as_ref().map_or(" No variant is clearly the fastest.".into(), |variant| {
                format!(" Its fastest variant is {variant}.")
            });
        let caveat = if gpu.software {
            "\nA software adapter runs on the CPU, so its times say nothing about any GPU."
        } else {
            ""
        };
        let ratio = format!("{:.2} ± {:.2}", gpu.ratio, gpu.ratio * gpu.ratio_spread);
        format!("{}: {ratio} times the CPU at n = {}; {wins}.{best}{caveat}", gpu.device, count(gpu.n))
    });
    let key = "Rates are medians, ± half their range: end to end, and for the kernel alone. A lazy hold is a step but no move.\n\
               Every timed run was checked against the reference engine.";
    let searches = report.searches.iter().map(|search| {
        format!("A burn-in takes {:.1} s on {}, for {}.", search.seconds, search.device, search.model)
    });
    let drivers = adapters.iter().map(|adapter| format!("\n{}: {}", adapter.name(), adapter.driver()));
    let heading = format!("{}{}", provenance(report), drivers.collect::<String>());
    let warning = report.conditions.was_busy.then(|| {
        let percent = 100.0 * report.conditions.other_load;
        format!("The machine was busy: other programs took {percent:.0}% of its cores' time. Do not publish these rates.")
    });
    let paragraphs =
        [heading].into_iter().chain(tables).chain([key.into()]).chain(searches).chain(comparisons);
    paragraphs.chain(warning).collect::<Vec<_>>().join("\n\n")
}

fn provenance(report: &BenchReport) -> String {
    let conditions = &report.conditions;
    format!(
        "flipmix {} on {}, {}, {}",
        env!("CARGO_PKG_VERSION"),
        conditions.cpu_name,
        conditions.system,
        conditions.date
    )
}

/// This machine's adapters and CPU paths.
pub fn devices_json(adapters: &[Adapter], host: &Cpu) -> Value {
    let adapter = |(index, adapter): (usize, &Adapter)| {
        json!({
            "index": index,
            "name": adapter.name(),
            "software": adapter.is_software(),
            "driver": adapter.driver(),
            "u64": adapter.has_u64(),
            "workgroup_bytes": adapter.workgroup_bytes(),
            "pci_address": adapter.pci_address(),
        })
    };
    json!({
        "os": std::env::consts::OS,
        "arch": std::env::consts::ARCH,
        "adapters": adapters.iter().enumerate().map(adapter).collect::<Vec<_>>(),
        "cpu": { "simd": Simd::available().iter().map(Simd::to_string).collect::<Vec<_>>(), "threads": host.threads() },
    })
}

/// A benchmark's figure.
fn bench_figure(report: &BenchReport) -> Figure {
    let mut devices: Vec<_> =
        report.rows.iter().filter(|row| row.series == Series::Size).map(|row| &row.device).collect();
    devices.dedup();
    let chart = |series: Series, title: &str, x_label: &str, x: fn(&Row) -> u32| {
        let mut chart = Chart::new(title, x_label, "million moves a second, end to end");
        chart.x.is_logarithmic = true;
        chart.y.is_logarithmic = true;
        // The adapters come last, and get the first colours.
        for (index, (device, colour)) in devices.iter().rev().zip(COLOURS.into_iter().cycle()).enumerate() {
            let rows: Vec<_> =
                report.rows.iter().filter(|row| row.series == series && row.device == **device).collect();
            let points = || rows.iter().map(|row| (x(row).into(), row.moves_per_second / 1e6));
            let name = device.split(" (").next().unwrap_or(device);
            let label = if rows.iter().any(|row| row.software) { "software adapter" } else { name };
            chart.add(if index < COLOURS.len() { Mark::Line } else { Mark::Dashed }, points(), colour, label);
            chart.add(Mark::Dots(Vec::new()), points(), colour, "");
            for ((x, rate), row) in points().zip(&rows) {
                // A logarithmic axis has no place for 0.
                let ends = [(1.0 - row.spread).max(0.1), 1.0 + row.spread];
                chart.add(Mark::Line, ends.map(|share| (x, share * rate)), colour, "");
            }
        }
        chart
    };
    let usual = report.rows.iter().find(|row| row.series == Series::Ensemble).unwrap_or(&report.rows[0]);
    let charts = vec![
        chart(Series::Size, "By size", "sites n", |row| row.n),
        chart(Series::Ensemble, &format!("By ensemble, at n = {}", count(usual.n)), "chains", |row| {
            row.chains
        }),
    ];
    let busy = if report.conditions.was_busy { ", while it was busy" } else { "" };
    Figure {
        name: "bench",
        title: format!("Throughput for {}: {}{busy}", usual.model, provenance(report)),
        charts,
    }
}

/// Refuses a folder in which a benchmark would overwrite something.
pub fn check_vacant(folder: &Folder) -> Result<()> {
    check_stems(folder.path(), &["bench"])
}

/// Writes a benchmark's JSON, table and figure.
pub fn write_bench(folder: &Folder, report: &BenchReport, object: &Value) -> Result<()> {
    write_json(&folder.path().join("bench.json"), object)?;
    write_atomically(&folder.path().join("bench.csv"), |file| {
        tables::from_objects(&report.rows)(file, &Default::default())
    })?;
    write_figure(folder.path(), &bench_figure(report))
}
