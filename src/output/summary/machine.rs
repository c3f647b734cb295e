//! Findings about this machine.

use crate::engine::gpu::Adapter;
use crate::engine::{Cpu, Engine};
use crate::experiment::bench::{self, Series, USUAL_N};
use crate::experiment::verify::Check;
use crate::output::text::{count, metric, table};
use crate::simd::Simd;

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
    let auto =
        adapters.iter().find(|adapter| !adapter.is_software()).map_or_else(|| host.device(), Adapter::device);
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
pub fn bench(report: &bench::Report) -> String {
    let row = |row: &bench::Row| {
        let with_spread = |rate: f64, spread: f64| format!("{} ±{:2.0}%", metric(rate), 100.0 * spread);
        vec![
            row.variant.clone().unwrap_or_else(|| row.model.into()),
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
        let wins = gpu.wins_from_chains.map_or("it wins at no ensemble size".into(), |chains| {
            format!("it wins from {} chains on", count(chains))
        });
        let best = gpu
            .best_variant
            .as_ref()
            .map_or(String::new(), |variant| format!(" Its fastest variant is {variant}."));
        let caveat = if gpu.software {
            "\nA software adapter runs on the CPU, so its times say nothing about any GPU."
        } else {
            ""
        };
        format!("{}: {:.2}× the CPU at n = {USUAL_N}; {wins}.{best}{caveat}", gpu.device, gpu.ratio)
    });
    let key = "Rates are medians, ± half their range: end to end, and for the kernel alone. A lazy hold is a step but no move.\n\
               Every timed run was checked against the reference engine.";
    tables.chain([key.into()]).chain(comparisons).collect::<Vec<_>>().join("\n\n")
}
