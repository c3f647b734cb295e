//! The command line: the only layer that prints. It turns flags into a [`Call`](crate::request::Call).

mod commands;
mod flags;
mod signals;
mod terminal;

pub use crate::request::{Reply, Update};

use crate::error::{Error, Result, invalid};
use crate::request::{Command, Console};
use clap::ArgMatches;
use clap::error::ErrorKind;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::sync::Arc;
use terminal::Terminal;

/// The exit status for bad arguments. Every other failure gives 1.
const BAD_ARGUMENTS: i32 = 2;

/// Runs a command in the terminal, and ends the process. The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ! {
    let parsed = flags::program().try_get_matches_from(arguments);
    let (console, outcome) = match &parsed {
        Ok(matches) => execute(matches),
        Err(error)
            if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            error.exit()
        }
        Err(error) => {
            (Arc::new(Terminal::new(false)) as Console, Err(Error::Invalid(flags::complaint(error))))
        }
    };
    let status = outcome.map_or_else(
        |error| {
            console.clear_progress();
            console.note(&format!("error: {error}"));
            if matches!(error, Error::Invalid(_)) { BAD_ARGUMENTS } else { 1 }
        },
        |()| 0,
    );
    // The exit handlers of a GPU driver may crash while a thread is still inside it. Output is flushed by line.
    if crate::ensemble::has_left_a_thread() {
        signal_hook::low_level::exit(status)
    } else {
        std::process::exit(status)
    }
}

fn execute(matches: &ArgMatches) -> (Console, Result<()>) {
    let (name, flags) = matches.subcommand().expect("a command is required");
    let command = Command::named(name);
    let console: Console = Arc::new(Terminal::new(command.is_some() && flags.get_flag("json")));
    let outcome = match command {
        Some(command) => flags::call_of(command, flags).and_then(|call| call.execute(&console)),
        None => console.reply(Reply::plain(serde_json::Value::Null, flags::completions(flags))),
    };
    (console, outcome)
}

/// Runs a command such as `["run", "--n=64"]`, as [`Call::answer`](crate::request::Call::answer) does.
///
/// ```
/// let reply = flipmix::cli::call(["exact", "--n=256", "--theta=1"], |_| std::ops::ControlFlow::Continue(()))?;
/// assert_eq!(reply.json()["mixing_times"][0]["t"], 825);
/// # Ok::<(), flipmix::Error>(())
/// ```
pub fn call(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    listen: impl FnMut(Update) -> ControlFlow<()>,
) -> Result<Reply> {
    let program = flags::program().no_binary_name(true);
    let matches = program.try_get_matches_from(arguments.into_iter().map(Into::<OsString>::into));
    let matches = matches.map_err(|error| Error::Invalid(flags::complaint(&error)))?;
    let (name, flags) = matches.subcommand().expect("a command is required");
    let command = Command::named(name).ok_or_else(|| invalid!("{name:?} needs a terminal"))?;
    flags::call_of(command, flags)?.answer(listen)
}
