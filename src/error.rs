//! The one error type of the library.

use std::io;
use std::path::{Path, PathBuf};

/// What can go wrong. Each message is one line that names the cause.
///
/// Parameters and calls stand between backticks, as in `` `max_steps` ``, `` `kernel = lazy` `` and
/// `` `burnin()` ``. A front end can [`respell`] them in its own way.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request or an input file is wrong, or lies past a limit.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A stored result is damaged, too new, or in use.
    #[error("{}: {reason}", path.display())]
    Stored {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A device failed, or gave an answer that cannot be trusted.
    #[error("{0}")]
    Device(String),
    /// The request is valid but has no answer, such as samples of a chain that does not mix.
    #[error("{0}")]
    NoAnswer(String),
    /// The caller asked the work to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For `map_err`: attaches the path to an I/O error.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    /// Puts the name of an input file before a complaint about its content.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Invalid(reason) => Self::Invalid(format!("{}: {reason}", path.display())),
            other => other,
        }
    }
}

/// Stored data that lack a field, or have one of another type.
pub(crate) fn malformed(error: serde_json::Error) -> Error {
    Error::Invalid(error.to_string())
}

/// Something in a message that each front end spells in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention<'a> {
    /// A parameter, and perhaps a value to give it.
    Parameter(&'a str, Option<&'a str>),
    /// A call, such as `burnin`.
    Call(&'a str),
}

/// Rewrites the parameters and calls that a message mentions. Users' text stands between double
/// quotes, and is left as it is.
pub fn respell(message: &str, spell: impl Fn(Mention) -> String) -> String {
    let mut respelled = String::new();
    let mut rest = message;
    while let Some(start) = rest.find(['"', '`']) {
        respelled += &rest[..start];
        let (span, after) = split_delimited(&rest[start..]);
        match mention(span) {
            Some(mention) => respelled += &spell(mention),
            None => respelled += span,
        }
        rest = after;
    }
    respelled + rest
}

/// Splits text that begins with a delimiter just after the matching one, passing over escapes.
fn split_delimited(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let mut index = 1;
    while index < bytes.len() && bytes[index] != bytes[0] {
        index += if bytes[index] == b'\\' { 2 } else { 1 };
    }
    text.split_at(if index < bytes.len() { index + 1 } else { 1 })
}

fn mention(span: &str) -> Option<Mention<'_>> {
    let inner = span.strip_prefix('`')?.strip_suffix('`')?;
    Some(match (inner.strip_suffix("()"), inner.split_once(" = ")) {
        (Some(call), _) => Mention::Call(call),
        (None, Some((name, value))) => Mention::Parameter(name, Some(value)),
        (None, None) => Mention::Parameter(inner, None),
    })
}

/// Formats an [`Error::Invalid`].
macro_rules! invalid {
    ($($message:tt)+) => { $crate::error::Error::Invalid(format!($($message)+)) };
}

/// Returns an [`Error::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::invalid!($($message)+));
        }
    };
}

pub(crate) use invalid;
pub(crate) use require;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_respelled_but_users_text_is_not() {
        let name = "a\"`b`";
        let message = format!("{name:?} needs `max_steps`, `kernel = lazy` or `burnin()`; a lone ` stays");
        let respelled = respell(&message, |mention| match mention {
            Mention::Parameter(name, value) => format!("<{name}|{}>", value.unwrap_or("")),
            Mention::Call(name) => format!("[{name}]"),
        });
        assert_eq!(
            respelled,
            format!("{name:?} needs <max_steps|>, <kernel|lazy> or [burnin]; a lone ` stays")
        );
    }
}
