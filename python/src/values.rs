//! The value of a keyword, as `python/flipmix/_values.py` has prepared it.

use flipmix::formats::{Data, Entry};
use flipmix::graph::AttributeKind;
use flipmix::request::Value;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;
use std::path::PathBuf;
use std::sync::Arc;

/// The first that fits is taken.
#[derive(FromPyObject)]
pub enum Given {
    Truth(bool),
    Whole(u64),
    Number(f64),
    Text(String),
    Path(PathBuf),
    Data { name: String, content: Content },
    Stored { stored: PyBackedBytes },
    Named(Py<PyDict>),
    List(Vec<Given>),
}

/// The classes of `python/flipmix/_data.py`. Numbers come as the bytes of NumPy's arrays.
#[derive(FromPyObject)]
pub enum Content {
    Array {
        shape: Vec<usize>,
        values: PyBackedBytes,
        names: Vec<String>,
    },
    Sparse {
        shape: [usize; 2],
        entries: PyBackedBytes,
    },
    Graph {
        names: Vec<String>,
        attributes: Vec<(String, String, Vec<String>)>,
        edges: PyBackedBytes,
        edge_values: Vec<(String, Vec<String>)>,
        is_directed: Option<bool>,
    },
    Table {
        csv: String,
    },
}

impl Given {
    pub fn into_value(self, py: Python<'_>) -> PyResult<Value> {
        Ok(match self {
            Self::Truth(truth) => Value::Truth(truth),
            Self::Whole(number) => Value::Whole(number),
            Self::Number(number) => Value::Number(number),
            Self::Text(text) => Value::Text(text),
            Self::Path(path) => Value::Path(path),
            Self::Data { name, content } => Value::Data(name, Arc::new(content.into_data())),
            Self::Stored { stored } => Value::Stored(stored[..].into()),
            Self::Named(named) => {
                let entry = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
                    Ok((name.extract()?, value.extract::<Self>()?.into_value(py)?))
                };
                Value::Named(named.bind(py).iter().map(entry).collect::<PyResult<_>>()?)
            }
            Self::List(entries) => {
                Value::List(entries.into_iter().map(|entry| entry.into_value(py)).collect::<PyResult<_>>()?)
            }
        })
    }
}

impl Content {
    fn into_data(self) -> Data {
        let attribute = |(name, kind, values): (String, String, Vec<String>)| match &kind[..] {
            "number" => (name, AttributeKind::Number, values),
            "logical" => (name, AttributeKind::Logical, values),
            _ => (name, AttributeKind::Text, values),
        };
        match self {
            Self::Array { shape, values, names } => Data::Array { shape, values: doubles(&values), names },
            Self::Sparse { shape, entries } => Data::Sparse { shape, entries: triples(&entries) },
            Self::Graph { names, attributes, edges, edge_values, is_directed } => Data::Graph {
                names,
                attributes: attributes.into_iter().map(attribute).collect(),
                edges: doubles(&edges).as_chunks().0.iter().map(|ends| ends.map(|end| end as u32)).collect(),
                edge_values,
                is_directed,
            },
            Self::Table { csv } => Data::Table(csv),
        }
    }
}

fn doubles(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect()
}

/// From rows of two places and a value.
fn triples(bytes: &[u8]) -> Vec<Entry> {
    doubles(bytes)
        .as_chunks()
        .0
        .iter()
        .map(|&[row, column, value]| (row as u32, column as u32, value))
        .collect()
}
