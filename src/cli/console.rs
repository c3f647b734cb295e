//! Answers go to standard output; notes and progress go to standard error.

use crate::output::text;
use crate::{Error, Result};
use std::fmt::Display;
use std::io::{self, Write};

/// Prints an answer. A reader that has gone away is no error.
pub fn print(answer: impl Display) -> Result<()> {
    match io::stdout().write_all(format!("{answer}\n").as_bytes()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Io { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}

/// Prints one line for the user, if anyone is listening.
pub fn note(message: impl Display) {
    drop(writeln!(io::stderr(), "{}", text::printable(&text::with_flags(&message.to_string()))));
}
