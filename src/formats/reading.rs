//! What a user says of how files are to be read. A setting counts as used only once a reader has asked for it.

use super::{GraphFormat, PairCounting};
use std::cell::Cell;
use std::rc::Rc;

/// The settings that all files of a request share.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub encoding: Setting<String>,
    pub format: Setting<GraphFormat>,
    pub header: Setting<bool>,
    pub first_index: Setting<usize>,
    pub weight: Setting<String>,
    pub relation: Setting<String>,
    pub pairs: Setting<PairCounting>,
}

impl Reading {
    /// The names of those that were given, and that no reader has asked for.
    pub fn unused(&self) -> impl Iterator<Item = &'static str> {
        // Every setting is named here, so that a new one cannot be left out and be ignored.
        let Self { encoding, format, header, first_index, weight, relation, pairs } = self;
        let all = [
            ("encoding", encoding.is_unused()),
            ("format", format.is_unused()),
            ("header", header.is_unused()),
            ("first_index", first_index.is_unused()),
            ("weight", weight.is_unused()),
            ("relation", relation.is_unused()),
            ("pairs", pairs.is_unused()),
        ];
        all.into_iter().filter(|&(_, is_unused)| is_unused).map(|(name, _)| name)
    }

    /// The same for a table whose kind and header are not the user's to say.
    pub(super) fn of_table(&self, format: Option<GraphFormat>, header: Option<bool>) -> Self {
        Self { format: format.into(), header: header.into(), ..self.clone() }
    }

    /// The same for a second graph file, which may be of another kind than the first.
    pub fn of_later_file(&self) -> Self {
        Self { format: self.format.if_unused(), first_index: self.first_index.if_unused(), ..self.clone() }
    }
}

/// A value that may have been given. Its clones share their memory of its use.
#[derive(Clone, Debug)]
pub struct Setting<T> {
    value: Option<T>,
    is_used: Rc<Cell<bool>>,
}

impl<T> From<Option<T>> for Setting<T> {
    fn from(value: Option<T>) -> Self {
        Self { value, is_used: Rc::default() }
    }
}

impl<T> Default for Setting<T> {
    fn default() -> Self {
        None.into()
    }
}

impl<T: Clone + PartialEq> Setting<T> {
    /// For a reader that goes by it.
    pub fn get(&self) -> Option<T> {
        self.is_used.set(true);
        self.peek()
    }

    /// For one that does not know yet whether it will.
    pub fn peek(&self) -> Option<T> {
        self.value.clone()
    }

    /// Counts it as used if it agrees with what a reader has found.
    pub fn confirm(&self, found: &T) {
        if self.value.as_ref() == Some(found) {
            self.is_used.set(true);
        }
    }

    fn is_unused(&self) -> bool {
        self.value.is_some() && !self.is_used.get()
    }

    fn if_unused(&self) -> Self {
        if self.is_unused() { self.clone() } else { Self::default() }
    }
}
