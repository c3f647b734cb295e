//! What a front end needs to know of an option to offer it.

use super::Command;
use super::models::graphs::list_of_terms;

/// One field of [`Options`](super::Options).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// As a keyword. Its flag has `-` for `_`.
    pub name: &'static str,
    /// What stands for its value in the help.
    pub placeholder: &'static str,
    /// The group that it is listed in. Without one, it exists only to be refused by name.
    pub heading: &'static str,
    pub(super) help: &'static str,
    pub(super) kind: fn() -> Kind,
    pub(super) commands: &'static [&'static [Command]],
    /// Why it was of no use, where that is always the same.
    pub(crate) if_unused: Option<&'static str>,
}

/// What a parameter's value is.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// On or off.
    Switch,
    /// One of these words.
    Choice(Vec<String>),
    /// A file or a folder.
    Path,
    /// Values that may each be given on their own, such as files.
    Several,
    /// Numbers, which may begin with a minus sign.
    Numbers,
    /// Any other text.
    Text,
}

impl Parameter {
    /// What its value is.
    pub fn kind(&self) -> Kind {
        (self.kind)()
    }

    /// One line, in which other parameters stand between backticks.
    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    /// More lines, if there is more to say.
    pub fn details(&self) -> Option<String> {
        (self.name == "formula").then(list_of_terms)
    }
}
