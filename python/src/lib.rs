//! `flipmix._core`: runs commands in this process. `python/flipmix/_core.pyi` gives its types.

mod reply;
mod values;

use flipmix::cli;
use flipmix::request::{Call, Command, Kind, Parameter, Update};
use flipmix::{Error, Mention, respell};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use reply::Reply;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;
use values::Given;

pyo3::create_exception!(
    flipmix,
    NoAnswer,
    PyRuntimeError,
    "The request is valid but has no answer, such as draws from a chain that does not mix."
);

/// Runs a command without the GIL. `listen` gets "note" or "progress", and a line.
#[pyfunction]
fn call(
    py: Python<'_>,
    command: &str,
    keywords: Vec<(String, Given)>,
    folders: Vec<PathBuf>,
    stored: Option<Vec<u8>>,
    listen: Py<PyAny>,
) -> PyResult<Reply> {
    let mut call = Call { folders, stored, ..Call::new(named(command)?) };
    for (keyword, given) in keywords {
        call.set(&keyword, given.into_value(py)?).map_err(exception)?;
    }
    let hear = |py: Python<'_>, update| {
        py.check_signals()?;
        match update {
            Update::Note(note) => listen.call1(py, ("note", in_python(&note))).map(drop),
            Update::News(line) => listen.call1(py, ("news", in_python(&line))).map(drop),
            Update::Progress(line) => listen.call1(py, ("progress", line)).map(drop),
            Update::Working => Ok(()),
        }
    };
    let mut raised = None;
    let outcome = py.detach(|| {
        call.answer(|update| {
            raised = Python::attach(|py| hear(py, update)).err();
            if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    });
    match raised {
        Some(raised) => Err(raised),
        None => outcome.map(Reply).map_err(exception),
    }
}

/// The name of each keyword of a command, its help unless it is hidden, and whether it is a switch.
#[pyfunction]
fn keywords(command: &str) -> PyResult<Vec<(&'static str, Option<String>, bool)>> {
    let keyword = |parameter: &Parameter| {
        let help = (!parameter.heading.is_empty()).then(|| in_python(parameter.help()));
        (parameter.name, help, parameter.kind() == Kind::Switch)
    };
    Ok(named(command)?.parameters().map(keyword).collect())
}

fn named(command: &str) -> PyResult<Command> {
    Command::named(command).ok_or_else(|| PyValueError::new_err(format!("there is no command {command:?}")))
}

/// Runs a command in the terminal, and ends the process.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) {
    py.detach(|| cli::main(arguments))
}

fn exception(error: Error) -> PyErr {
    let message = in_python(&error.to_string());
    match error {
        Error::Invalid(_) | Error::Stored { .. } => PyValueError::new_err(message),
        // With a number, Python chooses the subclass, such as FileNotFoundError. Windows' own codes are no errno
        // values. They go in the fourth argument, which Python translates there and ignores elsewhere.
        Error::Io { source, .. } => {
            let code = source.raw_os_error();
            PyOSError::new_err((code, message, None::<&str>, code))
        }
        Error::NoAnswer(_) => NoAnswer::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// A message with its parameters as keywords, and its calls as functions.
fn in_python(message: &str) -> String {
    respell(message, |mention| match mention {
        Mention::Parameter(name, None) => format!("`{name}`"),
        Mention::Parameter(name, Some("yes")) => format!("{name}=True"),
        Mention::Parameter(name, Some("no")) => format!("{name}=False"),
        Mention::Parameter(name, Some(value)) if value.parse::<f64>().is_ok() => format!("{name}={value}"),
        Mention::Parameter(name, Some(value)) => format!("{name}={value:?}"),
        Mention::Call(name) => format!("flipmix.{name}()"),
    })
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{NoAnswer, Reply, call, keywords, main};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
