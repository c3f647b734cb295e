//! The options of a request as flags: the only code that knows clap.

use super::commands::{ABOUT, DESCRIPTION, help};
use crate::error::Result;
use crate::output::text::with_flags;
use crate::request::{Call, Command, Kind, Parameter, Value};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use clap_complete::Shell;
use std::path::PathBuf;

/// The program with all its commands.
pub fn program() -> clap::Command {
    let completions = clap::Command::new("completions")
        .about("Print a completion script for a shell")
        .after_help(examples(&["completions bash > flipmix.bash"]))
        .arg(Arg::new("shell").help("The shell").required(true).value_parser(value_parser!(Shell)));
    clap::Command::new("flipmix")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .long_about(format!("{ABOUT}\n\n{DESCRIPTION}"))
        .after_help(examples(&["run"]))
        .max_term_width(110)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(Command::ALL.map(subcommand))
        .subcommand(completions)
}

fn examples(lines: &[&str]) -> String {
    let heading = if lines.len() == 1 { "Example:" } else { "Examples:" };
    lines.iter().fold(heading.into(), |text, line| format!("{text}\n  flipmix {line}"))
}

fn subcommand(command: Command) -> clap::Command {
    let (about, lines) = help(command);
    let folders = Arg::new("folders").value_name("DIR").required(true).value_parser(value_parser!(PathBuf));
    let folders = match command {
        Command::Merge => Some(folders.num_args(1..).help("The shards' folders, in any order")),
        Command::Show | Command::Plot => Some(folders.help("A folder that --out wrote")),
        Command::View => Some(folders.required(false).help("A folder of run or sweep, in place of a model")),
        _ => None,
    };
    let json = Arg::new("json")
        .long("json")
        .action(ArgAction::SetTrue)
        .help("Print one JSON object and nothing else");
    clap::Command::new(command.name())
        .about(about)
        .after_help(examples(lines))
        .args(folders)
        .args(command.parameters().map(flag))
        .arg(json.help_heading("Output"))
}

fn flag(parameter: &Parameter) -> Arg {
    let help = with_flags(parameter.help());
    let flag = Arg::new(parameter.name)
        .long(parameter.name.replace('_', "-"))
        .long_help(parameter.details().map_or(help.clone(), |details| format!("{help}:{details}")))
        .help(help)
        .help_heading(parameter.heading)
        .hide(parameter.heading.is_empty());
    let valued = flag.clone().value_name(parameter.placeholder);
    match parameter.kind() {
        Kind::Switch => flag.action(ArgAction::SetTrue),
        Kind::Choice(names) => valued.ignore_case(true).value_parser(PossibleValuesParser::new(names)),
        Kind::Path => valued.value_parser(value_parser!(PathBuf)),
        Kind::Several => valued.value_parser(value_parser!(PathBuf)).action(ArgAction::Append).num_args(1..),
        Kind::Numbers => valued.allow_hyphen_values(true),
        Kind::Text => valued,
    }
}

/// The call that a command's flags make.
pub fn call_of(command: Command, flags: &ArgMatches) -> Result<Call> {
    let paths = |name| flags.try_get_many::<PathBuf>(name).ok().flatten().into_iter().flatten().cloned();
    let mut call = Call { folders: paths("folders").collect(), ..Call::new(command) };
    for parameter in command.parameters() {
        let name = parameter.name;
        let value = match parameter.kind() {
            Kind::Switch => flags.get_flag(name).then_some(Value::Truth(true)),
            Kind::Path => paths(name).next().map(Value::Path),
            Kind::Several => {
                flags.contains_id(name).then(|| Value::List(paths(name).map(Value::Path).collect()))
            }
            Kind::Choice(_) | Kind::Numbers | Kind::Text => {
                flags.get_one::<String>(name).cloned().map(Value::Text)
            }
        };
        value.map_or(Ok(()), |value| call.set(name, value))?;
    }
    Ok(call)
}

/// The script that the command `completions` asks for.
pub fn completions(flags: &ArgMatches) -> String {
    let mut script = Vec::new();
    if let Some(&shell) = flags.get_one::<Shell>("shell") {
        clap_complete::generate(shell, &mut program(), "flipmix", &mut script);
    }
    String::from_utf8_lossy(&script).into()
}

/// Clap's error in one line, without its usage.
pub fn complaint(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let lines = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let words = lines.flat_map(str::split_whitespace).skip_while(|&word| word == "error:");
    words.collect::<Vec<_>>().join(" ")
}
