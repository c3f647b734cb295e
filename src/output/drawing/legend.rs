//! The one legend of a figure, in rows below its charts.

use super::panel::{DOT_RADIUS, colour, stroke};
use super::{LETTER_WIDTH, LINE_HEIGHT, MARGIN, WIDTH, text, wrapped};
use crate::output::chart::{Mark, Series};
use kuva::render::render::{Primitive, Scene, TextAnchor};

const SAMPLE_WIDTH: f64 = 26.0;
const GAP: f64 = 8.0;
/// Entries line up with the axes of the first chart.
const LEFT: f64 = 56.0;

/// Makes the scene taller by the legend.
pub fn append(scene: &mut Scene, entries: &[&Series]) {
    let mut x = WIDTH;
    for series in entries {
        let lines = wrapped(&series.label, WIDTH - MARGIN - LEFT - SAMPLE_WIDTH - GAP);
        let width = SAMPLE_WIDTH + GAP + LETTER_WIDTH * series.label.chars().count() as f64;
        if x + width > WIDTH - MARGIN {
            x = LEFT;
            scene.height += LINE_HEIGHT * lines.len() as f64;
        }
        let baseline = scene.height - LINE_HEIGHT * lines.len() as f64 + 8.0;
        scene.add(sample(series, x, baseline - 4.5));
        for (index, line) in (0..).zip(&lines) {
            scene.add(text(
                line,
                x + SAMPLE_WIDTH + GAP,
                baseline + LINE_HEIGHT * f64::from(index),
                TextAnchor::Start,
            ));
        }
        x += width + 2.0 * GAP;
    }
}

fn sample(series: &Series, x: f64, y: f64) -> Primitive {
    let colour = colour(series).into();
    if let Mark::Dots(_) = series.mark {
        let cx = x + SAMPLE_WIDTH - DOT_RADIUS;
        return Primitive::Circle {
            cx,
            cy: y,
            r: DOT_RADIUS,
            fill: colour,
            fill_opacity: None,
            stroke: None,
            stroke_width: None,
        };
    }
    let (stroke_width, dashes) = stroke(&series.mark);
    Primitive::Line {
        x1: x,
        y1: y,
        x2: x + SAMPLE_WIDTH,
        y2: y,
        stroke: colour,
        stroke_width,
        stroke_dasharray: dashes.map(String::from),
    }
}
