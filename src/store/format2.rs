//! Turns the `job` of a format 2 file into that of format 3. The counts are the same in both.

use crate::experiment::times::even;
use crate::words::Words;
use serde_json::{Value, json};

/// Returns none if the job is not of format 2.
pub fn migrate(job: &mut Value) -> Option<()> {
    let request = job.get_mut("request")?;
    let command = request.get("command")?.as_str()?.to_owned();
    let of = |name: &str, default: Value| request.get(name).cloned().unwrap_or(default);
    *request = match &command[..] {
        "run" | "spin-run" => json!({ "command": "run", "curve": curve(request.take())? }),
        "couple" | "spin-couple" => {
            json!({ "command": "couple", "coupling": of("coupling", "sites".into()), "curve": curve(request.take())? })
        }
        "exact" | "enumeration" => json!({
            "command": "exact",
            "worst": of("worst", request["start"].is_null().into()),
            "bounds": of("bounds", false.into()),
            "stationary": false,
            "curve": curve(request.take())?,
        }),
        "sweep" | "spin-sweep" => {
            let curves =
                request["runs"].as_array()?.iter().cloned().map(curve).collect::<Option<Vec<_>>>()?;
            json!({ "command": "sweep", "curves": curves, "exact": of("exact", false.into()) })
        }
        _ => with_search(request.take())?,
    };
    Some(())
}

fn curve(mut curve: Value) -> Option<Value> {
    migrate_model(curve.get_mut("model")?)?;
    if curve["times"].is_array() {
        curve["times"] = json!({ "list": curve["times"] });
    }
    if curve["pilot"].is_null() {
        curve["pilot"] = json!({ "stays_open": { "steps": 0 } });
    }
    curve.pointer_mut("/search/running").map_or(Some(()), mark_outdated)?;
    Some(curve)
}

/// A burn-in, a sample or a goodness of fit.
fn with_search(mut request: Value) -> Option<Value> {
    migrate_model(request.get_mut("model")?)?;
    for place in ["/search", "/steps/searching", "/steps/piloting/search"] {
        request.pointer_mut(place).map_or(Some(()), mark_outdated)?;
    }
    if let Some(measured) = request.pointer_mut("/steps/measured") {
        let is_proved = ["monotone", "bounding"].contains(&measured.get("basis")?.as_str()?);
        measured["is_outdated"] = (!is_proved).into();
    }
    Some(request)
}

/// Format 2 told the families apart by their fields.
fn migrate_model(model: &mut Value) -> Option<()> {
    if let Some(graph) = model.pointer_mut("/network/graph").and_then(Value::as_object_mut) {
        let edges: Vec<[u32; 2]> = serde_json::from_value(graph.remove("edges")?).ok()?;
        graph.insert("ends".into(), json!(Words(edges.into_flattened())));
    }
    let fields = model.as_object_mut()?;
    let family = if let Some(statistics) = fields.get_mut("statistics") {
        for statistic in statistics.as_array_mut()? {
            *statistic = json!([statistic["name"], shape(&statistic["shape"])]);
        }
        "graphs"
    } else if let Some(law) = fields.get_mut("law") {
        let (target, parameters) = law.as_object()?.iter().next()?;
        let mut tagged = parameters.as_object()?.clone();
        tagged.insert("target".into(), json!(target));
        *law = tagged.into();
        "spins"
    } else {
        "hypercube"
    };
    fields.insert("family".into(), family.into());
    Some(())
}

fn shape(old: &Value) -> Value {
    let Some((kind, content)) = old.as_object().and_then(|fields| fields.iter().next()) else {
        return old.clone();
    };
    let named = |field: &str, default| content[field].as_str().unwrap_or(default);
    match &kind[..] {
        "end_values" => json!({ "end_values": ["both", content] }),
        "tail_values" => json!({ "end_values": ["tails", content] }),
        "head_values" => json!({ "end_values": ["heads", content] }),
        "between" | "difference" | "matrix" => json!({ "pair_values": old }),
        "by_degree" => json!({ kind: [named("ends", "both"), content] }),
        "by_partners" => json!({ kind: [named("pairs", "tied"), named("path", "OTP"), content] }),
        _ => old.clone(),
    }
}

/// Writes out how a search's round was observed, which both formats left to the program.
fn mark_outdated(search: &mut Value) -> Option<()> {
    let round = search.get("round")?.clone();
    let steps = u32::try_from(round["steps"].as_u64()?).ok()?;
    let number = round["number"].as_f64()?;
    let is_format1 = round["is_format1"].as_bool()?;
    let (points, early, least_lags) = if is_format1 { (64, 0, 0) } else { (32, 18, 3) };
    let early = (1..=early).map(|index| (f64::from(steps / 8) * libm::exp2(-f64::from(index) / 3.0)) as u32);
    let lags =
        (0..31).map(|power| 1 << power).take_while(|&lag| lag < (steps / points).max(least_lags).min(steps));
    let mut times: Vec<_> =
        even(steps, points).into_iter().chain(early).chain(lags.map(|lag| steps - lag)).collect();
    times.sort_unstable();
    times.dedup();
    let alpha = if is_format1 { 0.05 } else { 0.05 / (number * (number + 1.0)) };
    search["outdated"] = json!({ "alpha": alpha, "lacks_diagnostics": is_format1 });
    search["chains"] = round["chains"].clone();
    search["round"] = json!({
        "number": round["number"], "began": round["number"], "times": times, "least_steps": steps,
        "chains": round["chains"], "basis": round["basis"], "pairs": round["chains"], "is_full": round["is_full"],
    });
    Some(())
}
