//! The tables as `shaders/model/ergm.wgsl` reads them.

use super::{ChangeTables, FurtherTables, OtherPairs, Row};
use crate::wgsl::{ShaderSource, fragment};

impl ChangeTables {
    /// Adds the fragment that defines `log_odds`, for rows of `row_words` 32-bit words.
    pub fn shader(&self, row_words: usize, source: &mut ShaderSource) {
        let Self {
            by_partners,
            by_row,
            by_degree,
            by_class,
            by_pair,
            on_host: _,
            by_side_partners,
            side_range: _,
            side_reach: _,
            has_own_parts: _,
            further,
        } = self;
        let FurtherTables { if_returned, if_isolated, by_overlap, by_other_pairs } = further;
        source.include(fragment!("model/ergm"));
        let of_pairs = by_pair.as_ref();
        for (name, table) in [
            ("BY_PARTNERS", &by_partners[..]),
            ("BY_ROW", by_row),
            ("BY_DEGREE", by_degree.as_flattened()),
            ("BY_SIDE_PARTNERS", by_side_partners),
            ("BY_PAIR", of_pairs.map_or(&[], |table| &table.weights)),
            ("IF_RETURNED", Some(*if_returned).filter(|&weight| weight != 0).as_slice()),
            ("IF_ISOLATED", Some(*if_isolated).filter(|&weight| weight != 0).as_slice()),
        ] {
            source.table(name, table.iter().map(|&entry| entry as u64));
        }
        source.table(
            "PAIR_CLASSES",
            of_pairs.iter().flat_map(|table| &table.classes).map(|&class| class.into()),
        );
        source.number("PAIR_CLASS_COUNT", of_pairs.map_or(0, |table| table.class_count));

        // Each of these tables has an entry for each vertex, and follows one that describes it.
        let described = |description: u64, table: &[i64]| {
            [description].into_iter().chain(table.iter().map(|&entry| entry as u64)).collect::<Vec<_>>()
        };
        let classes = by_class.iter().flat_map(|(classes, weight)| {
            [*weight as u64].into_iter().chain(classes.iter().map(|&class| class.into()))
        });
        source.table("BY_CLASS", classes);
        source.number("CLASS_TABLES", by_class.len());
        source.table("BY_OVERLAP", by_overlap.iter().flat_map(|(rows, table)| described(code(rows), table)));
        source.number("OVERLAP_TABLES", by_overlap.len());
        let of_side = |OtherPairs { side, increments }: &OtherPairs| {
            described(
                code(&[side.among[0], side.among[1], side.gaining]) | u64::from(side.others_enter) << 32,
                increments,
            )
        };
        source.table("BY_OTHER_PAIRS", by_other_pairs.iter().flat_map(of_side));
        source.number("SIDE_TABLES", by_other_pairs.len());

        // A word has up to 32 other vertices, and each has a loop over a row. A loop of k passes counts k + 1.
        let sides = usize::from(self.has_side_partners()) + by_other_pairs.len();
        let overlaps = (1 + by_overlap.len()) * (row_words + 2);
        source.iterations_per_step +=
            overlaps + by_class.len() + sides * row_words * 33 * (row_words + 3) + 6;
    }
}

/// Two bits for each row, the first row's lowest.
fn code(rows: &[Row]) -> u64 {
    rows.iter().rev().fold(0, |code, row| code << 2 | u64::from(row.of_head) << 1 | u64::from(row.enters))
}
