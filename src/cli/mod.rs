//! The command line: the only layer that prints or knows clap.

mod commands;
mod console;
mod curves;
mod flags;
mod graphs;
mod machine;
mod progress;
mod session;
mod signals;
mod spins;
mod stored;
mod values;

use crate::Error;
use clap::Parser;
use clap::error::ErrorKind;
use commands::Cli;

/// The exit status for bad arguments. Every other failure gives 1.
const BAD_ARGUMENTS: i32 = 2;

/// Runs the command that the process was started with, and returns its exit status.
pub fn main() -> ! {
    let status = run();
    // The exit handlers of a GPU driver may crash while a thread is still inside it. Output is flushed by line.
    if crate::ensemble::has_left_a_thread() {
        signal_hook::low_level::exit(status)
    } else {
        std::process::exit(status)
    }
}

fn run() -> i32 {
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
            return BAD_ARGUMENTS;
        }
    };
    match cli.command.execute() {
        Ok(()) => 0,
        Err(error) => {
            console::note(format_args!("error: {error}"));
            if matches!(error, Error::Invalid(_)) { BAD_ARGUMENTS } else { 1 }
        }
    }
}
