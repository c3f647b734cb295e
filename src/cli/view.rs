//! The command that writes the viewer's page.

use super::Reply;
use super::flags::{DeviceFlags, JsonFlags, invalid};
use super::frontend::Console;
use super::models::{ModelFlags, StartFlags};
use super::session::Session;
use super::values;
use crate::ensemble::Runner;
use crate::experiment::replay::{Replay, SpinReplay};
use crate::model::{Family, MarkovChain, Spins};
use crate::output::{json, viewer};
use crate::store::{Folder, write_atomically};
use crate::{Result, rng};
use clap::Args;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Args)]
pub struct ViewFlags {
    /// The folder for index.html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The steps of each phase; a list of θ, p or penalties plays one phase for each [default: 12 for each pair of vertices; for a spin system, until its copies have met]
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

/// A page, and what the JSON says of it.
struct Page {
    html: String,
    steps: usize,
    fields: [Value; 2],
}

impl ViewFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let mut notes = Vec::new();
        let seed = self.seed.unwrap_or_else(rng::fresh_seed);
        let models = self.model.read(&mut notes)?;
        let mut runner = Session::new(console, &self.devices.execution())?.runner;
        let page = match &models[0].family {
            Family::Spins(spins) => self.of_spins(spins, seed, &mut runner),
            _ => self.of_graphs(&models, seed, &mut runner),
        };
        console.clear_progress();
        let Page { html, steps, fields } = page?;
        let folder = Folder::open(&self.out)?;
        let path = folder.path().join("index.html");
        if path.symlink_metadata().is_ok() && std::fs::read(&path).ok().as_deref() != Some(html.as_bytes()) {
            return Err(crate::output::in_the_way(&path));
        }
        write_atomically(&path, html.as_bytes())?;
        console.notes(&notes);
        let run = json!({ "seed": seed, "chains": 1, "steps": steps, "file": path.display().to_string() });
        let object = json::object("view", fields.into_iter().chain([run, json::devices(&runner.devices())]));
        let text = format!("Wrote {} with {steps} steps; seed {seed}. Open it in a browser.", path.display());
        console.reply(Reply::plain(object, text), self.form.json)
    }

    fn of_graphs(&self, models: &[MarkovChain], seed: u64, runner: &mut Runner) -> Result<Page> {
        let models: Vec<_> = models.iter().filter_map(MarkovChain::as_ergm).cloned().collect();
        let start = self.start.start()?.unwrap_or_else(|| models[0].default_start());
        let as_typed = Some(self.model.theta.headings()).filter(|headings| !headings.is_empty());
        let headings = as_typed.unwrap_or_else(|| vec![models[0].named_coefficients()]);
        let replay = Replay::record(models, start, self.steps, seed, runner)?;
        let course =
            json!({ "start": start, "phases": replay.phases.len(), "final_edges": replay.end.edge_count() });
        Ok(Page {
            html: viewer::graph_page(&replay, &headings),
            steps: replay.phases.iter().map(|phase| phase.steps.len()).sum(),
            fields: [json::graph_model(&replay.phases[0].model), course],
        })
    }

    fn of_spins(&self, spins: &Spins, seed: u64, runner: &mut Runner) -> Result<Page> {
        if self.start.start()?.is_some() {
            return invalid("the page of a spin system shows its two extreme starts, so it takes no `start`");
        }
        let replay = SpinReplay::record(spins.clone(), self.steps, seed, runner)?;
        Ok(Page {
            html: viewer::spin_page(&replay),
            steps: replay.trace.steps.len(),
            fields: [json::spin_system(spins), json!({ "meeting": replay.trace.meeting })],
        })
    }
}
