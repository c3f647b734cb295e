//! Charts as plain data.

use super::text::significant;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Colour {
    Named(&'static str),
    /// A place on the viridis scale, from 0 to 1.
    Shade(f64),
}

/// Okabe and Ito's colours, which stay distinct under colour blindness.
pub const COLOURS: [Colour; 7] = [
    Colour::Named("#0072b2"),
    Colour::Named("#d55e00"),
    Colour::Named("#009e73"),
    Colour::Named("#cc79a7"),
    Colour::Named("#e69f00"),
    Colour::Named("#56b4e9"),
    Colour::Named("#777777"),
];
/// For what is in the background.
pub const FAINT: Colour = Colour::Named("#bbbbbb");
/// For what is known exactly.
pub const INK: Colour = Colour::Named("#222222");

/// The `index`-th of `count` colours that run from dark to light, for an ordered family.
pub fn shade(index: usize, count: usize) -> Colour {
    Colour::Shade(0.85 * index as f64 / (count.max(2) - 1) as f64)
}

pub type Points = Vec<(f64, f64)>;

/// How a series is drawn.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", content = "values", rename_all = "lowercase")]
pub enum Mark {
    Line,
    /// A line in the background.
    Thin,
    Dashed,
    Dotted,
    /// With these radii; or with one radius, if there are none.
    Dots(Vec<f64>),
    /// The area up to these values.
    Band(Vec<f64>),
    /// At each point, a box plot of five quantiles.
    Boxes(Vec<[f64; 5]>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Series {
    pub mark: Mark,
    pub points: Points,
    pub colour: Colour,
    /// Its entry in the legend, unless empty.
    pub label: String,
}

/// Values from 0 to 1 on a grid, the bottom row first.
#[derive(Clone, Debug, Serialize)]
pub struct Heat {
    pub rows: Vec<Vec<f64>>,
    pub label: &'static str,
}

/// One axis.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Axis {
    pub label: String,
    pub range: Option<[f64; 2]>,
    pub is_logarithmic: bool,
    /// The names of the places 1, 2, 3 …, if it has no scale.
    pub categories: Vec<String>,
}

/// One pair of axes, and what is drawn on them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Chart {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    pub(super) heat: Option<Heat>,
    /// A lower chart with the same x, such as its residuals.
    #[serde(skip)]
    pub(super) below: Option<Box<Chart>>,
}

impl Chart {
    pub(super) fn new(title: impl Into<String>, x: impl Into<String>, y: impl Into<String>) -> Self {
        let axis = |label| Axis { label, ..Axis::default() };
        Self { title: title.into(), x: axis(x.into()), y: axis(y.into()), ..Self::default() }
    }

    /// A chart of distances from 0 to 1, over `steps` steps.
    pub(super) fn of_distance(title: &str, steps: u32) -> Self {
        let mut chart = Self::new(title, "steps t", "total-variation distance");
        chart.x.range = Some([0.0, steps.into()]);
        chart.y.range = Some([0.0, 1.02]);
        chart
    }

    /// Adds a series, unless it has no finite point.
    pub(super) fn add(
        &mut self,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: Colour,
        label: impl Into<String>,
    ) {
        let finite = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        let is_line = matches!(mark, Mark::Line | Mark::Thin | Mark::Dashed | Mark::Dotted);
        let points: Points = if is_line { thinned(finite) } else { finite.collect() };
        let mark = if points.len() == 1 && matches!(mark, Mark::Line | Mark::Dashed | Mark::Dotted) {
            Mark::Dots(Vec::new())
        } else {
            mark
        };
        if !points.is_empty() {
            self.series.push(Series { mark, points, colour, label: label.into() });
        }
    }

    /// Adds the area between the low and the high value at each x.
    pub(super) fn add_band(&mut self, points: impl IntoIterator<Item = [f64; 3]>, colour: Colour) {
        let finite = points.into_iter().filter(|point| point.iter().all(|value| value.is_finite()));
        let (low, high): (Points, _) =
            thinned(finite).into_iter().map(|[x, low, high]| ((x, low), high)).unzip();
        self.add(Mark::Band(high), low, colour, "");
    }

    /// Marks a predicted cutoff on a chart of distances, if it lies within its steps.
    pub(super) fn mark_cutoff(&mut self, time: Option<f64>) {
        if let Some(time) = time.filter(|&time| time > 0.0 && time <= self.ranges()[0][1]) {
            self.add(Mark::Dotted, [(time, 0.0), (time, 1.0)], COLOURS[6], "predicted cutoff");
        }
    }

    /// Shades the distances that noise alone can give, over the whole width.
    pub(super) fn mark_noise(&mut self, level: Option<f64>) {
        let (Some(level), [ends, _]) = (level, self.ranges()) else { return };
        self.x.range = Some(ends);
        self.add_band(ends.map(|x| [x, 0.0, level]), FAINT);
        self.add(Mark::Thin, ends.map(|x| (x, level)), FAINT, "noise");
    }

    /// Puts the time of a chart of distances on a logarithmic scale, if its lowest line has fallen within the first twentieth.
    pub(super) fn spread_early_fall(&mut self) {
        const FALLEN: f64 = 0.1;
        let last = self.ranges()[0][1];
        let lines = || {
            self.series
                .iter()
                .filter(|series| matches!(series.mark, Mark::Line))
                .flat_map(|series| &series.points)
        };
        let fallen = lines().filter(|point| point.1 < FALLEN).map(|point| point.0).fold(last, f64::min);
        let first = lines().map(|point| point.0).filter(|&t| t > 0.0).fold(last, f64::min);
        if first < fallen && fallen < last / 20.0 {
            self.x.is_logarithmic = true;
            self.x.range = Some([first, last]);
            // Time 0 has no place on this scale, so it goes just out of sight.
            let points = self.series.iter_mut().flat_map(|series| &mut series.points);
            points.for_each(|point| point.0 = point.0.max(0.99 * first));
        }
    }

    /// A chart of distances, and beside it the same on a logarithmic scale.
    pub(super) fn with_tail(self) -> Vec<Self> {
        /// Below this, a solved distance is mostly rounding.
        const LEAST: f64 = 1e-12;
        let lines = self.series.iter().filter(|series| matches!(series.mark, Mark::Line));
        let values = lines.flat_map(|series| &series.points).map(|point| point.1);
        let floor = values.filter(|&value| value > LEAST).fold(0.1, f64::min) / 2.0;
        let mut tail = Self { title: "The tail, on a logarithmic scale".into(), ..self.clone() };
        tail.y.is_logarithmic = true;
        tail.y.range = Some([floor, 1.2]);
        for series in &mut tail.series {
            // A zero has no place on this scale, so it goes just out of sight.
            let lift = |value: &mut f64| *value = value.max(0.7 * floor);
            series.points.iter_mut().for_each(|point| lift(&mut point.1));
            if let Mark::Band(tops) = &mut series.mark {
                tops.iter_mut().for_each(lift);
            }
        }
        vec![self, tail]
    }

    /// The ranges of x and of y: as set, or else those of the data with some room.
    pub(super) fn ranges(&self) -> [[f64; 2]; 2] {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let tops = self.series.iter().flat_map(|series| match &series.mark {
            Mark::Band(tops) => &tops[..],
            Mark::Boxes(boxes) => boxes.as_flattened(),
            _ => &[],
        });
        [
            self.x.span(points().map(|point| point.0)),
            self.y.span(points().map(|point| point.1).chain(tops.copied())),
        ]
    }
}

impl Axis {
    fn span(&self, values: impl Iterator<Item = f64>) -> [f64; 2] {
        let bounds = values.fold(None, |bounds: Option<[f64; 2]>, value| {
            Some(bounds.map_or([value; 2], |[low, high]| [low.min(value), high.max(value)]))
        });
        match (self.range, bounds.unwrap_or([1.0; 2])) {
            _ if !self.categories.is_empty() => [0.4, self.categories.len() as f64 + 0.6],
            (Some([low, high]), _) => [low, if high > low { high } else { low + 1.0 }],
            (None, [low, high]) if self.is_logarithmic => [low / 1.3, high * 1.3],
            (None, [low, high]) => {
                let room = if high - low > 1e-9 * high.abs() {
                    0.04 * (high - low)
                } else {
                    (0.04 * high.abs()).max(1.0)
                };
                [if low == 0.0 { 0.0 } else { low - room }, high + room]
            }
        }
    }
}

/// A number on an axis, without trailing zeros.
pub(super) fn tick(value: f64) -> String {
    match value.abs() {
        0.0..1e-13 => "0".into(),
        ..0.99e-4 | 1e7.. => format!("{:e}", value as f32),
        _ => significant(value, 6).parse().map_or(value, |rounded: f64| rounded).to_string(),
    }
}

/// Counts in bins of equal width: the outline of their shares, per unit of x.
pub fn outline(first_edge: f64, width: f64, counts: &[f64]) -> Vec<(f64, f64)> {
    let total: f64 = counts.iter().sum();
    let edge = |bin: usize| first_edge + width * bin as f64;
    let tops = counts
        .iter()
        .enumerate()
        .flat_map(|(bin, count)| [bin, bin + 1].map(|side| (edge(side), count / total / width)));
    [(edge(0), 0.0)].into_iter().chain(tops).chain([(edge(counts.len()), 0.0)]).collect()
}

/// As many points of a line as a figure can show, on a logarithmic axis too: all early ones, ever fewer later, and the last.
fn thinned<T>(points: impl Iterator<Item = T>) -> Vec<T> {
    const EARLY: usize = 1000;
    let mut points = points.enumerate().peekable();
    let mut kept = Vec::new();
    while let Some((place, point)) = points.next() {
        if place % (place / EARLY).max(1) == 0 || points.peek().is_none() {
            kept.push(point);
        }
    }
    kept
}
