//! The JSON object of each command.

use crate::engine::gpu::Adapter;
use crate::engine::{Cpu, Device};
use crate::experiment::{Part, Record, Report, Request, Run};
use crate::model::Ergm;
use crate::simd::Simd;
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

/// What was asked, how it was run, and the answer if there is one.
pub fn record(record: &Record, report: Option<&Report>) -> Value {
    let job = record.job();
    let simulated = |value: Value| if job.request.is_simulated() { value } else { Value::Null };
    let shards = (job.part != Part::WHOLE)
        .then(|| job.part.shards())
        .map(|(held, count)| json!({ "held": held, "count": count }));
    let chains = if matches!(job.request, Request::Burnin(_)) && record.is_complete() {
        job.chains
    } else {
        record.finished()
    };
    let run = json!({
        "seed": simulated(job.seed.into()),
        "chains": simulated(chains.into()),
        "chains_asked": simulated(job.chains.into()),
        "complete": record.is_complete() && !matches!(job.part, Part::Merged { .. }),
        "shards": shards,
        "stream_version": simulated(job.stream_version.into()),
        "digest": simulated(record.digest().into()),
    });
    object(job.request.command(), [asked(&job.request), run, devices(&record.devices()), fields(&report)])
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

/// This machine's adapters and CPU paths.
pub fn machine(adapters: &[Adapter], host: &Cpu) -> Value {
    let adapter = |(index, adapter): (usize, &Adapter)| {
        json!({
            "index": index,
            "name": adapter.name(),
            "software": adapter.is_software(),
            "driver": adapter.driver(),
            "u64": adapter.has_u64(),
            "workgroup_bytes": adapter.workgroup_bytes(),
            "pci_address": adapter.pci_address(),
        })
    };
    json!({
        "os": std::env::consts::OS,
        "arch": std::env::consts::ARCH,
        "adapters": adapters.iter().enumerate().map(adapter).collect::<Vec<_>>(),
        "cpu": { "simd": Simd::available().iter().map(Simd::to_string).collect::<Vec<_>>(), "threads": host.threads() },
    })
}

/// A graph model and its kernel.
pub fn graph_model(model: &Ergm) -> Value {
    let vertices = model.statistics().vertices();
    json!({
        "model": { "formula": model.formula(), "coef": model.coefficients(), "vertices": vertices },
        "kernel": model.kernel(),
        "vertices": vertices,
    })
}

fn asked(request: &Request) -> Value {
    let on_cube = |run: &Run| json!({ "model": run.model, "kernel": run.model.kernel(), "n": run.model.n(), "start": run.start, "steps": run.steps() });
    let with = |mut common: Value, name: &str, value: Value| {
        common[name] = value;
        common
    };
    match request {
        Request::Run(run) => on_cube(run),
        Request::Exact(solve) if solve.worst => with(on_cube(&solve.run), "start", "worst".into()),
        Request::Exact(solve) => on_cube(&solve.run),
        Request::Couple(couple) => with(on_cube(&couple.run), "coupling", fields(&couple.coupling)),
        Request::Sweep(sweep) => {
            let (models, starts): (Vec<_>, Vec<_>) =
                sweep.runs.iter().map(|run| (&run.model, run.start)).unzip();
            json!({ "model": models, "kernel": models[0].kernel(), "start": starts, "exact": sweep.exact })
        }
        Request::Sample(sample) => with(graph_model(&sample.model), "start", fields(&sample.start)),
        Request::Burnin(search) => {
            let common = with(graph_model(&search.model), "start", fields(&search.starts));
            with(with(common, "eps", search.tolerance.into()), "max_steps", search.max_steps.into())
        }
    }
}
