//! Draws figures. Only this folder knows the plotting library.
//!
//! A figure is as wide as the text of a page, about 6.5 inches, at which its letters have 8 or 9 points.

mod dashes;
mod legend;
mod panel;

use super::Figure;
use super::text::printable;
use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::render::layout::Layout;
use kuva::render::render::{Primitive, Scene, TextAnchor};

const WIDTH: f64 = 720.0;
const MARGIN: f64 = 8.0;
const TEXT_SIZE: u32 = 13;
const LINE_HEIGHT: f64 = 18.0;
/// A little more than the mean width of a letter, in the widest of the usual fonts.
const LETTER_WIDTH: f64 = 0.57 * TEXT_SIZE as f64;
/// About 330 dots an inch.
const PNG_SCALE: f32 = 3.0;

impl Figure {
    /// The picture as SVG.
    pub fn to_svg(&self) -> String {
        SvgBackend::default().render_scene(&self.scene())
    }

    pub(super) fn to_png(&self) -> std::io::Result<Vec<u8>> {
        let mut scene = self.scene();
        scene.elements = scene.elements.into_iter().flat_map(dashes::cut).collect();
        RasterBackend::new().with_scale(PNG_SCALE).render_scene(&scene).map_err(std::io::Error::other)
    }

    /// The title, the charts, and the legend, one below the other.
    fn scene(&self) -> Scene {
        let mut scene = self.panels();
        let title = wrapped(&self.title, WIDTH - 2.0 * MARGIN);
        let top = MARGIN + LINE_HEIGHT * title.len() as f64;
        let shift = Primitive::GroupStart {
            transform: Some(format!("translate(0,{top})")),
            title: None,
            extra_attrs: None,
        };
        scene.elements.insert(0, shift);
        scene.add(Primitive::GroupEnd);
        for (number, line) in (1..).zip(title) {
            scene.add(text(&line, WIDTH / 2.0, LINE_HEIGHT * f64::from(number), TextAnchor::Middle));
        }
        scene.height += top;
        legend::append(&mut scene, &self.legend());
        scene
    }

    fn panels(&self) -> Scene {
        let columns = self.columns();
        let width = (WIDTH - 2.0 * MARGIN) / columns as f64;
        let (height, low) = [(370.0, 222.0), (290.0, 174.0), (210.0, 160.0)][columns - 1];
        let rows = self.rows();
        let charts = || rows.iter().flat_map(|row| &row.charts);
        let plots: Vec<_> = charts().map(|chart| chart.map_or(Vec::new(), panel::plots)).collect();
        let are_below = rows.iter().flat_map(|row| row.charts.iter().map(|_| row.is_below));
        let layouts = charts().zip(&plots).zip(are_below).map(|((chart, plots), is_below)| {
            chart.map_or_else(
                || Layout::new((0.0, 1.0), (0.0, 1.0)),
                |chart| panel::layout(chart, plots, width, is_below.then_some(low)),
            )
        });
        let mut grid = kuva::render::figure::Figure::new(rows.len(), columns)
            .with_padding(MARGIN)
            .with_spacing(0.0)
            .with_cell_size(width, height)
            .with_layouts(layouts.collect())
            .with_plots(plots);
        for (index, row) in rows.iter().enumerate() {
            let room =
                row.charts.iter().flatten().map(|chart| panel::room_for_names(chart)).fold(0.0, f64::max);
            grid = grid.with_row_height(index, if row.is_below { low } else { height + room });
        }
        grid.render()
    }
}

fn text(content: &str, x: f64, y: f64, anchor: TextAnchor) -> Primitive {
    Primitive::Text {
        x,
        y,
        content: literal(content),
        size: TEXT_SIZE,
        anchor,
        rotate: None,
        bold: false,
        color: None,
    }
}

/// Lines of at most this width, broken between words where that is possible.
fn wrapped(text: &str, width: f64) -> Vec<String> {
    // A name stays with its value.
    const TIE: &str = "\u{a0}=\u{a0}";
    let tied = text.replace(" = ", TIE);
    textwrap::wrap(&tied, (width / LETTER_WIDTH) as usize)
        .iter()
        .map(|line| line.replace(TIE, " = "))
        .collect()
}

/// The library would typeset what stands between dollar signs.
fn literal(text: &str) -> String {
    printable(text).replace('$', "\\$")
}
