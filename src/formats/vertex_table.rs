//! A table with a row for each vertex.

use super::cells::{BLANKS, Cell, MAX_TITLES, Row, Rows, are_numbered, is_grouped, usual_width};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind, MAX_SPARSE_VERTICES, SparseGraph};
use crate::text::{first_repeat, normalised, parse_local_number};

/// Headers of a column of names, the likeliest first.
const NAME_HEADERS: [&str; 8] =
    ["vertex.names", "name", "names", "vertex", "node", "id", "label", "vertex_name"];
const MAX_CELLS: usize = 1 << 21;

pub struct VertexTable {
    /// What messages call it.
    pub title: &'static str,
    pub names: Vec<String>,
    /// The columns that the header calls ids, the likeliest first.
    pub ids: Vec<Attribute>,
    /// The labels that R or pandas gave the rows, unless they only count them.
    pub row_labels: Option<Attribute>,
    pub attributes: Vec<Attribute>,
}

impl VertexTable {
    /// The bare vertices of a model.
    pub fn of_model(names: &[String]) -> Self {
        Self {
            title: "the model",
            names: names.to_vec(),
            ids: Vec::new(),
            row_labels: None,
            attributes: Vec::new(),
        }
    }

    /// `known` holds the names that the graph uses, which tell a bare list from one with a header.
    pub fn parse(text: &str, known: &[String]) -> Result<Self> {
        let rows = Rows::new(text)?;
        let separator = rows.separator;
        let (header, body_starts) = header(&rows, known)?;
        let body = body(rows.skip_rows(body_starts), &header, known)?;
        let column = |index: usize| -> Vec<_> {
            body.iter().map(|row| normalised(row.text(index)).into_owned()).collect()
        };
        let is_key = |index: usize| {
            let values = column(index);
            first_repeat(&values).is_none() && !values.iter().any(String::is_empty)
        };
        let key = |index| Attribute::text(header.text(index), column(index));

        let has_row_labels = header.text(0).is_empty() && body.iter().all(|row| row.cell(0).is_number());
        let is_our_own = header.text(0).trim_start_matches('.') == "id"
            && header.text(1).trim_start_matches('.') == "name";
        let mut ids: Vec<_> =
            (0..header.len()).filter(|&index| is_id(header.text(index)) && is_key(index)).collect();
        if is_our_own && is_key(0) {
            ids = vec![0];
        }
        let holds_names = |&index: &usize| index < 2 || header.text(index).to_lowercase().contains("name");
        let follow_labels = has_row_labels && is_key(1) && body.iter().all(|row| !row.cell(1).is_number());
        let named = if is_our_own { Some(1) } else { header.column_named(&NAME_HEADERS).filter(holds_names) };
        let names = named.unwrap_or(follow_labels.into());
        // Two people may share a name, and then their ids stand for them.
        let name_column = if is_key(names) { names } else { ids.first().copied().unwrap_or(names) };
        let names = column(name_column);
        check_names(&names, &body, known)?;

        let named_columns = (0..header.len()).filter(|&index| !header.text(index).is_empty());
        // Names are never read as numbers with marks.
        let attribute = |index| {
            if index == name_column {
                Ok(Attribute::inferred(header.text(index), names.clone()))
            } else {
                attribute(header.cell(index), &body, index, separator)
            }
        };
        let attributes = named_columns.map(attribute).collect::<Result<Vec<_>>>()?;
        let headers: Vec<_> = attributes.iter().map(|attribute| attribute.name.clone()).collect();
        if let Some(index) = first_repeat(&headers) {
            return Err(invalid!("line {}: two columns are named {:?}", header.line, headers[index]));
        }
        let row_labels = (has_row_labels && !are_numbered(&body) && is_key(0)).then(|| key(0));
        Ok(Self {
            title: "the vertex table",
            names,
            ids: ids.into_iter().map(key).collect(),
            row_labels,
            attributes,
        })
    }
}

/// Whether a header calls its column an id, as `node_id`, `PupilID` and `No.` do.
pub fn is_id(header: &str) -> bool {
    let words = header.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(str::to_lowercase).collect();
    ["id", "ids", "nodeid", "vertexid", "node", "vertex", "index", "no", "nr", "number"]
        .contains(&words.concat().as_str())
        || words.iter().any(|word| word == "id")
        || header
            .strip_suffix("Id")
            .or(header.strip_suffix("ID"))
            .is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || header == "#"
}

/// Passes over titles. Returns a header with a cell for each column, and the count of rows up to the body.
fn header<'a>(rows: &Rows<'a>, known: &[String]) -> Result<(Row<'a>, usize)> {
    let sample = rows.sample()?;
    let width = usual_width(&sample);
    let is_known = |row: &Row| known.iter().any(|name| *name == normalised(row.text(0)));
    // R's write.table gives the row names no header cell.
    let shortest = if b" \t".contains(&rows.separator) { width - 1 } else { width };
    let is_wide_enough = |row: &Row| row.len() >= shortest;
    let is_named = |row: &Row| {
        is_wide_enough(row) && (row.text(0).is_empty() || row.column_named(&NAME_HEADERS).is_some())
    };
    let may_be_first = |row: &Row| is_wide_enough(row) && (row.len() <= width || rows.separator != BLANKS);
    let titles = sample.iter().take(MAX_TITLES).enumerate();
    // Only blanks split a title into as many cells as the table has.
    let ends_titles =
        |row: &Row| is_known(row) || width > 1 && row.len() >= width && rows.separator != BLANKS;
    let last_candidate = sample.iter().position(ends_titles).unwrap_or(MAX_TITLES);
    let named = titles.take(last_candidate + 1).find(|(_, row)| is_named(row)).map(|(at, _)| at);
    let at = named.or(sample.iter().position(may_be_first)).unwrap_or(0);
    let mut header = sample[at].clone();
    if named.is_none() && is_known(&header) {
        require!(width == 1, "line {}: the table needs a header that names its columns", header.line);
        return Ok((Row { cells: vec![Cell::EMPTY], ..header }, at));
    }
    require!(
        named.is_some()
            || width > 1 && header.cells.iter().all(|cell| !cell.is_number())
            || is_id(header.text(0)),
        "line {}: this may be a vertex or a header; begin the table with a header such as \"name\"",
        header.line
    );
    if header.len() < width {
        header.cells.insert(0, Cell::EMPTY);
    }
    Ok((header, at + 1))
}

fn body<'a>(rows: Rows<'a>, header: &Row, known: &[String]) -> Result<Vec<Row<'a>>> {
    let is_split_at_blanks = rows.separator == BLANKS;
    let mut body = Vec::new();
    for row in rows {
        let row = row?;
        let line = row.line;
        require!(
            body.len() < MAX_SPARSE_VERTICES,
            "line {line}: too many vertices; the limit is {MAX_SPARSE_VERTICES}"
        );
        require!(body.len() * header.len() < MAX_CELLS, "line {line}: the table may have up to 2^21 cells");
        // Between blanks, nothing shows which cell of a short row is the empty one.
        require!(
            row.len() == header.len() || row.len() < header.len() && !is_split_at_blanks,
            "line {line}: {} cells, but the header has {}",
            row.len(),
            header.len()
        );
        require!(!row.texts().eq(header.texts()), "line {line}: this repeats the header");
        require!(
            !row.is_marked() || known.iter().any(|name| name == row.text(0)),
            "line {line}: {:?} may be a vertex or a comment; put it in quotes, or put a blank after its first sign",
            row.text(0)
        );
        body.push(row);
    }
    SparseGraph::check_size(body.len()).map(|()| body)
}

fn check_names(names: &[String], body: &[Row], known: &[String]) -> Result<()> {
    for (name, row) in names.iter().zip(body) {
        require!(!name.is_empty(), "line {}: the vertex has no name", row.line);
    }
    if let Some(index) = first_repeat(names) {
        return Err(invalid!("line {}: vertex {:?} is listed twice", body[index].line, names[index]));
    }
    let last = &body[body.len() - 1];
    let label = last.text(0);
    require!(
        known.iter().any(|name| name == label) || !["total", "sum"].contains(&label.to_lowercase().as_str()),
        "line {}: {label:?} looks like a row of totals and no vertex; remove or rename it",
        last.line
    );
    Ok(())
}

/// A column is text if it has quotes, except for those that a decimal comma needs.
fn attribute(header: &Cell, body: &[Row], column: usize, separator: u8) -> Result<Attribute> {
    let name = &*header.text;
    let cells = || body.iter().map(|row| (row.line, row.cell(column))).filter(|(_, cell)| !cell.is_missing());
    let text = |row: &Row| {
        if row.cell(column).is_missing() { String::new() } else { normalised(row.text(column)).into_owned() }
    };
    let values: Vec<_> = body.iter().map(text).collect();
    if separator == b',' && header.is_quoted && cells().all(|(_, cell)| cell.is_quoted) {
        return Ok(Attribute::text(name, values));
    }
    let is_numeric =
        cells().all(|(_, cell)| cell.is_number() || is_grouped(&cell.text.replace(',', ""), '.'));
    let has_comma = |(_, cell): (usize, &Cell)| {
        cell.text.contains(',') && (separator == b';' || !is_grouped(&cell.text, ','))
    };
    let has_decimal_commas = is_numeric && cells().any(has_comma);
    let may_group_by_points = has_decimal_commas
        || is_numeric
            && separator == b';'
            && cells().all(|(_, cell)| !cell.text.contains('.') || is_grouped(&cell.text, '.'));
    if let Some((line, cell)) = cells().find(|(_, cell)| may_group_by_points && is_grouped(&cell.text, '.')) {
        return Err(invalid!(
            "line {line}: the point in {:?} may be a decimal mark or separate thousands; give {name:?} one decimal mark, and no other",
            cell.text
        ));
    }
    if has_decimal_commas && cells().all(|(_, cell)| parse_local_number(&cell.text).is_some()) {
        let numbers = Attribute::inferred(name, values.iter().map(|value| value.replace(',', ".")).collect());
        if numbers.kind == AttributeKind::Number {
            return Ok(numbers);
        }
    }
    let is_quoted = cells().any(|(_, cell)| cell.is_quoted);
    Ok(if is_quoted { Attribute::text(name, values) } else { Attribute::inferred(name, values) })
}
