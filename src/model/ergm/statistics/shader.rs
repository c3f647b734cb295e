//! The statistics as `shaders/model/ergm_statistics.wgsl` reads them.

use super::Statistics;
use crate::model::ergm::shape::{Ends, PairValues, Pairs, Path, Shape, classes_by_key};
use crate::rng::join;
use crate::wgsl::{MOST_STATISTICS_ENTRIES, ShaderSource, bits_of, fragment};
use std::ops::Range;

/// The kinds of statistic, which the shader knows by these names and by their places.
const KINDS: [&str; 11] = [
    "EDGES",
    "SAME_CLASS",
    "PAIR_VALUES",
    "END_VALUES",
    "BY_DEGREE",
    "BY_PARTNERS_OF_EDGES",
    "BY_PARTNERS_OF_PAIRS",
    "TRIPLES",
    "MUTUAL",
    "TWO_PATHS",
    "ISOLATES",
];

/// `Description` in the shader, with its table.
#[derive(Default)]
struct Description {
    kind: &'static str,
    table: Vec<u64>,
    rows: Range<usize>,
    options: [u32; 2],
}

impl Description {
    fn of_kind(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Adds its table to a shader, and returns its three entries.
    fn write(self, source: &mut ShaderSource) -> [u64; 3] {
        let kind = KINDS.iter().position(|&kind| kind == self.kind).expect("every kind is listed");
        [
            join(source.append_table(self.table) as u32, kind as u32),
            join(self.rows.end as u32, self.rows.start as u32),
            join(self.options[1], self.options[0]),
        ]
    }
}

impl Statistics {
    /// Adds the fragment that counts them.
    /// Gives none if the tables are too large, or hold a value at the limits of a double.
    pub(crate) fn shader(&self, source: &mut ShaderSource) -> Option<()> {
        source.include(fragment!("model/ergm_statistics"));
        KINDS.iter().enumerate().for_each(|(place, kind)| source.number(kind, place));
        let mut entries = Vec::new();
        for (shape, function) in self.shapes.iter().zip(&self.functions) {
            let room = MOST_STATISTICS_ENTRIES.saturating_sub(source.tables.len());
            entries.extend(self.describe(shape, function, room)?.write(source));
        }
        source.table("DESCRIPTIONS", entries);
        Some(())
    }

    fn describe(&self, shape: &Shape, function: &[f64], room: usize) -> Option<Description> {
        let dyads = self.dyads;
        let over_rows =
            |kind, ends: Ends, table| Description { kind, table, rows: ends.rows(dyads), options: [0; 2] };
        let with_options = |kind, table, options| Description { kind, table, rows: 0..0, options };
        Some(match shape {
            Shape::Edges => Description::of_kind("EDGES"),
            Shape::SameClass(classes) => {
                with_options("SAME_CLASS", classes.iter().map(|&class| class.into()).collect(), [0; 2])
            }
            Shape::EndValues(ends, values) => over_rows("END_VALUES", *ends, bits_of(values)?),
            Shape::PairValues(values) => describe_pairs(values, dyads.vertices, room)?,
            &Shape::ByDegree(ends, _) => over_rows("BY_DEGREE", ends, bits_of(function)?),
            &Shape::ByPartners(Pairs::Tied, path, _) => {
                with_options("BY_PARTNERS_OF_EDGES", bits_of(function)?, [code(path), 0])
            }
            &Shape::ByPartners(pairs, path, _) => Description {
                kind: "BY_PARTNERS_OF_PAIRS",
                table: bits_of(function)?,
                rows: pairs.vertices(dyads),
                options: [code(path), (pairs == Pairs::Untied).into()],
            },
            Shape::Triangles => with_options("TRIPLES", Vec::new(), [0, 1]),
            &Shape::Triples { transitive, cyclic } => {
                with_options("TRIPLES", Vec::new(), [transitive.into(), cyclic.into()])
            }
            Shape::ByDegreeAmong(..) | Shape::MutualWithin(_) | Shape::Combination(_) => return None,
            Shape::Mutual => Description::of_kind("MUTUAL"),
            Shape::TwoPaths => over_rows("TWO_PATHS", Ends::Tails, Vec::new()),
            Shape::Isolates => over_rows("ISOLATES", Ends::Tails, Vec::new()),
        })
    }
}

/// Its table has each vertex's class, and then a value for each pair of classes.
fn describe_pairs(values: &PairValues, vertices: usize, room: usize) -> Option<Description> {
    let (classes, representatives) = classes_by_key(vertices, |vertex| values.key(vertex));
    let mut table: Vec<_> = classes.into_iter().map(u64::from).collect();
    if representatives.len().pow(2) > room {
        return None;
    }
    for &i in &representatives {
        table.extend(bits_of(
            &representatives.iter().map(|&j| values.of(vertices, i, j)).collect::<Vec<_>>(),
        )?);
    }
    Some(Description { kind: "PAIR_VALUES", table, rows: 0..0, options: [representatives.len() as u32, 0] })
}

fn code(path: Path) -> u32 {
    let [first, second] = path.enters();
    u32::from(first) | u32::from(second) << 1
}
