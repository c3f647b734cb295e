//! Writes the SPIR-V of the constant-θ shader, so that a GPU's compiler can count its instructions.
//!
//! `cargo run --release --example shader -- flat.spv 1024`

use flipmix::internals::Workload;
use flipmix::model::{Kernel, Model, Target};
use naga::valid::{Capabilities, ValidationFlags, Validator};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the file to write")?;
    let n = std::env::args().nth(2).ok_or("give the number of bits")?.parse()?;
    let workload = Workload::on_cube(&Model::new(n, Target::theta(0.5), Kernel::Lazy)?, n)?;
    // From about this size on, the engine has a workgroup share each chain.
    let is_shared = n > 5000;
    let module = naga::front::wgsl::parse_str(&workload.shader(is_shared).ok_or("the model has no shader")?)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::SHADER_INT64).validate(&module)?;
    // As the engine compiles it: without naga's loop counters, and without zeroing workgroup memory.
    let options = naga::back::spv::Options {
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: naga::back::spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let words = naga::back::spv::write_vec(&module, &info, &options, None)?;
    Ok(std::fs::write(path, bytemuck::cast_slice(&words))?)
}
