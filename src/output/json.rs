//! The JSON object of each command.

use super::commands::Question;
use super::tables::Joined;
use crate::engine::Device;
use crate::experiment::{Part, Record, Report, Study, with_study};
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
    fields(&summary_of(record, report))
}

/// The same, to be written as a stream.
pub(super) fn summary_of<'a>(record: &Record, report: Option<&'a Report>) -> impl Serialize + use<'a> {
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
    Joined { first: object(request.command(), [asked, run, devices(&record.devices())]), second: report }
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
