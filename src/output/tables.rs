//! Tidy CSV: one observation a row, and the columns that the JSON has. Rows are made as they are written.

use super::json::fields;
use super::text::whole;
use crate::formats::as_text;
use crate::progress::Meter;
use serde::Serialize;
use serde_json::Value;
use std::io::{self, Write};

/// Writes a table. It counts its rows on the meter, and stops if that says so.
pub type Csv<'a> = Box<dyn FnOnce(&mut dyn Write, &Meter) -> io::Result<()> + Send + 'a>;

/// The fields of two objects.
#[derive(Serialize)]
pub struct Joined<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

/// One row for each object, with an empty cell for each null.
pub fn from_objects<'a, T: Serialize + 'a>(
    objects: impl IntoIterator<Item = T, IntoIter: Send + 'a>,
) -> Csv<'a> {
    let as_map = |object| if let Value::Object(map) = fields(&object) { map } else { Default::default() };
    let mut objects = objects.into_iter().map(as_map).peekable();
    let header: Vec<_> = objects.peek().into_iter().flat_map(|object| object.keys().cloned()).collect();
    let cell = |value: Value| match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(&text),
        other => other.to_string(),
    };
    from_rows(header, objects.map(move |object| object.into_values().map(cell)))
}

pub fn from_rows<'a>(
    header: impl IntoIterator<Item = impl AsRef<[u8]>> + Send + 'a,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>> + Send + 'a,
) -> Csv<'a> {
    Box::new(move |file, meter| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(header)?;
        for_each_row(rows, meter, |row| Ok(writer.write_record(row)?))?;
        writer.flush()
    })
}

pub fn for_each_row<T>(
    rows: impl IntoIterator<Item = T>,
    meter: &Meter,
    mut write: impl FnMut(T) -> io::Result<()>,
) -> io::Result<()> {
    let mut rows = rows.into_iter();
    meter.expect(rows.size_hint().0 as u64);
    rows.try_for_each(|row| {
        meter.advance(1).map_err(|_| io::ErrorKind::Interrupted)?;
        write(row)
    })
}

/// The shortest spelling that reads back as the same double, without a point if it is whole.
pub fn number(value: f64) -> String {
    whole(value).unwrap_or_else(|| format!("{value:?}"))
}
