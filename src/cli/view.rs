//! The command that writes the viewer's page.

use super::Reply;
use super::flags::{DeviceFlags, JsonFlags};
use super::frontend::Console;
use super::models::{ModelFlags, StartFlags};
use super::session::Session;
use super::values;
use crate::experiment::replay::Replay;
use crate::model::MarkovChain;
use crate::output::{json, viewer};
use crate::store::{Folder, write_atomically};
use crate::{Result, rng};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct ViewFlags {
    /// The folder for index.html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The steps of each phase; a list of θ, p or penalties plays one phase for each [default: 12 for each pair of vertices]
    #[arg(long, value_name = "T", value_parser = values::count, allow_negative_numbers = true)]
    steps: Option<u32>,
    /// The key of all randomness [default: a fresh one]
    #[arg(long, value_name = "S", value_parser = values::whole, allow_negative_numbers = true)]
    seed: Option<u64>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    devices: DeviceFlags,
    #[command(flatten)]
    form: JsonFlags,
}

impl ViewFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let mut notes = Vec::new();
        let seed = self.seed.unwrap_or_else(rng::fresh_seed);
        let models =
            self.model.read(&mut notes)?.iter().filter_map(MarkovChain::as_ergm).cloned().collect::<Vec<_>>();
        if models.is_empty() {
            return super::flags::invalid("the viewer shows only graph models");
        }
        let start = self.start.start()?.unwrap_or_else(|| models[0].default_start());
        let mut session = Session::new(console, &self.devices.execution())?;
        let replay = Replay::record(models, start, self.steps, seed, &mut session.runner);
        console.clear_progress();
        let replay = replay?;
        let page = viewer::page(&replay);
        let folder = Folder::open(&self.out)?;
        let path = folder.path().join("index.html");
        if path.symlink_metadata().is_ok() && std::fs::read(&path).ok().as_deref() != Some(page.as_bytes()) {
            return Err(crate::output::in_the_way(&path));
        }
        write_atomically(&path, page.as_bytes())?;
        console.notes(&notes);
        let steps: usize = replay.phases.iter().map(|phase| phase.steps.len()).sum();
        let fields = json!({
            "start": start, "seed": seed, "chains": 1, "steps": steps, "phases": replay.phases.len(),
            "final_edges": replay.end.edge_count(), "file": path.display().to_string(),
        });
        let parts =
            [json::graph_model(&replay.phases[0].model), fields, json::devices(&session.runner.devices())];
        let text = format!("Wrote {} with {steps} steps; seed {seed}. Open it in a browser.", path.display());
        console.reply(Reply::plain(json::object("view", parts), text), self.form.json)
    }
}
