//! The command line: the only layer that prints or knows clap.

mod commands;
mod console;
mod cube;
mod flags;
mod graphs;
mod machine;
mod progress;
mod session;
mod stored;
mod values;

use crate::Error;
use clap::Parser;
use clap::error::ErrorKind;
use commands::Cli;
use std::process::ExitCode;

/// The exit status for bad arguments. Every other failure gives 1.
const BAD_ARGUMENTS: u8 = 2;

/// Runs the command that the process was started with, and returns its exit status.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error)
            if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            error.exit()
        }
        Err(error) => {
            let text = error.render().to_string();
            let complaint =
                text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
            console::note(complaint.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "));
            return BAD_ARGUMENTS.into();
        }
    };
    match cli.command.execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error}"));
            if matches!(error, Error::Invalid(_)) { BAD_ARGUMENTS.into() } else { ExitCode::FAILURE }
        }
    }
}
