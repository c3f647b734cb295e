//! Charts as plain data, and their drawing. Only this file knows the plotting library.

use super::text::{printable, significant};
use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::plot::{BandPlot, ColorMap, Heatmap, LegendPosition, LinePlot, LineStyle, ScatterPlot};
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::plots::Plot;
use std::sync::Arc;

/// Okabe and Ito's colours, which stay distinct under colour blindness.
pub const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777"];
/// For what is known exactly.
pub const INK: &str = "#222222";

/// The `index`-th of `count` colours that run from dark to light, for an ordered family.
pub fn shade(index: usize, count: usize) -> String {
    ColorMap::Viridis.map(0.85 * index as f64 / (count.max(2) - 1) as f64)
}

pub type Points = Vec<(f64, f64)>;

/// How a series is drawn.
#[derive(Clone, Debug)]
pub enum Mark {
    Line,
    Dashed,
    Dotted,
    /// With these radii; or with one radius, if there are none.
    Dots(Vec<f64>),
    /// The area up to these values.
    Band(Vec<f64>),
}

#[derive(Clone, Debug)]
pub struct Series {
    pub mark: Mark,
    pub points: Points,
    pub colour: String,
    /// Its entry in the legend, unless empty.
    pub label: String,
}

/// Values from 0 to 1 on a grid, the bottom row first.
#[derive(Clone, Debug)]
pub struct Heat {
    pub rows: Vec<Vec<f64>>,
    pub label: &'static str,
}

/// One axis.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: String,
    pub range: Option<[f64; 2]>,
    pub is_logarithmic: bool,
}

/// One pair of axes, and what is drawn on them.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    pub(super) heat: Option<Heat>,
}

impl Chart {
    pub(super) fn new(title: impl Into<String>, x: impl Into<String>, y: impl Into<String>) -> Self {
        let axis = |label| Axis { label, ..Axis::default() };
        Self { title: title.into(), x: axis(x.into()), y: axis(y.into()), ..Self::default() }
    }

    /// Adds a series, unless it has no finite point.
    pub(super) fn add(
        &mut self,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: &str,
        label: impl Into<String>,
    ) {
        let points: Points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        let mark = if points.len() == 1 && matches!(mark, Mark::Line | Mark::Dashed | Mark::Dotted) {
            Mark::Dots(Vec::new())
        } else {
            mark
        };
        if !points.is_empty() {
            self.series.push(Series { mark, points, colour: colour.into(), label: label.into() });
        }
    }

    /// Adds the area between the low and the high value at each x.
    pub(super) fn add_band(&mut self, points: impl IntoIterator<Item = [f64; 3]>, colour: &str) {
        let finite = points.into_iter().filter(|point| point.iter().all(|value| value.is_finite()));
        let (low, high): (Points, _) = finite.map(|[x, low, high]| ((x, low), high)).unzip();
        self.add(Mark::Band(high), low, colour, "");
    }

    /// The ranges of x and of y: as set, or else those of the data with some room.
    pub(super) fn ranges(&self) -> [[f64; 2]; 2] {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let tops = self
            .series
            .iter()
            .flat_map(|series| if let Mark::Band(tops) = &series.mark { &tops[..] } else { &[] });
        [
            self.x.span(points().map(|point| point.0)),
            self.y.span(points().map(|point| point.1).chain(tops.copied())),
        ]
    }

    fn plots(&self) -> Vec<Plot> {
        let [x, y] = self.ranges();
        let heat = self.heat.iter().map(|heat| {
            let map = Heatmap::new()
                .with_data(heat.rows.clone())
                .with_color_map(ColorMap::Viridis)
                .with_cell_size(1.0);
            Plot::Heatmap(map.with_x_range(x[0], x[1]).with_y_range(y[0], y[1]).with_legend(heat.label))
        });
        heat.chain(self.series.iter().map(Series::plot)).collect()
    }

    fn layout(&self, plots: &[Plot]) -> Layout {
        let [x, y] = self.ranges();
        let ticks = || TickFormat::Custom(Arc::new(tick));
        let mut layout = Layout::auto_from_plots(plots)
            .with_title(literal(&self.title))
            .with_title_size(15)
            .with_x_label(literal(&self.x.label))
            .with_y_label(literal(&self.y.label))
            .with_x_tick_format(ticks())
            .with_y_tick_format(ticks())
            .with_show_grid(self.heat.is_none())
            .with_legend_position(LegendPosition::OutsideRightTop)
            .with_legend_box(false)
            .with_x_axis_min(x[0])
            .with_x_axis_max(x[1])
            .with_y_axis_min(y[0])
            .with_y_axis_max(y[1]);
        layout.log_x = self.x.is_logarithmic;
        layout.log_y = self.y.is_logarithmic;
        layout
    }
}

impl Axis {
    fn span(&self, values: impl Iterator<Item = f64>) -> [f64; 2] {
        let bounds = values.fold(None, |bounds: Option<[f64; 2]>, value| {
            Some(bounds.map_or([value; 2], |[low, high]| [low.min(value), high.max(value)]))
        });
        match (self.range, bounds.unwrap_or([1.0; 2])) {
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

impl Series {
    fn plot(&self) -> Plot {
        let label = (!self.label.is_empty()).then(|| literal(&self.label));
        let line = || LinePlot {
            legend_label: label.clone(),
            ..LinePlot::new().with_data(self.points.clone()).with_color(&self.colour)
        };
        match &self.mark {
            Mark::Line => Plot::Line(line().with_stroke_width(2.0)),
            Mark::Dashed => {
                Plot::Line(line().with_stroke_width(1.4).with_line_style(LineStyle::Custom("10 6".into())))
            }
            Mark::Dotted => {
                Plot::Line(line().with_stroke_width(1.4).with_line_style(LineStyle::Custom("2 5".into())))
            }
            Mark::Dots(radii) => {
                let dots =
                    ScatterPlot::new().with_data(self.points.clone()).with_color(&self.colour).with_size(4.0);
                let dots = if radii.is_empty() {
                    dots
                } else {
                    dots.with_sizes(radii.clone()).with_marker_opacity(0.55)
                };
                Plot::Scatter(ScatterPlot { legend_label: label, ..dots })
            }
            Mark::Band(tops) => {
                let (x, bottoms): (Vec<_>, Vec<_>) = self.points.iter().copied().unzip();
                Plot::Band(
                    BandPlot::new(x, bottoms, tops.clone()).with_color(&self.colour).with_opacity(0.22),
                )
            }
        }
    }
}

/// A number on an axis, without trailing zeros.
pub(super) fn tick(value: f64) -> String {
    match value.abs() {
        0.0..1e-12 => "0".into(),
        1e7.. => format!("{:e}", value as f32),
        _ => significant(value, 6).parse().map_or(value, |rounded: f64| rounded).to_string(),
    }
}

/// The library would typeset what stands between dollar signs.
fn literal(text: &str) -> String {
    printable(text).replace('$', "\\$")
}

/// Charts that make one picture.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The name of its files.
    pub name: &'static str,
    /// What was run.
    pub title: String,
    /// At least one.
    pub charts: Vec<Chart>,
}

impl Figure {
    /// The picture as SVG and as PNG.
    pub fn render(&self) -> (String, std::io::Result<Vec<u8>>) {
        let columns = match self.charts.len() {
            1 => 1,
            2 | 4 => 2,
            _ => 3,
        };
        let (width, height) = if columns == 1 { (860.0, 480.0) } else { (640.0, 400.0) };
        let plots: Vec<_> = self.charts.iter().map(Chart::plots).collect();
        let layouts = self.charts.iter().zip(&plots).map(|(chart, plots)| chart.layout(plots)).collect();
        let most_letters = (columns as f64 * width / 8.5) as usize;
        let title = match self.title.char_indices().nth(most_letters) {
            Some((cut, _)) => format!("{}…", &self.title[..cut]),
            None => self.title.clone(),
        };
        let figure = kuva::render::figure::Figure::new(self.charts.len().div_ceil(columns), columns);
        let scene = figure
            .with_title(literal(&title))
            .with_title_size(14)
            .with_cell_size(width, height)
            .with_plots(plots)
            .with_layouts(layouts)
            .render();
        let png = RasterBackend::new().with_scale(2.0).render_scene(&scene).map_err(std::io::Error::other);
        (SvgBackend::default().render_scene(&scene), png)
    }
}
