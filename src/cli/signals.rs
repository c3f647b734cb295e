//! Ctrl-C and SIGTERM.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Signals this close together count as one. `timeout` sends its own twice, to the process and to its group.
const ONE_SIGNAL: Duration = Duration::from_millis(100);

/// Has the first signal set `stop`, so that the work is saved, and a second end the process at once.
pub fn stop_on_signals(stop: Arc<AtomicBool>) -> std::io::Result<()> {
    let exits = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 1, Arc::clone(&exits))?;
        flag::register(signal, Arc::clone(&stop))?;
    }
    std::thread::spawn(move || {
        while !stop.load(Ordering::Relaxed) {
            std::thread::sleep(ONE_SIGNAL);
        }
        std::thread::sleep(ONE_SIGNAL);
        exits.store(true, Ordering::Relaxed);
    });
    Ok(())
}
