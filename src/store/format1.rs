//! Turns the `job` of a format 1 file into that of format 2. The counts are the same in both.

use crate::graph::MAX_VERTICES;
use crate::model::ergm::terms::{geometric_increments, star_increments};
use serde::Deserialize;
use serde_json::{Value, json};

/// Returns none if the job is not of format 1.
pub fn migrate(job: &mut Value) -> Option<()> {
    let stage = job.as_object_mut()?.remove("stage")?;
    let request = job.get_mut("request")?;
    if let Some(statistics) = request.pointer_mut("/model/statistics") {
        *statistics = as_shapes(serde_json::from_value(statistics.take()).ok()?)?;
    }
    // A search's stage now belongs to its request.
    let owner = match request["command"].as_str()? {
        "burnin" => Some(request),
        "sample" => request.pointer_mut("/steps/measured"),
        _ => None,
    };
    if let Some(owner) = owner {
        owner.as_object_mut()?.insert("stage".into(), stage);
    }
    Some(())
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
    let table = |increments: Vec<f64>| json!({ "at_zero": 0.0, "increments": increments });
    let statistic = |(name, term)| {
        let shape = match term {
            Term::Stars(k) => {
                json!({ "by_degree": table(star_increments(k.min(MAX_VERTICES as u32), vertices)) })
            }
            Term::Gwdegree(decay) => json!({ "by_degree": table(geometric_increments(decay, vertices)) }),
            Term::Gwesp(decay) => json!({ "by_partners": table(geometric_increments(decay, vertices)) }),
            Term::Shape(shape) => shape,
        };
        json!({ "name": name, "shape": shape })
    };
    (vertices <= MAX_VERTICES && names.len() == terms.len())
        .then(|| names.into_iter().zip(terms).map(statistic).collect())
}
