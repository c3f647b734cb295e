//! Commands that another program runs in its own process, as the Python package does.

use super::commands::Cli;
use super::frontend::{Console, Frontend};
use super::progress::Progress;
use super::{Reply, complaint};
use crate::ensemble::Event;
use crate::{Error, Result};
use clap::{CommandFactory, Parser};
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// The listener hears something at least this often, so that it can stop the work.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// As much as a process's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// What a command says while it runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Update {
    /// What was read, assumed or dealt with. Parameters stand between backticks, as in an [`Error`].
    Note(String),
    /// How far the work has come, and how long it will take.
    Progress(String),
    /// Nothing new.
    Working,
}

enum Message {
    Note(String),
    Event(Event),
    Stoppable(Arc<AtomicBool>),
    Reply(Reply),
    Ended(Result<()>),
}

struct Channel(mpsc::Sender<Message>);

impl Channel {
    fn send(&self, message: Message) {
        // Only a thread that was left behind in a hung driver can outlive the receiver.
        drop(self.0.send(message));
    }
}

impl Frontend for Channel {
    fn note(&self, message: &str) {
        self.send(Message::Note(message.into()));
    }

    fn show(&self, event: Event) {
        self.send(Message::Event(event));
    }

    fn clear_progress(&self) {}

    fn allow_stopping(&self, stop: Arc<AtomicBool>) {
        self.send(Message::Stoppable(stop));
    }

    fn takes_draws(&self) -> bool {
        true
    }

    fn reply(&self, reply: Reply, _as_json: bool) -> Result<()> {
        self.send(Message::Reply(reply));
        Ok(())
    }
}

/// Runs a command such as `["run", "--n=64"]`, and prints nothing. `listen` is called on this thread. Once
/// it breaks, the work stops and is saved, and the call fails.
///
/// ```
/// let reply = flipmix::cli::call(["exact", "--n=256", "--theta=1"], |_| std::ops::ControlFlow::Continue(()))?;
/// assert_eq!(reply.json()["mixing_times"][0]["t"], 825);
/// # Ok::<(), flipmix::Error>(())
/// ```
pub fn call(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    mut listen: impl FnMut(Update) -> ControlFlow<()>,
) -> Result<Reply> {
    let arguments = ["flipmix".into()].into_iter().chain(arguments.into_iter().map(Into::<OsString>::into));
    let cli =
        Cli::try_parse_from(arguments).map_err(|error| Error::Invalid(with_mentions(&complaint(&error))))?;
    let (sender, messages) = mpsc::channel();
    let work = move || {
        let channel = Arc::new(Channel(sender));
        channel.send(Message::Ended(cli.command.execute(&(Arc::clone(&channel) as Console))));
    };
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(work)
        .map_err(|error| Error::Device(format!("no thread could be started: {error}")))?;

    let mut progress = Progress::new();
    let mut stop: Option<Arc<AtomicBool>> = None;
    let mut is_wanted = true;
    let mut reply = None;
    loop {
        let mut update = Update::Working;
        match messages.recv_timeout(HEARTBEAT) {
            Ok(Message::Note(note)) => update = Update::Note(note),
            Ok(Message::Event(Event::Note(note))) => update = Update::Note(format!("warning: {note}")),
            Ok(Message::Event(Event::Stage(stage))) => progress.begin(stage),
            Ok(Message::Event(Event::Progress { done, total })) => {
                let line = progress.advance(done, total).filter(|_| progress.is_worth_showing());
                update = line.map_or(Update::Working, Update::Progress);
            }
            Ok(Message::Stoppable(flag)) => stop = Some(flag),
            Ok(Message::Reply(given)) => reply = Some(given),
            Ok(Message::Ended(outcome)) => {
                return outcome.and_then(|()| reply.filter(|_| is_wanted).ok_or(Error::Interrupted));
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return Err(Error::NoAnswer("the command ended without an answer, which is a bug".into()));
            }
        }
        is_wanted = is_wanted && listen(update).is_continue();
        if let Some(stop) = stop.as_ref().filter(|_| !is_wanted) {
            stop.store(true, Ordering::Relaxed);
        }
    }
}

/// One flag of a command.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flag {
    /// Without its two dashes.
    pub name: String,
    /// What `--help` says of it.
    pub help: String,
    /// Whether it is a switch, which takes no value.
    pub is_switch: bool,
}

/// The flags of a command. An unknown command has none.
pub fn flags(command: &str) -> Vec<Flag> {
    let cli = Cli::command();
    let arguments = cli.find_subcommand(command).into_iter().flat_map(clap::Command::get_arguments);
    let flag = |argument: &clap::Arg| {
        let defaults = argument.get_default_values().iter();
        let default: String = defaults.map(|value| format!(" [default: {}]", value.display())).collect();
        Some(Flag {
            name: argument.get_long()?.into(),
            help: format!("{}{default}", argument.get_help()?),
            is_switch: !argument.get_action().takes_values(),
        })
    };
    arguments.filter_map(flag).collect()
}

/// Clap writes a flag as `'--max-steps <T>'`, or without the quotes.
fn with_mentions(complaint: &str) -> String {
    let mention = |word: &str| match word.trim_start_matches(['\'', '<']).strip_prefix("--") {
        Some(flag) => format!("`{}`", flag.trim_end_matches(['\'', ':', ',']).replace('-', "_")),
        None => word.into(),
    };
    let mut message = String::new();
    for word in complaint.trim_start_matches("error: ").split(' ') {
        match word.strip_prefix('<').and_then(|rest| rest.split_once('>')).filter(|_| message.ends_with('`'))
        {
            Some((_, after)) => message += after.trim_start_matches('\''),
            None => message += &format!(" {}", mention(word)),
        }
    }
    message.trim_start().into()
}
