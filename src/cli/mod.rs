//! The commands: the only layer that prints or knows clap.

mod commands;
mod curves;
mod embedded;
mod flags;
mod frontend;
mod graphs;
mod machine;
mod models;
mod progress;
mod reply;
mod session;
mod signals;
mod spins;
mod stored;
mod terminal;
mod values;
mod view;

pub use embedded::{Flag, Update, call, flags};
pub use reply::Reply;

use crate::Error;
use clap::Parser;
use clap::error::ErrorKind;
use commands::Cli;
use frontend::Console;
use std::ffi::OsString;
use std::sync::Arc;
use terminal::Terminal;

/// The exit status for bad arguments. Every other failure gives 1.
const BAD_ARGUMENTS: i32 = 2;

/// Runs a command in the terminal, and ends the process. The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ! {
    let status = run(arguments);
    // The exit handlers of a GPU driver may crash while a thread is still inside it. Output is flushed by line.
    if crate::ensemble::has_left_a_thread() {
        signal_hook::low_level::exit(status)
    } else {
        std::process::exit(status)
    }
}

fn run(arguments: impl IntoIterator<Item = OsString>) -> i32 {
    let console: Console = Arc::new(Terminal::new());
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error)
            if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            error.exit()
        }
        Err(error) => {
            console.note(&complaint(&error));
            return BAD_ARGUMENTS;
        }
    };
    match cli.command.execute(&console) {
        Ok(()) => 0,
        Err(error) => {
            console.note(&format!("error: {error}"));
            if matches!(error, Error::Invalid(_)) { BAD_ARGUMENTS } else { 1 }
        }
    }
}

/// Clap's error in one line, without its usage.
fn complaint(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let lines = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
