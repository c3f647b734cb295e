//! Tidy CSV: one observation a row, and the columns that the JSON has.

use super::json::fields;
use super::text::whole;
use crate::formats::as_text;
use serde::Serialize;
use serde_json::Value;

/// The fields of two objects.
#[derive(Serialize)]
pub struct Joined<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

/// One row for each object, with an empty cell for each null.
pub fn from_objects<T: Serialize>(objects: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut objects =
        objects.into_iter().filter_map(|object| fields(&object).as_object().cloned()).peekable();
    let header: Vec<_> = objects.peek().into_iter().flat_map(|object| object.keys().cloned()).collect();
    let cell = |value: Value| match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(&text),
        other => other.to_string(),
    };
    from_rows(header, objects.map(|object| object.into_values().map(cell)))
}

pub fn from_rows(
    header: impl IntoIterator<Item = impl AsRef<[u8]>>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer
        .write_record(header)
        .and_then(|()| rows.into_iter().try_for_each(|row| writer.write_record(row)));
    written.expect("rows are as long as their header");
    writer.into_inner().expect("memory takes any bytes")
}

/// The shortest spelling that reads back as the same double, without a point if it is whole.
pub fn number(value: f64) -> String {
    whole(value).unwrap_or_else(|| format!("{value:?}"))
}
