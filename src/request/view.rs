//! The command that writes the viewer's page.

use super::session::Session;
use super::{Asked, Console, Reply, only};
use crate::ensemble::Runner;
use crate::error::{Result, invalid, require};
use crate::experiment::Series;
use crate::experiment::replay::{PairReplay, Replay};
use crate::model::Start;
use crate::output::{json, viewer};
use crate::rng;
use crate::store::{Folder, write_atomically};
use serde_json::{Value, json};

/// What to play.
struct Movie {
    /// A chain on graphs plays a phase for each target.
    phases: Vec<Series>,
    start: Option<Start>,
    steps: Option<u32>,
    seed: u64,
}

/// A page, and what the JSON says of it.
struct Page {
    html: String,
    steps: usize,
    course: Value,
}

pub fn view(asked: &mut Asked, console: &Console) -> Result<()> {
    let out = asked.options.out.take().ok_or_else(|| invalid!("give `out`, the folder for index.html"))?;
    let seed = asked.options.seed.take().unwrap_or_else(rng::fresh_seed);
    let phases = asked.models()?;
    let model = only(phases[0].chains.clone(), "size")?;
    model.check_flips()?;
    let movie = Movie { phases, start: asked.start(&model)?, steps: asked.options.steps.take(), seed };
    let execution = asked.execution();
    asked.finish()?;
    let mut runner = Session::new(console, &execution, false)?.runner;
    let page =
        if model.network().is_some() { movie.of_graphs(&mut runner) } else { movie.of_pair(&mut runner) };
    console.clear_progress();
    let Page { html, steps, course } = page?;
    let folder = Folder::open(&out)?;
    let path = folder.path().join("index.html");
    if path.symlink_metadata().is_ok() && std::fs::read(&path).ok().as_deref() != Some(html.as_bytes()) {
        return Err(crate::output::in_the_way(&path));
    }
    write_atomically(&path, |file| file.write_all(html.as_bytes()))?;
    console.notes(&asked.notes);
    let run = json!({ "seed": seed, "chains": 1, "steps": steps, "file": path.display().to_string() });
    let object = json::object("view", [model.description(), course, run, json::devices(&runner.devices())]);
    let text = format!("Wrote {} with {steps} steps; seed {seed}. Open it in a browser.", path.display());
    console.reply(Reply::plain(object, text))
}

impl Movie {
    fn of_graphs(self, runner: &mut Runner) -> Result<Page> {
        let models: Vec<_> = self.phases.iter().map(|phase| phase.chains[0].clone()).collect();
        let heading = |phase: Series| phase.target.unwrap_or_else(|| phase.chains[0].family.target());
        let headings: Vec<_> = self.phases.into_iter().map(heading).collect();
        let start = self.start.unwrap_or_else(|| models[0].family.default_start());
        let replay = Replay::record(models, &start, self.steps, self.seed, runner)?;
        Ok(Page {
            html: viewer::graph_page(&replay, &headings),
            steps: replay.phases.iter().map(|phase| phase.steps.len()).sum(),
            course: json!({ "start": start, "phases": replay.phases.len(), "final_edges": replay.end.edge_count() }),
        })
    }

    fn of_pair(self, runner: &mut Runner) -> Result<Page> {
        require!(self.start.is_none(), "this page shows the two extreme starts, so it takes no `start`");
        let model = only(self.phases, "target")?.chains.remove(0);
        let replay = PairReplay::record(model, self.steps, self.seed, runner)?;
        Ok(Page {
            html: viewer::pair_page(&replay),
            steps: replay.steps.len(),
            course: json!({ "meeting": replay.meeting }),
        })
    }
}
