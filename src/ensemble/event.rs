//! What a runner tells its listener.

/// What a [`Runner`](super::Runner) tells its listener.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// How far the present stage has come, in steps of chains or in other units of work.
    Progress {
        /// The work that is done, that of earlier runs included.
        done: u64,
        /// The work in all.
        total: u64,
    },
    /// A new stage begins.
    Stage(Stage),
    /// Something went wrong and was dealt with.
    Note(String),
    /// One line of a part of the answer that stands already.
    News(String),
}

/// A stretch of work with a progress of its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// What it does.
    pub name: String,
    /// Whether its units are steps of chains, so that the speed of another such stage says something of it.
    pub counts_steps: bool,
    /// The least work that the later stages will have, in this stage's units.
    pub work_to_follow: u64,
    /// Whether later stages follow, whose length it has yet to find.
    pub is_open_ended: bool,
    /// The best guess of a burn-in so far. Later stages may overturn it.
    pub provisional_burnin: Option<u32>,
}

impl Stage {
    pub(crate) fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The same with at least this much more work after it.
    pub(crate) fn before(self, work: u64) -> Self {
        Self { work_to_follow: self.work_to_follow.saturating_add(work), is_open_ended: true, ..self }
    }
}
