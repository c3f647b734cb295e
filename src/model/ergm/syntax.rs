//! A formula as calls of terms. Their arguments stay text until a term asks for their [values](super::values).

use crate::error::{Error, Result, invalid, require};

/// Far deeper than any real formula. It bounds the recursion that reads a value.
const MAX_DEPTH: usize = 16;

/// A term as written.
pub struct Call {
    pub name: String,
    /// Each with its name, if it has one.
    pub arguments: Vec<(Option<String>, String)>,
    /// Whether it stands inside `offset(…)`.
    pub is_offset: bool,
}

/// Splits `net ~ a + b(…)` into its terms.
pub fn parse(formula: &str) -> Result<Vec<Call>> {
    // Word processors and web pages curl quotes and lengthen minus signs.
    let formula = formula.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('−', "-");
    require!(
        split(&formula, ',')?.len() == 1,
        "the formula has a comma between terms; put + there, and leave out ergm's other arguments: its constraints have options of their own, such as `constraint` and `max_degree`"
    );
    let sides = split(&formula, '~')?;
    require!(sides.len() <= 2, "the formula has more than one ~");
    split(sides[sides.len() - 1], '+')?.into_iter().map(call).collect()
}

fn call(text: &str) -> Result<Call> {
    let (name, rest) = split_word(text);
    if name.is_empty() {
        return Err(expected("a term", text));
    }
    let inner = match rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(inner) if split(inner, ',').is_ok() => inner.trim(),
        _ if rest.is_empty() => "",
        _ => return Err(expected("+ between terms", rest)),
    };
    let pieces = if inner.is_empty() { Vec::new() } else { split(inner, ',')? };
    if name == "offset" {
        require!(pieces.len() == 1, "offset takes one term, and its argument which is not implemented");
        return Ok(Call { is_offset: true, ..call(pieces[0])? });
    }
    let argument = |piece: &str| {
        let (name, rest) = split_word(piece);
        match rest.strip_prefix('=').filter(|value| !name.is_empty() && !value.starts_with('=')) {
            Some(value) => (Some(name.to_owned()), value.trim().to_owned()),
            None => (None, piece.to_owned()),
        }
    };
    Ok(Call { name: name.into(), arguments: pieces.into_iter().map(argument).collect(), is_offset: false })
}

/// The name or number that a text begins with, and what follows it.
pub fn split_word(text: &str) -> (&str, &str) {
    let is_letter = |letter: char| letter.is_alphanumeric() || "._".contains(letter);
    let (word, rest) = text.split_at(text.find(|letter| !is_letter(letter)).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// The pieces between a separator, where that stands outside quotes and brackets.
fn split(text: &str, separator: char) -> Result<Vec<&str>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let at = text.len() - rest.len();
        rest = match split_quoted(rest)? {
            Some((_, after)) => after,
            None => &rest[letter.len_utf8()..],
        };
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' if depth == 0 => return Err(expected("+ between terms", &text[at..])),
            ')' | ']' => depth -= 1,
            _ if letter == separator && depth == 0 => {
                pieces.push(text[std::mem::replace(&mut start, at + 1)..at].trim())
            }
            _ => {}
        }
        require!(depth <= MAX_DEPTH, "the formula's brackets are nested too deeply");
    }
    require!(depth == 0, "the formula ends where it needs a closing bracket");
    pieces.push(text[start..].trim());
    Ok(pieces)
}

/// If a text begins with a quote: what that encloses, and what follows.
pub fn split_quoted(text: &str) -> Result<Option<(String, &str)>> {
    let mut letters = text.chars();
    let Some(quote) = letters.next().filter(|letter| "\"'`".contains(*letter)) else { return Ok(None) };
    let mut inner = String::new();
    loop {
        match letters.next() {
            None => return Err(expected("a closing quote", text)),
            Some(letter) if letter == quote => return Ok(Some((inner, letters.as_str()))),
            Some('\\') => inner.extend(letters.next()),
            Some(letter) => inner.push(letter),
        }
    }
}

pub fn expected(what: &str, rest: &str) -> Error {
    match rest.trim() {
        "" => invalid!("the formula needs {what} where it has nothing"),
        rest => invalid!("the formula needs {what} at {:?}", rest.chars().take(24).collect::<String>()),
    }
}
