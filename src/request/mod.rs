//! What a front end may ask, and the one place that gives it its defaults.
//!
//! The command line and the Python package each fill in the [`Options`] of a [`Call`]. An option that was
//! not given is `None`. A command takes each option out as it uses it, and refuses those that are left.
//!
//! ```
//! use flipmix::request::{Call, Command};
//!
//! let mut call = Call::new(Command::Exact);
//! call.options.n = Some(vec![256]);
//! call.set("theta", "1".into())?;
//! let reply = call.answer(|_| std::ops::ControlFlow::Continue(()))?;
//! assert_eq!(reply.json()["mixing_times"][0]["t"], 825);
//! # Ok::<(), flipmix::Error>(())
//! ```

mod command;
mod curves;
mod draws;
mod embedded;
mod fit;
mod frontend;
mod machine;
mod models;
mod notations;
mod options;
mod parameter;
mod progress;
mod reply;
mod session;
mod sites;
mod stored;
mod values;
mod view;

pub use command::Command;
pub use embedded::Update;
pub(crate) use frontend::{Console, Frontend};
pub use notations::{Coefficient, Coefficients, Covariates, Sides, StartChoice};
pub use options::Options;
pub use parameter::{Kind, Parameter};
pub(crate) use progress::Progress;
pub use reply::Reply;
pub use values::{Names, On, Sources, Stored, Value};

use crate::ensemble::{Event, Stage};
use crate::error::{Result, invalid, require};
use crate::formats::Reading;
use options::PARAMETERS;
use std::path::PathBuf;

/// A command with all that it was told.
#[derive(Clone, Debug)]
pub struct Call {
    /// What to do.
    pub command: Command,
    /// The stored results that `merge`, `show`, `plot` or `view` work on.
    pub folders: Vec<PathBuf>,
    /// In place of the folder of `show`, `plot` or `view`: what [`Reply::stored`] gave.
    pub stored: Option<Vec<u8>>,
    /// All else.
    pub options: Options,
}

impl Call {
    /// A call that was told nothing.
    pub fn new(command: Command) -> Self {
        Self { command, folders: Vec::new(), stored: None, options: Options::default() }
    }

    /// Gives one of the command's [parameters](Command::parameters) a value.
    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        self.options.set(name, value).map_err(|cause| invalid!("`{name}` {cause}"))
    }

    pub(crate) fn execute(self, console: &Console) -> Result<()> {
        let asked = &mut Asked::new(self.command, self.options)?;
        console.show(Event::Stage(Stage::named(self.command.first_stage())));
        let result = self.stored.map(|bytes| Stored::Memory(bytes.into())).or(self
            .folders
            .first()
            .cloned()
            .map(Stored::Folder));
        require!(self.folders.len() <= 1 || self.command == Command::Merge, "give one folder");
        let no_folder = || invalid!("give the folder of a result");
        match self.command {
            Command::Run => curves::run(asked, console),
            Command::Exact => curves::exact(asked, console),
            Command::Sweep => curves::sweep(asked, console),
            Command::Couple => curves::couple(asked, console),
            Command::Stats => models::graphs::stats(asked, console),
            Command::Sample => draws::sample(asked, console),
            Command::Burnin => draws::burnin(asked, console),
            Command::Gof => draws::gof(asked, console),
            Command::Fit => fit::fit(asked, console),
            Command::View => view::view(result, asked, console),
            Command::Merge => stored::merge(&self.folders, asked, console),
            Command::Show => stored::show(&result.ok_or_else(no_folder)?, asked, console),
            Command::Plot => stored::plot(&result.ok_or_else(no_folder)?, asked, console),
            Command::Devices => machine::devices(asked, console),
            Command::Verify => machine::verify(asked, console),
            Command::Bench => machine::bench(asked, console),
        }
    }
}

/// A call while it is being read.
struct Asked {
    command: Command,
    /// Those that are yet to be used.
    options: Options,
    /// What was read and assumed. It is shown once all input has proved good.
    notes: Vec<String>,
    /// The options that readers of files use.
    reading: Reading,
    has_simplified: bool,
    /// For a sweep over several graphs, the name of each.
    graph_names: Vec<String>,
}

impl Asked {
    fn new(command: Command, mut options: Options) -> Result<Self> {
        require!(options.first_index <= Some(1), "`first_index` must be 0 or 1");
        let reading = Reading {
            encoding: options.encoding.take().into(),
            format: options.format.take().into(),
            header: options.header.take().into(),
            first_index: options.first_index.take().map(|index| index as usize).into(),
            weight: options.weight.take().into(),
            relation: options.relation.take().into(),
            pairs: options.pairs.take().into(),
        };
        Ok(Self {
            command,
            options,
            notes: Vec::new(),
            reading,
            has_simplified: false,
            graph_names: Vec::new(),
        })
    }

    /// Takes down the names of some graphs. Only a sweep may have several.
    fn name_graphs(&mut self, keyword: &str, names: Vec<String>) -> Result<()> {
        if names.len() > 1 {
            require!(
                self.command == Command::Sweep,
                "this command takes one `{keyword}`, not {}; `sweep()` takes several",
                names.len()
            );
            self.graph_names = names;
        }
        Ok(())
    }

    /// Takes down what a reader of files has assumed.
    fn note_assumptions(&mut self, assumptions: Vec<String>) {
        self.notes.extend(assumptions.into_iter().map(|assumption| format!("note: {assumption}")));
    }

    /// Refuses an option that nothing has used.
    fn finish(&self) -> Result<()> {
        let is_unread = |parameter: &&Parameter| self.reading.unused().any(|name| name == parameter.name);
        match self.options.given().into_iter().chain(PARAMETERS.iter().filter(is_unread)).next() {
            None => Ok(()),
            Some(Parameter { if_unused: Some(message), .. }) => Err(invalid!("{message}")),
            Some(Parameter { name, .. }) => {
                Err(invalid!("`{name}` has no use beside the rest of this request"))
            }
        }
    }

    /// Refuses two options that exclude each other.
    fn at_most_one_of(&self, names: &[&str]) -> Result<()> {
        let given = self.options.given();
        match given.iter().filter(|parameter| names.contains(&parameter.name)).collect::<Vec<_>>()[..] {
            [first, second, ..] => Err(invalid!("`{}` cannot be used with `{}`", first.name, second.name)),
            _ => Ok(()),
        }
    }
}

/// The one value of an option that other commands give a list.
fn only<T>(values: Vec<T>, what: &str) -> Result<T> {
    let count = values.len();
    let [value] = values
        .try_into()
        .map_err(|_| invalid!("this command takes one {what}, not {count}; write decimals with a point"))?;
    Ok(value)
}
