//! The commands about this machine.

use super::Reply;
use super::flags::{DeviceFlags, JsonFlags};
use super::frontend::Console;
use super::values::{self, List};
use crate::diagnostics::bench::Bench;
use crate::diagnostics::verify;
use crate::engine::Engine;
use crate::engine::gpu::Adapter;
use crate::ensemble::{Event, Execution, Stage};
use crate::output::{json, machine};
use crate::store::Folder;
use crate::{Error, Result};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct DevicesFlags {
    #[command(flatten)]
    form: JsonFlags,
}

impl DevicesFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let adapters = Adapter::all();
        let host = Execution::default().host()?;
        let object = json::object("devices", [machine::devices_json(&adapters, &host)]);
        console.reply(Reply::plain(object, machine::devices(&adapters, &host)), self.form.json)
    }
}

#[derive(Args)]
pub struct VerifyFlags {
    #[command(flatten)]
    devices: DeviceFlags,
    #[command(flatten)]
    form: JsonFlags,
}

impl VerifyFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let host = self.devices.execution().host()?;
        let adapters = self.devices.adapters()?;
        let checks = verify::verify(&adapters, &host, &mut |check| {
            console.show(Event::Stage(Stage::named(format!("{}: {}", check.device, check.check))))
        });
        console.clear_progress();
        let checks = checks?;
        let all = Adapter::all();
        let failures = checks.iter().filter(|check| check.failure.is_some()).count();
        let fields =
            [json!({ "ok": failures == 0 }), machine::devices_json(&all, &host), json!({ "checks": checks })];
        let text = format!("{}\n\n{}", machine::devices(&all, &host), machine::checks(&checks));
        console.reply(Reply::plain(json::object("verify", fields), text), self.form.json)?;
        if failures == 0 {
            Ok(())
        } else {
            Err(Error::Device(format!("{failures} of {} checks failed", checks.len())))
        }
    }
}

#[derive(Args)]
pub struct BenchFlags {
    /// The numbers of bits
    #[arg(long, value_name = "LIST", default_value = "2^6,2^10,2^14,2^17,2^20", value_parser = values::counts)]
    n: List<u32>,
    /// How long each timed run should last
    #[arg(long, value_name = "S", default_value = "0.04", value_parser = values::number, allow_negative_numbers = true)]
    seconds: f64,
    /// A folder for the timings as JSON and CSV, and their figure
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    form: JsonFlags,
    #[command(flatten)]
    devices: DeviceFlags,
}

impl BenchFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let host = self.devices.execution().host()?;
        let bench = Bench::new(&self.n.0, self.seconds, self.devices.adapters()?)?;
        let folder = self.out.as_deref().map(Folder::open).transpose()?;
        folder.iter().try_for_each(machine::check_vacant)?;
        let report = bench.run(&host, &mut |row| {
            console.show(Event::Stage(Stage::named(format!(
                "{}: n = {}, {} chains",
                row.device, row.n, row.chains
            ))))
        });
        console.clear_progress();
        let report = report?;
        let object = json::object(
            "bench",
            [
                json!({ "device": host.device().name }),
                machine::devices_json(&Adapter::all(), &host),
                json::fields(&report),
            ],
        );
        folder.iter().try_for_each(|folder| machine::write_bench(folder, &report, &object))?;
        console.reply(Reply::plain(object, machine::bench(&report)), self.form.json)
    }
}
