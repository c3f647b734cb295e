//! Whether the points and commas in a table's numbers are decimal marks, or separate thousands.

use super::cells::is_grouped;
use crate::error::{Result, invalid};

/// What a table shows of its points, and of its commas.
#[derive(Default)]
pub struct Marks {
    /// Whether one is surely a decimal mark.
    is_decimal: [bool; 2],
    /// The first number in which it could separate thousands, and its line.
    in_doubt: [Option<(String, usize)>; 2],
}

impl Marks {
    pub fn note(&mut self, text: &str, line: usize) {
        for (place, mark) in ['.', ','].into_iter().enumerate().filter(|&(_, mark)| text.contains(mark)) {
            if is_grouped(text, mark) {
                self.in_doubt[place].get_or_insert_with(|| (text.into(), line));
            } else {
                self.is_decimal[place] = true;
            }
        }
    }

    pub fn check(self, has_semicolons: bool) -> Result<()> {
        let [points, commas] = self.is_decimal;
        let are_settled = [!commas && (points || !has_semicolons), commas && !points];
        match self
            .in_doubt
            .into_iter()
            .zip(are_settled)
            .find_map(|(doubt, is_settled)| if is_settled { None } else { doubt })
        {
            Some((text, line)) => Err(invalid!(
                "line {line}: the mark in {text:?} may be a decimal mark or separate thousands; write numbers as 1500 or 1.5"
            )),
            None => Ok(()),
        }
    }
}
