//! Turns the `job` of a format 1 file into that of format 2. The counts are the same in both.

use serde_json::Value;

/// Returns none if the job is not of format 1.
pub fn migrate(job: &mut Value) -> Option<()> {
    let stage = job.as_object_mut()?.remove("stage")?;
    let request = job.get_mut("request")?;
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
