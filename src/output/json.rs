//! The JSON object of each command.

use super::commands::Question;
use crate::engine::Device;
use crate::experiment::{Part, Record, Report, Study, with_study};
use crate::graph::Origin;
use crate::model::{Ergm, Family, MarkovChain, Spins};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// An object that names the command and the version, followed by the fields of each part.
pub fn object(command: &str, parts: impl IntoIterator<Item = Value>) -> Value {
    let mut fields = Map::new();
    for part in [json!({ "command": command, "version": env!("CARGO_PKG_VERSION") })].into_iter().chain(parts)
    {
        if let Value::Object(part) = part {
            fields.extend(part);
        }
    }
    Value::Object(fields)
}

/// The fields of anything that serialises as an object.
pub fn fields(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("reports are plain data")
}

/// What was asked, how it was run, and the answer if there is one. `docs/commands.md` lists the fields.
pub fn to_json(record: &Record, report: Option<&Report>) -> Value {
    let Record { request, job, .. } = record;
    let simulated = |value: Value| if request.is_simulated() { value } else { Value::Null };
    let (held, count) = job.part.shards();
    let run = json!({
        "seed": simulated(job.seed.into()),
        "chains": simulated(record.finished().into()),
        "chains_asked": simulated(job.chains.into()),
        "complete": report.is_some() && record.is_complete() && !matches!(job.part, Part::Merged { .. }),
        "shards": (job.part != Part::WHOLE).then(|| json!({ "held": held, "count": count })),
        "stream_version": simulated(job.stream_version.into()),
        "digest": simulated(record.digest().into()),
    });
    let asked = with_study!(request, study => study.asked());
    object(request.command(), [asked, run, devices(&record.devices()), fields(&report)])
}

/// The devices that did some work.
pub fn devices(devices: &[Device]) -> Value {
    let joined = |field: fn(&Device) -> &str, separator| {
        let mut values: Vec<_> = devices.iter().map(field).collect();
        values.dedup();
        (!values.is_empty()).then(|| values.join(separator))
    };
    json!({ "backend": joined(|device| &device.backend, "+"), "device": joined(|device| &device.name, "; "), "devices": devices })
}

/// A graph model and its kernel.
pub fn graph_model(model: &Ergm) -> Value {
    let vertices = model.vertices();
    let kind = model.network().kind();
    let coefficient = |&value: &f64| if value.is_finite() { json!(value) } else { json!("-Inf") };
    let coefficients: Vec<_> = model.coefficients().iter().map(coefficient).collect();
    json!({
        "model": {
            "formula": model.formula(), "statistics": model.statistics().names(), "coef": coefficients,
            "vertices": vertices, "directed": kind.is_directed(), "bipartite": kind.first_mode(),
            "max_out_degree": model.max_degrees()[0], "max_in_degree": model.max_degrees()[1],
        },
        "kernel": model.kernel(),
        "vertices": vertices,
    })
}

/// A spin system and its kernel.
pub fn spin_system(spins: &Spins) -> Value {
    let mut model = fields(&spins.law());
    model["n"] = spins.sites().into();
    model["pairs"] = spins.interactions().pairs().into();
    match spins.interactions().origin() {
        Origin::Lattice { sides } => model["lattice"] = json!(sides),
        &Origin::Regular { degree, seed } => {
            model["regular"] = degree.into();
            model["graph_seed"] = seed.into();
        }
        Origin::Given => {}
    }
    json!({ "model": model, "kernel": spins.kernel(), "n": spins.sites() })
}

/// A model of any family, and its kernel.
pub fn markov_chain(chain: &MarkovChain) -> Value {
    match &chain.family {
        Family::Ergm(ergm) => graph_model(ergm),
        Family::Spins(spins) => spin_system(spins),
        Family::Custom => json!({ "model": { "sites": chain.sites() }, "kernel": chain.kernel() }),
    }
}
