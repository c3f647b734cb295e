//! The one error type of the library.

use std::io;
use std::path::{Path, PathBuf};

/// What can go wrong. Each message is one line that names the cause.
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
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Invalid(reason) => Self::Invalid(format!("{}: {reason}", path.display())),
            other => other,
        }
    }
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

pub(crate) use {invalid, require};
