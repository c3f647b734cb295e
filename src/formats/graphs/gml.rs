//! GML: keys with numbers, strings, or lists of further keys between brackets.

use super::Purpose;
use super::declared::{Declared, name_by_label};
use super::listing::Listing;
use crate::error::{Result, invalid, require};
use crate::graph::AttributeKind;
use std::borrow::Cow;

const MAX_FIELDS: usize = 1024;
const ENDS: [&str; 2] = ["source", "target"];

enum Value<'a> {
    Plain(Cow<'a, str>, AttributeKind),
    /// The keys that follow, up to the matching bracket.
    List,
}

struct Field<'a> {
    key: &'a str,
    text: Cow<'a, str>,
    kind: AttributeKind,
}

struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Tokens<'a> {
    /// A bracket, a word, or a string with its quotes.
    fn next(&mut self) -> Result<Option<&'a str>> {
        loop {
            let length = match self.rest.bytes().next() {
                None => return Ok(None),
                Some(b'[' | b']') => 1,
                Some(b'"') => {
                    2 + self.rest[1..]
                        .find('"')
                        .ok_or_else(|| invalid!("line {}: a quote is never closed", self.line))?
                }
                Some(b'#') => self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()),
                Some(first) => {
                    let is_blank = first.is_ascii_whitespace();
                    let ends = |byte: u8| byte.is_ascii_whitespace() != is_blank || b"[]\"".contains(&byte);
                    self.rest.bytes().position(ends).unwrap_or(self.rest.len())
                }
            };
            let (token, rest) = self.rest.split_at(length);
            self.rest = rest;
            self.line += token.bytes().filter(|&byte| byte == b'\n').count();
            if !token.starts_with(|first: char| first == '#' || first.is_ascii_whitespace()) {
                return Ok(Some(token));
            }
        }
    }

    /// The next key of a list with its value, or none at the end of the list or, at the top, of the file.
    fn entry(&mut self, is_top: bool) -> Result<Option<(&'a str, Value<'a>)>> {
        let key = match self.next()? {
            None if is_top => return Ok(None),
            Some("]") if !is_top => return Ok(None),
            None => return Err(invalid!("the file ends before its brackets are closed")),
            Some(key) => key,
        };
        let line = self.line;
        require!(
            key.starts_with(|first: char| first.is_alphabetic() || first == '_'),
            "line {line}: expected a key of GML, not {key:?}"
        );
        let value = match self.next()? {
            None | Some("]") => return Err(invalid!("line {line}: the key {key:?} has no value")),
            Some("[") => Value::List,
            Some(token) => match token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                // Many files hold a bare ampersand, which stands for itself.
                Some(text) => Value::Plain(
                    quick_xml::escape::unescape(text).unwrap_or(text.into()),
                    AttributeKind::Text,
                ),
                None => Value::Plain(token.into(), AttributeKind::Number),
            },
        };
        Ok(Some((key, value)))
    }

    fn skip_list(&mut self) -> Result<()> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.entry(false)? {
                Some((_, Value::List)) => depth += 1,
                Some(_) => {}
                None => depth -= 1,
            }
        }
        Ok(())
    }

    /// The plain values of a list.
    fn fields(&mut self) -> Result<Vec<Field<'a>>> {
        let mut fields = Vec::new();
        while let Some((key, value)) = self.entry(false)? {
            require!(
                fields.len() < MAX_FIELDS,
                "line {}: a list may have up to {MAX_FIELDS} keys",
                self.line
            );
            match value {
                Value::Plain(text, kind) => fields.push(Field { key, text, kind }),
                Value::List => self.skip_list()?,
            }
        }
        Ok(fields)
    }
}

pub fn parse(text: &str, purpose: Purpose, weight: Option<&str>) -> Result<Listing> {
    let mut tokens = Tokens { rest: text, line: 1 };
    let mut listing = None;
    while let Some(entry) = tokens.entry(true)? {
        match entry {
            ("graph", Value::List) => {
                require!(listing.is_none(), "line {}: expected one graph, but this is a second", tokens.line);
                listing = Some(graph(&mut tokens, purpose, weight)?);
            }
            (_, Value::List) => tokens.skip_list()?,
            _ => {}
        }
    }
    listing.ok_or_else(|| invalid!("the file has no graph"))
}

fn graph(tokens: &mut Tokens, purpose: Purpose, weight: Option<&str>) -> Result<Listing> {
    let mut declared = Declared::new(purpose, weight);
    while let Some((key, value)) = tokens.entry(false)? {
        let line = tokens.line;
        let fields = match value {
            Value::List => tokens.fields()?,
            Value::Plain(text, _) if key == "directed" && text != "0" => {
                declared.listing.set_directed(line);
                continue;
            }
            Value::Plain(..) => continue,
        };
        let field = |key: &str| fields.iter().find(|field| field.key == key).map(|field| &*field.text);
        if key == "node" {
            declared.add_vertex(field("id"), line)?;
            for field in fields.iter().filter(|field| field.key != "id") {
                let attribute = declared.attribute(field.key, field.kind)?;
                declared.set(attribute, &field.text)?;
            }
        } else if key == "edge" {
            let values = fields.iter().filter(|field| !ENDS.contains(&field.key));
            declared.add_edge(ENDS.map(field), values.map(|field| (field.key, &*field.text)), line)?;
        }
    }
    declared.finish().map(name_by_label)
}
