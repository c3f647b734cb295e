//! Throughput of each device.

use crate::experiment::bench::{Report, Row, Series, USUAL_N};
use crate::output::chart::{COLOURS, Chart, Figure, Mark};

/// A benchmark's figure.
pub fn bench(report: &Report) -> Figure {
    let mut devices: Vec<_> =
        report.rows.iter().filter(|row| row.series == Series::Size).map(|row| &row.device).collect();
    devices.dedup();
    let chart = |series: Series, title: &str, x_label: &str, x: fn(&Row) -> u32| {
        let mut chart = Chart::new(title, x_label, "million moves a second, end to end");
        chart.x.is_logarithmic = true;
        chart.y.is_logarithmic = true;
        // The adapters come last, and get the first colours.
        for (index, (device, colour)) in devices.iter().rev().zip(COLOURS.iter().cycle()).enumerate() {
            let rows: Vec<_> =
                report.rows.iter().filter(|row| row.series == series && row.device == **device).collect();
            let points = || rows.iter().map(|row| (x(row).into(), row.moves_per_second / 1e6));
            let name = device.split(" (").next().unwrap_or(device);
            let label = if rows.iter().any(|row| row.software) { "software adapter" } else { name };
            chart.add(if index < COLOURS.len() { Mark::Line } else { Mark::Dashed }, points(), colour, label);
            chart.add(Mark::Dots(Vec::new()), points(), colour, "");
        }
        chart
    };
    let charts = vec![
        chart(Series::Size, "By size", "bits n", |row| row.n),
        chart(Series::Ensemble, &format!("By ensemble, at n = {USUAL_N}"), "chains", |row| row.chains),
    ];
    Figure { name: "bench", title: "Throughput of the lazy chain with θ = 0.5".into(), charts }
}
