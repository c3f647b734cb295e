//! Numbers and tables for people to read.

use crate::error::{Mention, respell};
pub use crate::text::{count, significant};
use comfy_table::{CellAlignment, Table, presets};

/// The digits of a number that is whole, and small enough for them to be exact.
pub fn whole(number: f64) -> Option<String> {
    (number.fract() == 0.0 && number.abs() < 1e15).then(|| number.to_string())
}

/// A statistic's value: whole if it is, and otherwise with `digits` digits.
pub fn statistic(value: f64, digits: i32) -> String {
    whole(value).unwrap_or_else(|| significant(value, digits))
}

/// A rate with a metric prefix: 1.25 G.
pub fn metric(number: f64) -> String {
    let power = (number.max(1.0).log10() / 3.0).floor().min(4.0);
    format!("{} {}", significant(number / 1e3_f64.powf(power), 3), ["", "k", "M", "G", "T"][power as usize])
}

/// A value that may not exist.
pub fn optional<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "–".into(), show)
}

/// Users' text without the control characters that a terminal would obey and XML cannot hold.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// A message of the library, with its parameters as flags and its calls as commands.
pub fn with_flags(message: &str) -> String {
    respell(message, |mention| match mention {
        Mention::Parameter(name, None) => format!("--{}", name.replace('_', "-")),
        Mention::Parameter(name, Some(value)) => format!("--{} {value}", name.replace('_', "-")),
        Mention::Call(name) => format!("`flipmix {name}`"),
    })
}

/// Rows under a header. The first `labels` columns are text and go left; the rest go right.
pub fn table(header: &[&str], labels: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_row(header);
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if index < labels { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0_u32, 999, 65_536].map(count), ["0", "999", "65,536"]);
        assert_eq!(
            [0.012_345, -51.098_9, 216_894.6, 3e-9].map(|x| significant(x, 4)),
            ["0.01235", "-51.10", "216895", "3.000e-9"]
        );
        assert_eq!([12.0, 1.254e9].map(metric), ["12.0 ", "1.25 G"]);
    }
}
