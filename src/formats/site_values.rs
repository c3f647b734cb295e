//! A value for each site of a model: a state, or the weights of linear statistics.

use super::cells::count_up;
use super::matching::{are_shuffled_numbers, look_up, taken_in_order};
use super::number_table::NumberTable;
use super::source::Content;
use super::{Data, Reading, Source};
use crate::error::{Result, invalid, require};
use crate::text::{brief, counted, first_repeat};

/// The sites that the values are for, in the order that a table without names has.
pub struct Sites<'a> {
    pub names: &'a [String],
    /// Those of their lattice, if they lie on one.
    pub sides: &'a [u32],
}

/// Whether each site is 1, from a row, a column or a grid of 0 and 1 or of −1 and 1. The notes say what was assumed.
pub fn read_state(source: &Source, reading: &Reading, sites: &Sites) -> Result<(Vec<bool>, Vec<String>)> {
    source.read(reading, |content| {
        let has_header = content.has_header(reading);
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
        let header = if rows == 1 { &table.header[..] } else { &[] };
        let (columns, notes) = sites.columns(header)?;
        Ok((columns.into_iter().map(|column| table.values[column] == 1.0).collect(), notes))
    })
}

/// Each statistic's name and its weights.
type Named = Vec<(String, Vec<f64>)>;

/// A row for each statistic, which may begin with its name; or one column.
pub fn read_weights(source: &Source, reading: &Reading, sites: &Sites) -> Result<(Named, Vec<String>)> {
    source.read(reading, |content| {
        let has_header = content.has_header(reading);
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
        let (columns, notes) = sites.columns(&table.header)?;
        let statistic = |(row, weights): (usize, &[f64])| {
            let name = if has_names { table.labels[row].clone() } else { format!("weights{}", row + 1) };
            (name, columns.iter().map(|&column| weights[column]).collect())
        };
        Ok((table.values.chunks(table.width).enumerate().map(statistic).collect(), notes))
    })
}

impl Sites<'_> {
    /// The column of each site: by name, or in order if the header only numbers them. The notes say what was assumed.
    pub(super) fn columns(&self, header: &[String]) -> Result<(Vec<usize>, Vec<String>)> {
        if let Some(places) = look_up(header, self.names).filter(|places| !places.is_empty()) {
            if let Some(place) = first_repeat(&places) {
                return Err(invalid!("the site {:?} is listed twice", header[place]));
            }
            let mut columns = vec![0; places.len()];
            places.into_iter().enumerate().for_each(|(column, place)| columns[place] = column);
            return Ok((columns, Vec::new()));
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
        let note = (!are_numbered || !header.is_empty()).then(|| taken_in_order("sites", self.names));
        Ok(((0..self.names.len()).collect(), note.into_iter().collect()))
    }
}
