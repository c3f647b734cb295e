//! XML as a stream of small elements, so that a large file needs little more memory than its text.

use crate::error::{Error, Result, invalid, require};
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::fmt::Display;

const MAX_DEPTH: usize = 64;
/// The most elements and attributes within one element that is read whole.
const MAX_PARTS: usize = 1 << 16;

#[derive(Default)]
pub struct Element {
    /// Without its prefix.
    pub name: String,
    pub line: usize,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    fn new(start: &BytesStart, line: usize) -> Result<Self> {
        let mut element = Self { name: start.local_name().as_ref().to_owned(), line, ..Self::default() };
        for attribute in start.attributes().with_checks(false).take(MAX_PARTS) {
            let attribute = attribute.map_err(|error| malformed(line, error))?;
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(|error| malformed(line, error))?;
            element.attributes.push((attribute.key.0.to_owned(), value.into_owned()));
        }
        Ok(element)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    pub fn children(&self, name: &'static str) -> impl Iterator<Item = &Self> + Clone {
        self.children.iter().filter(move |child| child.name == name)
    }
}

fn malformed(line: usize, error: impl Display) -> Error {
    invalid!("line {line}: this is not valid XML: {error}")
}

/// The name of the outermost element.
pub fn root(text: &str) -> Result<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().map_err(|error| malformed(1, error))? {
            Event::Start(start) | Event::Empty(start) => return Ok(start.local_name().as_ref().to_owned()),
            Event::Eof => return Err(malformed(1, "it has no elements")),
            _ => {}
        }
    }
}

/// Visits the elements in order. Those named in `whole` come with their content, and others without.
/// A DOCTYPE is passed over, and its entities are never expanded.
pub fn walk(text: &str, whole: &[&str], mut visit: impl FnMut(&Element) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element> = Vec::new();
    let mut depth = 0;
    let mut parts = 0;
    let mut line = 1;
    let mut counted_to = 0;
    loop {
        let position = reader.buffer_position() as usize;
        line += text.as_bytes()[counted_to..position].iter().filter(|&&byte| byte == b'\n').count();
        counted_to = position;
        match (reader.read_event().map_err(|error| malformed(line, error))?, open.last_mut()) {
            (Event::Start(start), parent) => {
                let element = Element::new(&start, line)?;
                depth += 1;
                parts = if parent.is_some() { parts } else { 0 } + 1 + element.attributes.len();
                require!(
                    depth <= MAX_DEPTH && parts <= MAX_PARTS,
                    "line {line}: an element is too deep or too large"
                );
                if parent.is_some() || whole.contains(&element.name.as_str()) {
                    open.push(element);
                } else {
                    visit(&element)?;
                }
            }
            (Event::End(_), _) => {
                depth -= 1;
                match (open.pop(), open.last_mut()) {
                    (Some(element), Some(parent)) => parent.children.push(element),
                    (Some(element), None) => visit(&element)?,
                    (None, _) => {}
                }
            }
            (Event::Text(content), Some(element)) => element.text += &content.xml10_content(),
            (Event::CData(content), Some(element)) => element.text += &content.xml10_content(),
            (Event::GeneralRef(reference), element) => {
                let letter = reference.resolve_char_ref().map_err(|error| malformed(line, error))?;
                let text = letter
                    .map(String::from)
                    .or_else(|| resolve_predefined_entity(&reference).map(String::from));
                let text = text.ok_or_else(|| {
                    invalid!("line {line}: the entity {:?} is not expanded; write out its text", &*reference)
                })?;
                element.into_iter().for_each(|element| element.text += &text);
            }
            (Event::Eof, _) if depth > 0 => return Err(malformed(line, "it ends before its elements do")),
            (Event::Eof, _) => return Ok(()),
            _ => {}
        }
    }
}
