//! Dashes for PNG. The library's rasteriser begins the pattern anew on each segment, so a dashed curve would look solid.

use kuva::render::render::Primitive;

type Point = (f64, f64);

/// A dashed line as solid pieces, and anything else as it is.
pub fn cut(primitive: Primitive) -> Vec<Primitive> {
    let (points, pattern, stroke, stroke_width) = match &primitive {
        Primitive::Line { x1, y1, x2, y2, stroke, stroke_width, stroke_dasharray: Some(pattern) } => {
            (vec![(*x1, *y1), (*x2, *y2)], pattern, stroke, *stroke_width)
        }
        Primitive::PolyLine { points, stroke, stroke_width, stroke_dasharray: Some(pattern) } => {
            (points.clone(), pattern, stroke, *stroke_width)
        }
        Primitive::Path(path) if let Some(pattern) = &path.stroke_dasharray => (
            numbers(&path.d).as_chunks().0.iter().map(|&[x, y]| (x, y)).collect(),
            pattern,
            &path.stroke,
            path.stroke_width,
        ),
        _ => return vec![primitive],
    };
    let [dash, gap] = numbers(pattern)[..] else { return vec![primitive] };
    let line = |[(x1, y1), (x2, y2)]: [Point; 2]| Primitive::Line {
        x1,
        y1,
        x2,
        y2,
        stroke: stroke.clone(),
        stroke_width,
        stroke_dasharray: None,
    };
    // The rasteriser rounds the ends of a line, which lengthens it by its width.
    pieces(&points, dash - stroke_width, dash + gap).into_iter().map(line).collect()
}

/// Those of a pattern, or of a path of straight lines.
fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', ',', 'M', 'L']).filter_map(|word| word.parse().ok()).collect()
}

/// The parts of a line that lie within the first `dash` of each `period` along it.
fn pieces(points: &[Point], dash: f64, period: f64) -> Vec<[Point; 2]> {
    /// A longer segment runs far outside its chart.
    const MOST_DASHES: usize = 1000;
    let mut pieces = Vec::new();
    let mut phase = 0.0;
    for &[from, to] in points.array_windows().filter(|[from, to]| from != to) {
        let length = (to.0 - from.0).hypot(to.1 - from.1);
        let at = |distance: f64| {
            let share = (distance / length).clamp(0.0, 1.0);
            (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
        };
        let starts = (0..).map(|index| f64::from(index) * period - phase).take_while(|&start| start < length);
        pieces.extend(
            starts
                .take(MOST_DASHES)
                .filter(|start| start + dash > 0.0)
                .map(|start| [at(start), at(start + dash)]),
        );
        phase = (phase + length) % period;
    }
    pieces
}

#[test]
fn the_pattern_runs_on_across_a_corner() {
    let dashes = pieces(&[(0.0, 0.0), (2.0, 0.0), (2.0, 8.0)], 3.0, 6.0);
    assert_eq!(dashes, [[(0.0, 0.0), (2.0, 0.0)], [(2.0, 0.0), (2.0, 1.0)], [(2.0, 4.0), (2.0, 7.0)]]);
}
