//! The machine on which a benchmark ran, and how much other work it had meanwhile.

use serde::Serialize;
use std::time::{Instant, SystemTime};
use sysinfo::{ProcessesToUpdate, System};

/// Other work on a greater share of the cores shows in the rates.
const BUSY_SHARE: f64 = 0.1;

/// What a reader needs to judge the rates.
#[derive(Clone, Debug, Serialize)]
pub struct Conditions {
    /// When it ended, in UTC.
    pub date: String,
    /// The processor, as it names itself.
    pub cpu_name: String,
    /// The operating system, with its version.
    pub system: String,
    /// The share of all cores' time that went to other programs.
    pub other_load: f64,
    /// Whether that is enough to disturb the rates.
    pub was_busy: bool,
}

/// Watches the machine from its creation on.
pub struct Watch {
    system: System,
    began: Instant,
    own_seconds: f64,
}

impl Watch {
    pub fn begin() -> Self {
        let mut system = System::new();
        system.refresh_cpu_all();
        Self { own_seconds: own_cpu_seconds(&mut system), began: Instant::now(), system }
    }

    pub fn end(mut self) -> Conditions {
        self.system.refresh_cpu_usage();
        let core_seconds = self.system.cpus().len().max(1) as f64 * self.began.elapsed().as_secs_f64();
        let own_load = (own_cpu_seconds(&mut self.system) - self.own_seconds) / core_seconds;
        let other_load = (f64::from(self.system.global_cpu_usage()) / 100.0 - own_load).max(0.0);
        Conditions {
            date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            cpu_name: self.system.cpus().first().map_or("", |cpu| cpu.brand()).trim().into(),
            system: System::long_os_version().unwrap_or_default(),
            other_load,
            was_busy: other_load > BUSY_SHARE,
        }
    }
}

fn own_cpu_seconds(system: &mut System) -> f64 {
    let Ok(own) = sysinfo::get_current_pid() else { return 0.0 };
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    system.process(own).map_or(0.0, |process| process.accumulated_cpu_time() as f64 / 1e3)
}
