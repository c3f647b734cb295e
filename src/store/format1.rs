//! Turns the `job` of a format 1 file into that of format 2. The counts are the same in both.

use crate::graph::MAX_VERTICES;
use crate::model::ergm::shape::Function;
use serde::Deserialize;
use serde_json::{Value, json};

/// Returns none if the job is not of format 1.
pub fn migrate(job: &mut Value) -> Option<()> {
    let stage = job.as_object_mut()?.remove("stage")?;
    let request = job.get_mut("request")?;
    if let Some(statistics) = request.pointer_mut("/model/statistics") {
        *statistics = as_shapes(serde_json::from_value(statistics.take()).ok()?)?;
    }
    match (request["command"].as_str()?, request["steps"].get("measured")) {
        ("burnin", _) => {
            request["search"] =
                search(request["starts"].clone(), &request["tolerance"], &request["max_steps"], &stage)?;
        }
        ("sample", Some(options)) => request["steps"] = measured_steps(request, options, &stage)?,
        _ => {}
    }
    Some(())
}

/// The steps of a sample that searched for its burn-in.
fn measured_steps(request: &Value, options: &Value, stage: &Value) -> Option<Value> {
    let [eps, max_steps] = [&options["eps"], &options["max_steps"]];
    if let Some(found) = stage.get("drawing") {
        let [burnin, basis] = [&found["burnin"], &found["basis"]];
        return Some(
            json!({ "measured": { "eps": eps, "max_steps": max_steps, "burnin": burnin, "basis": basis } }),
        );
    }
    // The starts of the search were not stored, since they followed from the request.
    let mut starts = vec![json!("empty"), json!("complete")];
    starts.extend(request["model"]["network"]["graph"].is_object().then(|| json!("observed")));
    if !starts.contains(&request["start"]) {
        starts.push(request["start"].clone());
    }
    Some(json!({ "searching": search(starts.into(), eps, max_steps, stage)? }))
}

/// A search had only its latest round.
fn search(starts: Value, eps: &Value, max_steps: &Value, stage: &Value) -> Option<Value> {
    let round = stage.get("searching").or(stage.get("concluded"))?;
    let round = json!({
        "number": 1, "steps": round["steps"], "chains": round["chains"], "basis": round["basis"],
        "is_full": round["is_confirming"], "is_format1": true,
    });
    Some(json!({
        "starts": starts, "eps": eps, "max_steps": max_steps, "round": round,
        "long_runs": [], "outliers": [], "is_over": stage.get("concluded").is_some(),
    }))
}

#[derive(Deserialize)]
struct Statistics {
    vertices: usize,
    names: Vec<String>,
    terms: Vec<Term>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Term {
    Stars(u32),
    Gwesp(f64),
    Gwdegree(f64),
    /// The others were shapes already.
    #[serde(untagged)]
    Shape(Value),
}

/// Format 1 stored terms by name, and format 2 stores their tables.
fn as_shapes(Statistics { vertices, names, terms }: Statistics) -> Option<Value> {
    let statistic = |(name, term)| {
        let shape = match term {
            Term::Stars(k) => {
                json!({ "by_degree": Function::choices(k.min(MAX_VERTICES as u32), vertices) })
            }
            Term::Gwdegree(decay) => json!({ "by_degree": Function::geometric(decay, vertices) }),
            Term::Gwesp(decay) => json!({ "by_partners": Function::geometric(decay, vertices) }),
            Term::Shape(shape) => shape,
        };
        json!({ "name": name, "shape": shape })
    };
    (vertices <= MAX_VERTICES && names.len() == terms.len())
        .then(|| names.into_iter().zip(terms).map(statistic).collect())
}
