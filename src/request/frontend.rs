//! Whoever gives a command: the terminal, or a program that runs it in its own process.

use super::Reply;
use crate::Result;
use crate::ensemble::Event;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Commands say everything through this. The runner's listener holds a second handle.
pub type Console = Arc<dyn Frontend>;

pub trait Frontend: Send + Sync {
    /// Shows one line, in which parameters stand between backticks.
    fn note(&self, message: &str);

    /// Shows how far the work has come.
    fn show(&self, event: Event);

    /// Takes that off the screen, until there is more to show.
    fn clear_progress(&self);

    /// From here on, the user can stop the work through this flag. `is_saved` says whether it has a folder.
    fn allow_stopping(&self, stop: Arc<AtomicBool>, is_saved: bool);

    /// Whether it has a use for drawn states that no folder will hold.
    fn takes_draws(&self) -> bool;

    fn reply(&self, reply: Reply) -> Result<()>;

    fn notes(&self, messages: &[String]) {
        messages.iter().for_each(|message| self.note(message));
    }
}
