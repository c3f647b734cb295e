//! Vertex attributes, and the table that gives them.

use crate::error::{Result, invalid, require};
use crate::table::{self, Row, Table};
use std::collections::HashSet;

/// Headers of a column of names, the likeliest first.
const NAME_HEADERS: [&str; 8] =
    ["vertex.names", "name", "names", "vertex", "node", "id", "label", "vertex_name"];

/// A value for each vertex, as text. It becomes a number or a level when a term asks for one.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// What formulas call it.
    pub name: String,
    /// The values, in the order of the vertices.
    pub values: Vec<String>,
}

impl Attribute {
    fn check_complete(&self, vertices: &[String]) -> Result<()> {
        match self.values.iter().position(|value| table::is_missing(value)) {
            Some(vertex) => Err(invalid!("vertex {:?} has no value for {:?}", vertices[vertex], self.name)),
            None => Ok(()),
        }
    }

    pub(crate) fn numbers(&self, vertices: &[String]) -> Result<Vec<f64>> {
        self.check_complete(vertices)?;
        let number = |(value, vertex): (&String, &String)| {
            let truth = truth(value).map(f64::from);
            table::number(value).or(truth).ok_or_else(|| {
                invalid!(
                    "{:?} must be a plain number such as 1234.5, but vertex {vertex:?} has {value:?}",
                    self.name
                )
            })
        };
        self.values.iter().zip(vertices).map(number).collect()
    }

    /// The distinct values in sorted order, and each vertex's place among them. Numbers sort as
    /// numbers, and text as in R under an English locale.
    pub(crate) fn levels(&self, vertices: &[String]) -> Result<(Vec<String>, Vec<u32>)> {
        self.check_complete(vertices)?;
        let numbers: Option<Vec<_>> = self.values.iter().map(|value| table::number(value)).collect();
        let truths: Option<Vec<_>> = self.values.iter().map(|value| truth(value)).collect();
        let labels: Vec<String> = match (&numbers, truths) {
            (Some(numbers), _) => numbers.iter().map(|number| (number + 0.0).to_string()).collect(),
            (_, Some(truths)) => truths.iter().map(|truth| truth.to_string().to_uppercase()).collect(),
            _ => self.values.clone(),
        };
        if let Some([first, second]) = table::alike_but_for_case(&labels) {
            return Err(invalid!(
                "{:?} has the values {first:?} and {second:?}, which differ only in letter case; spell them alike, or rename one",
                self.name
            ));
        }
        let mut order: Vec<_> = (0..labels.len()).collect();
        order.sort_by(|&a, &b| match &numbers {
            Some(numbers) => numbers[a].total_cmp(&numbers[b]),
            None => labels[a].to_lowercase().cmp(&labels[b].to_lowercase()),
        });
        let mut levels: Vec<String> = Vec::new();
        let mut classes = vec![0; labels.len()];
        for vertex in order {
            if levels.last() != Some(&labels[vertex]) {
                levels.push(labels[vertex].clone());
            }
            classes[vertex] = levels.len() as u32 - 1;
        }
        Ok((levels, classes))
    }

    /// Turns decimal commas into points, unless each of them could as well separate thousands.
    fn normalise_decimals(&mut self, separator: u8) {
        let is_decimal = |value: &String| {
            value.split_once(',').is_some_and(|(whole, part)| part.len() != 3 || whole == "0")
        };
        let is_numeric =
            self.values.iter().all(|value| table::is_missing(value) || table::local_number(value).is_some());
        if is_numeric && (separator == b';' || self.values.iter().any(is_decimal)) {
            self.values.iter_mut().for_each(|value| *value = value.replace(',', "."));
        }
    }
}

fn truth(value: &str) -> Option<bool> {
    value.to_lowercase().parse().ok()
}

/// The vertices that a table lists.
pub(super) struct VertexTable {
    pub names: Vec<String>,
    pub attributes: Vec<Attribute>,
}

impl VertexTable {
    /// `known` holds the names that the graph uses, which tell a bare list from one with a header.
    pub fn parse(text: &str, known: &[String]) -> Result<Self> {
        let table = Table::parse(text)?;
        let (header, body) = split_header(&table, known)?;
        super::Graph::check_size(body.len())?;
        if let Some(row) = body.iter().find(|row| row.cells.len() > header.cells.len()) {
            return Err(invalid!(
                "line {}: {} cells, but the header has {}",
                row.line,
                row.cells.len(),
                header.cells.len()
            ));
        }
        let column = |index: usize| body.iter().map(|row| row.cell(index).to_owned()).collect::<Vec<_>>();
        // After R's row numbers, the names are in the next column if that one can hold names.
        let follows_row_numbers = header.cell(0).is_empty()
            && table::is_numbered(body)
            && first_repeat(&column(1)).is_none()
            && column(1).iter().all(|cell| table::local_number(cell).is_none());
        let names = column(
            header
                .column_named(&NAME_HEADERS)
                .filter(|&index| index < 2 || header.cell(index).to_lowercase().contains("name"))
                .unwrap_or(follows_row_numbers.into()),
        );
        if let Some(index) = names.iter().position(String::is_empty) {
            return Err(invalid!("line {}: the vertex has no name", body[index].line));
        }
        let last = &names[names.len() - 1];
        require!(
            known.contains(last) || !["total", "sum"].contains(&last.to_lowercase().as_str()),
            "line {}: {last:?} looks like a row of totals and no vertex; remove or rename it",
            body[body.len() - 1].line
        );
        if let Some(index) = first_repeat(&names) {
            return Err(invalid!("line {}: vertex {:?} is listed twice", body[index].line, names[index]));
        }
        let columns = header.cells.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let mut attributes: Vec<_> =
            columns.map(|(index, name)| Attribute { name: name.clone(), values: column(index) }).collect();
        if let Some(index) =
            first_repeat(&attributes.iter().map(|attribute| attribute.name.clone()).collect::<Vec<_>>())
        {
            return Err(invalid!("line {}: two columns are named {:?}", header.line, attributes[index].name));
        }
        attributes.iter_mut().for_each(|attribute| attribute.normalise_decimals(table.separator));
        Ok(Self { names, attributes })
    }
}

/// Passes over titles, and returns a header with a cell for each column.
fn split_header<'a>(table: &'a Table, known: &[String]) -> Result<(Row, &'a [Row])> {
    let rows = &table.rows;
    let width = table.width();
    let is_header = |row: &Row| row.cell(0).is_empty() || row.column_named(&NAME_HEADERS).is_some();
    // R's write.table gives the row names no header cell.
    let shortest = if b" \t".contains(&table.separator) { width - 1 } else { width };
    let named = rows.iter().take(10).position(|row| row.cells.len() >= shortest && is_header(row));
    let is_first_row =
        |row: &Row| row.cells.len() >= shortest && (row.cells.len() <= width || table.separator != b' ');
    let at = named.or(rows.iter().position(is_first_row)).unwrap_or(0);
    let mut header = rows[at].clone();
    if named.is_none() && known.contains(&header.cells[0]) {
        require!(width == 1, "line {}: the table needs a header that names its columns", header.line);
        return Ok((Row { line: 0, cells: vec![String::new()] }, &rows[at..]));
    }
    require!(
        named.is_some() || (width > 1 && header.cells.iter().any(|cell| table::number(cell).is_none())),
        "line {}: this may be a vertex or a header; begin the table with a header such as \"name\"",
        header.line
    );
    if header.cells.len() < width {
        header.cells.insert(0, String::new());
    }
    Ok((header, &rows[at + 1..]))
}

/// The place of the first name that came before.
pub(super) fn first_repeat(names: &[String]) -> Option<usize> {
    let mut seen = HashSet::new();
    names.iter().position(|name| !seen.insert(name))
}
