//! A value for each site of a model: a state, or the weights of linear statistics.

use super::cells::count_up;
use super::matching::{are_shuffled_numbers, look_up, taken_in_order};
use super::number_table::NumberTable;
use super::source::Content;
use super::{Data, Source};
use crate::error::{Result, invalid, require};
use crate::text::{brief, counted, first_repeat};

/// The sites that the values are for, in the order that a table without names has.
pub struct Sites<'a> {
    pub names: &'a [String],
    /// Those of their lattice, if they lie on one.
    pub sides: &'a [u32],
}

/// Whether each site is 1, from a row, a column or a grid of 0 and 1 or of −1 and 1. The notes say what was assumed.
pub fn read_state(
    source: &Source,
    encoding: Option<&str>,
    has_header: Option<bool>,
    sites: &Sites,
) -> Result<(Vec<bool>, Vec<String>)> {
    source.read(encoding, |content| {
        // Three numbers that count up are no state.
        let table = NumberTable::read(content, Some(true))?.laid_flat(sites.names.len(), has_header)?;
        let (rows, width) = (table.rows(), table.width);
        let shape = if rows > 1 { format!("{rows} rows of {width} values") } else { counted(width, "value") };
        require!(
            table.values.len() == sites.names.len(),
            "the start has {shape}, and the model has {}",
            counted(sites.names.len(), "site")
        );
        if let [_, .., length] = *sites.sides {
            require!(
                rows == 1 || width == length as usize,
                "the start has {shape}, and a row of the lattice has {length} sites"
            );
        }
        if let Content::Data(Data::Array { shape, .. }) = content {
            let fits =
                shape.len() < 3 || shape.iter().copied().eq(sites.sides.iter().map(|&side| side as usize));
            require!(fits, "the start has the shape {shape:?}, which is not that of the model's sites");
        }
        require!(
            rows == 1 || !are_shuffled_numbers(&table.header) && !are_shuffled_numbers(&table.labels),
            "the rows or the columns of the grid are numbered out of order; sort them"
        );
        if let Some(&other) = table.values.iter().find(|value| ![-1.0, 0.0, 1.0].contains(value)) {
            return Err(invalid!("a start holds 0 and 1, or −1 and 1, and not {}", brief(other)));
        }
        require!(
            !table.values.contains(&0.0) || !table.values.contains(&-1.0),
            "a start holds 0 and 1, or −1 and 1, and this one has both 0 and −1"
        );
        let mut notes = Vec::new();
        let header = if rows == 1 { &table.header[..] } else { &[] };
        let values = sites.in_order(&table.values, header, &mut notes)?;
        Ok((values.into_iter().map(|value| value == 1.0).collect(), notes))
    })
}

/// Each statistic's name and its weights.
type Named = Vec<(String, Vec<f64>)>;

/// A row for each statistic, which may begin with its name; or one column.
pub fn read_weights(
    source: &Source,
    encoding: Option<&str>,
    has_header: Option<bool>,
    sites: &Sites,
) -> Result<(Named, Vec<String>)> {
    source.read(encoding, |content| {
        let table = NumberTable::read(content, has_header)?;
        let table =
            if sites.names.len() > 1 { table.laid_flat(sites.names.len(), has_header)? } else { table };
        require!(
            table.width == sites.names.len(),
            "a row has {}, and the model has {}; give one statistic a row, with a weight for each site",
            counted(table.width, "weight"),
            counted(sites.names.len(), "site")
        );
        let has_names = !count_up(table.labels.iter().map(String::as_str));
        let mut notes = Vec::new();
        let statistic = |(row, weights): (usize, &[f64])| {
            let name = if has_names { table.labels[row].clone() } else { format!("weights{}", row + 1) };
            notes.clear();
            Ok((name, sites.in_order(weights, &table.header, &mut notes)?))
        };
        Ok((table.values.chunks(table.width).enumerate().map(statistic).collect::<Result<_>>()?, notes))
    })
}

impl Sites<'_> {
    /// Values by the names in their header; or else as they stand, if it only numbers them.
    fn in_order(&self, values: &[f64], header: &[String], notes: &mut Vec<String>) -> Result<Vec<f64>> {
        if let Some(places) = look_up(header, self.names).filter(|places| !places.is_empty()) {
            if let Some(place) = first_repeat(&places) {
                return Err(invalid!("the site {:?} is listed twice", header[place]));
            }
            let mut ordered = vec![0.0; values.len()];
            places.into_iter().zip(values).for_each(|(place, &value)| ordered[place] = value);
            return Ok(ordered);
        }
        let are_numbered = count_up(self.names.iter().map(String::as_str));
        let numbers = header
            .iter()
            .map(|name| name.trim_start_matches(|letter: char| letter.is_alphabetic() || letter == '_'));
        if !count_up(numbers) {
            let stray = header.iter().find(|name| look_up(std::slice::from_ref(name), self.names).is_none());
            return Err(invalid!(
                "{:?} is no site of the model; give the sites' own names, or none",
                stray.unwrap_or(&header[0])
            ));
        }
        if !are_numbered || !header.is_empty() {
            notes.push(taken_in_order("sites", self.names));
        }
        Ok(values.to_vec())
    }
}
