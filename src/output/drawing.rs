//! Draws charts. Only this file knows the plotting library.

use super::chart::{Chart, Colour, Figure, Mark, Series, tick};
use super::text::printable;
use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::plot::{BandPlot, ColorMap, Heatmap, LegendPosition, LinePlot, LineStyle, ScatterPlot};
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::plots::Plot;
use std::sync::Arc;

impl Chart {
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

impl Series {
    fn plot(&self) -> Plot {
        let colour = match self.colour {
            Colour::Named(name) => name.to_owned(),
            Colour::Shade(lightness) => ColorMap::Viridis.map(lightness),
        };
        let label = (!self.label.is_empty()).then(|| literal(&self.label));
        let line = || LinePlot {
            legend_label: label.clone(),
            ..LinePlot::new().with_data(self.points.clone()).with_color(&colour)
        };
        match &self.mark {
            Mark::Line => Plot::Line(line().with_stroke_width(2.0)),
            Mark::Thin | Mark::Boxes(_) => Plot::Line(line().with_stroke_width(0.5)),
            Mark::Dashed => {
                Plot::Line(line().with_stroke_width(1.4).with_line_style(LineStyle::Custom("10 6".into())))
            }
            Mark::Dotted => {
                Plot::Line(line().with_stroke_width(1.4).with_line_style(LineStyle::Custom("2 5".into())))
            }
            Mark::Dots(radii) => {
                let dots =
                    ScatterPlot::new().with_data(self.points.clone()).with_color(&colour).with_size(4.0);
                let dots = if radii.is_empty() {
                    dots
                } else {
                    dots.with_sizes(radii.clone()).with_marker_opacity(0.55)
                };
                Plot::Scatter(ScatterPlot { legend_label: label, ..dots })
            }
            Mark::Band(tops) => {
                let (x, bottoms): (Vec<_>, Vec<_>) = self.points.iter().copied().unzip();
                Plot::Band(BandPlot::new(x, bottoms, tops.clone()).with_color(&colour).with_opacity(0.22))
            }
        }
    }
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

/// The library would typeset what stands between dollar signs.
fn literal(text: &str) -> String {
    printable(text).replace('$', "\\$")
}
