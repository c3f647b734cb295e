//! The commands about this machine.

use super::{Asked, Console, Reply, only};
use crate::diagnostics::bench::Bench;
use crate::diagnostics::verify;
use crate::engine::gpu::Adapter;
use crate::engine::{Cpu, Engine};
use crate::ensemble::{Backend, Event, Stage};
use crate::error::{Error, Result};
use crate::output::{json, machine};
use crate::store::Folder;
use serde_json::json;

const BENCH_SIZES: [u32; 5] = [1 << 6, 1 << 10, 1 << 14, 1 << 17, 1 << 20];
const BENCH_SECONDS: f64 = 0.04;

/// The CPU, and the adapters to check or to time: all of them, unless the options say otherwise. It comes last.
fn chosen_devices(asked: &mut Asked) -> Result<(Cpu, Vec<Adapter>)> {
    let execution = asked.execution();
    asked.finish()?;
    let adapters = match (execution.backend, &execution.device) {
        (Backend::Auto, None) => Adapter::all(),
        (Backend::Gpu, None) => execution.adapters().map(|_| Adapter::all())?,
        _ => execution.adapters()?,
    };
    Ok((execution.host()?, adapters))
}

pub fn devices(asked: &mut Asked, console: &Console) -> Result<()> {
    let (host, adapters) = chosen_devices(asked)?;
    let object = json::object("devices", [machine::devices_json(&adapters, &host)]);
    console.reply(Reply::plain(object, machine::devices(&adapters, &host)))
}

pub fn verify(asked: &mut Asked, console: &Console) -> Result<()> {
    let (host, adapters) = chosen_devices(asked)?;
    let checks = verify::verify(&adapters, &host, &mut |check| {
        console.show(Event::Stage(Stage::named(format!("checking {}, after {}", check.device, check.check))))
    });
    console.clear_progress();
    let checks = checks?;
    let all = Adapter::all();
    let failures = checks.iter().filter(|check| check.failure.is_some()).count();
    let fields =
        [json!({ "ok": failures == 0 }), machine::devices_json(&all, &host), json!({ "checks": checks })];
    let text = format!("{}\n\n{}", machine::devices(&all, &host), machine::checks(&checks));
    console.reply(Reply::plain(json::object("verify", fields), text))?;
    if failures == 0 {
        Ok(())
    } else {
        Err(Error::Device(format!("{failures} of {} checks failed", checks.len())))
    }
}

pub fn bench(asked: &mut Asked, console: &Console) -> Result<()> {
    let own = asked.has_target().then(|| only(asked.models()?, "target")).transpose()?;
    let sizes = asked.options.n.take().unwrap_or(BENCH_SIZES.into());
    let (seconds, out) = (asked.options.seconds.take().unwrap_or(BENCH_SECONDS), asked.options.out.take());
    let (host, adapters) = chosen_devices(asked)?;
    let bench = match own {
        Some(series) => Bench::of_model(series.chains, seconds, adapters.clone())?,
        None => Bench::new(&sizes, seconds, adapters.clone())?,
    };
    let folder = out.as_deref().map(Folder::open).transpose()?;
    folder.iter().try_for_each(machine::check_vacant)?;
    let report = bench.run(&host, &mut |row| {
        console
            .show(Event::Stage(Stage::named(format!("{}: n = {}, {} chains", row.device, row.n, row.chains))))
    });
    console.clear_progress();
    let report = report?;
    let fields = [
        json!({ "device": host.device().name }),
        machine::devices_json(&Adapter::all(), &host),
        json::fields(&report),
    ];
    let object = json::object("bench", fields);
    folder.iter().try_for_each(|folder| machine::write_bench(folder, &report, &object))?;
    console.reply(Reply::plain(object, machine::bench(&report, &adapters)))
}
