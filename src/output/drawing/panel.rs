//! One chart, in the plotting library's terms.

use super::{LETTER_WIDTH, TEXT_SIZE, literal};
use crate::output::chart::{Chart, Colour, Mark, Points, Series, tick};
use kuva::plot::{BandPlot, ColorMap, Heatmap, LinePlot, LineStyle, ScatterPlot};
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::plots::Plot;
use std::sync::Arc;

pub const DOT_RADIUS: f64 = 3.2;
/// Longer names of categories are slanted.
const MOST_UPRIGHT_LETTERS: usize = 4;
const SLANT_DEGREES: f64 = 50.0;
/// What the title and the scale of x take of a chart's height.
const MARGINS_HEIGHT: f64 = 92.0;

pub fn plots(chart: &Chart) -> Vec<Plot> {
    let [x, y] = chart.ranges();
    let heat = chart.heat.iter().map(|heat| {
        let map =
            Heatmap::new().with_data(heat.rows.clone()).with_color_map(ColorMap::Viridis).with_cell_size(1.0);
        Plot::Heatmap(map.with_x_range(x[0], x[1]).with_y_range(y[0], y[1]).with_legend(heat.label))
    });
    heat.chain(chart.series.iter().flat_map(series_plots)).collect()
}

/// `low` is the height of a chart that has too little room for the usual scale of y.
pub fn layout(chart: &Chart, plots: &[Plot], width: f64, low: Option<f64>) -> Layout {
    let [x, y] = chart.ranges();
    let ticks = || TickFormat::Custom(Arc::new(tick));
    let mut layout = Layout::auto_from_plots(plots)
        .with_title(literal(&chart.title))
        .with_title_size(TEXT_SIZE)
        .with_title_wrap(((width - 50.0) / LETTER_WIDTH) as usize)
        .with_label_size(TEXT_SIZE)
        .with_tick_size(TEXT_SIZE - 1)
        .with_x_label(literal(&chart.x.label))
        .with_y_label(literal(&chart.y.label))
        .with_x_tick_format(ticks())
        .with_y_tick_format(ticks())
        .with_show_grid(chart.heat.is_none())
        .with_x_axis_min(x[0])
        .with_x_axis_max(x[1])
        .with_y_axis_min(y[0])
        .with_y_axis_max(y[1]);
    layout.log_x = chart.x.is_logarithmic;
    layout.log_y = chart.y.is_logarithmic;
    if let Some(height) = low {
        let most_steps = ((height - MARGINS_HEIGHT) / f64::from(TEXT_SIZE)).min(6.0);
        layout = layout.with_y_tick_step(round_step(y, |step| (y[1] - y[0]) / step <= most_steps));
    }
    let names = &chart.x.categories;
    if room_for_names(chart) > 0.0 {
        layout
            .with_x_categories(names.iter().map(|name| literal(name)).collect())
            .with_x_tick_rotate(-SLANT_DEGREES)
    } else if !names.is_empty() {
        layout.with_x_categories(thinned(names, (width / 32.0) as usize))
    } else if chart.x.is_logarithmic {
        layout
    } else {
        layout.with_x_tick_step(tick_step(x, width))
    }
}

/// The height that slanted names of categories add to a chart.
pub fn room_for_names(chart: &Chart) -> f64 {
    let longest = chart.x.categories.iter().map(|name| name.chars().count()).max();
    let letters = longest.filter(|&letters| letters > MOST_UPRIGHT_LETTERS).unwrap_or(0);
    0.6 * LETTER_WIDTH * letters as f64
}

/// About `most` of the names and always the last, with blanks between them.
fn thinned(names: &[String], most: usize) -> Vec<String> {
    let stride = names.len().div_ceil(most);
    let is_shown = |place: usize| {
        place.is_multiple_of(stride) && place + stride < names.len() || place + 1 == names.len()
    };
    names
        .iter()
        .enumerate()
        .map(|(place, name)| if is_shown(place) { literal(name) } else { String::new() })
        .collect()
}

/// The least step that leaves room for the numbers along an axis. They stand closer if there would be only one.
fn tick_step([low, high]: [f64; 2], width: f64) -> f64 {
    let with_gap = |blank_letters: usize| {
        round_step([low, high], |step| {
            let ends = [low, high].map(|end| tick((end / step).trunc() * step).len());
            let letters = ends.into_iter().fold(3, usize::max) + blank_letters;
            (width - 80.0) * step / (high - low) >= LETTER_WIDTH * letters as f64
        })
    };
    let step = with_gap(3);
    if (low / step).ceil() < (high / step).floor() { step } else { with_gap(1) }
}

/// The least of 1, 2 and 5 times a power of ten that has room.
fn round_step([low, high]: [f64; 2], has_room: impl Fn(f64) -> bool) -> f64 {
    let power = 10_f64.powf(((high - low) / 10.0).log10().floor());
    let steps = [1.0, 2.0, 5.0, 10.0, 20.0].map(|factor| factor * power);
    steps.into_iter().find(|&step| has_room(step)).unwrap_or(50.0 * power)
}

pub fn colour(series: &Series) -> String {
    match series.colour {
        Colour::Named(name) => name.to_owned(),
        Colour::Shade(lightness) => ColorMap::Viridis.map(lightness),
    }
}

/// The width and the dashes of the line that stands for a mark.
pub fn stroke(mark: &Mark) -> (f64, Option<&'static str>) {
    match mark {
        Mark::Line | Mark::Dots(_) => (1.8, None),
        Mark::Thin => (0.6, None),
        Mark::Dashed => (1.3, Some("7 4")),
        Mark::Dotted => (1.3, Some("2 3")),
        Mark::Band(_) | Mark::Boxes(_) => (9.0, None),
    }
}

fn series_plots(series: &Series) -> Vec<Plot> {
    let colour = colour(series);
    let line = |points: Points, colour: &str, (width, dashes): (f64, Option<&str>)| {
        let style = dashes.map_or(LineStyle::Solid, |dashes| LineStyle::Custom(dashes.into()));
        Plot::Line(
            LinePlot::new()
                .with_data(points)
                .with_color(colour)
                .with_stroke_width(width)
                .with_line_style(style),
        )
    };
    let band = |x: Vec<f64>, bottoms: Vec<f64>, tops: Vec<f64>, opacity| {
        Plot::Band(BandPlot::new(x, bottoms, tops).with_color(&colour).with_opacity(opacity))
    };
    match &series.mark {
        Mark::Line | Mark::Thin | Mark::Dashed | Mark::Dotted => {
            vec![line(series.points.clone(), &colour, stroke(&series.mark))]
        }
        Mark::Dots(radii) => {
            let dots =
                ScatterPlot::new().with_data(series.points.clone()).with_color(&colour).with_size(DOT_RADIUS);
            vec![Plot::Scatter(if radii.is_empty() {
                dots
            } else {
                dots.with_sizes(radii.clone()).with_marker_opacity(0.55)
            })]
        }
        Mark::Band(tops) => {
            let (x, bottoms) = series.points.iter().copied().unzip();
            // Those of an ordered family lie on top of each other.
            let opacity = if matches!(series.colour, Colour::Shade(_)) { 0.08 } else { 0.22 };
            vec![band(x, bottoms, tops.clone(), opacity)]
        }
        Mark::Boxes(boxes) => {
            let one_box = |(&(x, _), &[low, lower, median, upper, high]): (&(f64, f64), &[f64; 5])| {
                let sides = [x - 0.35, x + 0.35];
                [
                    line(vec![(x, low), (x, high)], "#777777", (1.0, None)),
                    band(sides.to_vec(), vec![lower; 2], vec![upper; 2], 1.0),
                    line(sides.map(|side| (side, median)).to_vec(), "#555555", (1.2, None)),
                ]
            };
            series.points.iter().zip(boxes).flat_map(one_box).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_axis_has_more_than_one_number() {
        assert_eq!(tick_step([-2.6, 4.9], 235.0), 2.0);
        assert_eq!(tick_step([-2.6, 5.1], 235.0), 5.0);
    }
}
