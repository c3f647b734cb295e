//! A chart in Braille dots. It has no colours, so it reads the same in a terminal, a pipe and a log.

use super::chart::{Chart, Mark, tick};

const COLUMNS: usize = 64;
const ROWS: usize = 12;
/// The bit of each dot of a Braille cell, by row and column.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

impl Chart {
    /// The chart's solid lines, as text.
    pub fn to_text(&self) -> String {
        let [[left, right], [bottom, top]] = self.ranges();
        let width = (2 * COLUMNS - 1) as f64;
        let height = (4 * ROWS - 1) as f64;
        let scaled = |x: f64| if self.x.is_logarithmic { x.ln() } else { x };
        let place = |&(x, y): &(f64, f64)| {
            [
                (scaled(x) - scaled(left)) / (scaled(right) - scaled(left)) * width,
                (top - y) / (top - bottom) * height,
            ]
        };
        let mut cells = [[0; COLUMNS]; ROWS];
        for series in self.series.iter().filter(|series| matches!(series.mark, Mark::Line | Mark::Dots(_))) {
            let mut from = place(&series.points[0]);
            for to in series.points.iter().map(place) {
                let length = (to[0] - from[0]).hypot(to[1] - from[1]).ceil().clamp(1.0, 4.0 * width);
                for share in (0..=length as u32).map(|dot| f64::from(dot) / length) {
                    let [x, y] = [0, 1].map(|axis| (from[axis] + share * (to[axis] - from[axis])).round());
                    if (0.0..=width).contains(&x) && (0.0..=height).contains(&y) {
                        cells[y as usize / 4][x as usize / 2] |= DOTS[y as usize % 4][x as usize % 2];
                    }
                }
                from = to;
            }
        }
        let short = |value: f64| tick(super::text::significant(value, 2).parse().unwrap_or(value));
        let mut text = format!("{:8}{}\n", "", self.y.label);
        for (index, row) in cells.iter().enumerate() {
            let label = [(0, top), (ROWS - 1, bottom)]
                .iter()
                .find(|(row, _)| *row == index)
                .map(|&(_, value)| short(value));
            let dots: String = row
                .iter()
                .map(|&dots| char::from_u32(0x2800 + dots).filter(|_| dots != 0).unwrap_or(' '))
                .collect();
            text += &format!(
                "{:>6} {}{}\n",
                label.as_deref().unwrap_or(""),
                if label.is_some() { '┤' } else { '│' },
                dots.trim_end()
            );
        }
        let side = 12;
        let middle = COLUMNS - 24;
        let [left, right] =
            [left, right].map(|end| if end >= 100.0 { tick(end.round()) } else { short(end) });
        text + &format!(
            "{:7}└{}\n{:8}{left:<side$}{:^middle$}{right:>side$}",
            "",
            "─".repeat(COLUMNS),
            "",
            format!(
                "{}{}",
                self.x.label,
                if self.x.is_logarithmic { ", on a logarithmic scale" } else { "" }
            )
        )
    }
}
