//! The command that writes a page: of a stored result, or of one chain.

use super::session::Session;
use super::{Asked, Console, Reply, Stored, only};
use crate::ensemble::Runner;
use crate::error::{Result, invalid, require};
use crate::experiment::Series;
use crate::experiment::replay::{PairReplay, Replay};
use crate::model::Start;
use crate::output::{json, viewer};
use crate::rng;
use crate::store::{Folder, write_atomically};
use serde_json::{Value, json};
use std::path::Path;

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

const PAGE_FILE: &str = "index.html";

pub fn view(result: Option<Stored>, asked: &mut Asked, console: &Console) -> Result<()> {
    let out = asked.options.out.take();
    let own_folder = if let Some(Stored::Folder(folder)) = &result { Some(folder) } else { None };
    let out =
        out.as_ref().or(own_folder).ok_or_else(|| invalid!("give `out`, the folder for {PAGE_FILE}"))?;
    match &result {
        Some(result) => of_result(result, out, Some(out) == own_folder, asked, console),
        None => of_chain(out, asked, console),
    }
}

fn of_result(
    result: &Stored,
    out: &Path,
    is_own_folder: bool,
    asked: &mut Asked,
    console: &Console,
) -> Result<()> {
    let execution = asked.execution();
    if let Some(unused) = asked.options.given().first() {
        return Err(invalid!("a result has its own model, times and seed, so leave out `{}`", unused.name));
    }
    let record = result.read()?;
    let mut runner = Session::new(console, &execution, false)?.runner;
    let html = viewer::result_page(&record, &mut runner);
    console.clear_progress();
    // A result that has gained chains gets a new page in place of its old one.
    let path = write(out, &html?, |old| is_own_folder && viewer::is_result_page(old))?;
    let object = json::object("view", [json!({ "file": path, "digest": record.digest() })]);
    console.reply(Reply::plain(object, format!("Wrote {path}. Open it in a browser.")))
}

/// Gives the path of the page.
fn write(folder: &Path, html: &str, may_replace: impl Fn(&[u8]) -> bool) -> Result<String> {
    let folder = Folder::open(folder)?;
    let path = folder.path().join(PAGE_FILE);
    let is_ours = || std::fs::read(&path).is_ok_and(|old| old == html.as_bytes() || may_replace(&old));
    if path.symlink_metadata().is_ok() && !is_ours() {
        return Err(crate::output::in_the_way(&path));
    }
    write_atomically(&path, |file| file.write_all(html.as_bytes()))?;
    Ok(path.display().to_string())
}

fn of_chain(out: &Path, asked: &mut Asked, console: &Console) -> Result<()> {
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
    let path = write(out, &html, |_| false)?;
    console.notes(&asked.notes);
    let run = json!({ "seed": seed, "chains": 1, "steps": steps, "file": path });
    let is_unmet = course.get("meeting").is_some_and(Value::is_null);
    let object = json::object("view", [model.description(), course, run, json::devices(&runner.devices())]);
    let unmet = if is_unmet { " It ends before the two copies meet." } else { "" };
    let text = format!("Wrote {path} with {steps} steps; seed {seed}.{unmet} Open it in a browser.");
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
