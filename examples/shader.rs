//! Writes the SPIR-V of a shader, so that a GPU's compiler can count its instructions. A number of bits
//! gives that of constant θ, and sides such as `32x32` that of the Ising model on a torus. A kernel may follow those.
//!
//! `cargo run --release --example shader -- flat.spv 1024`

use flipmix::graph::Interactions;
use flipmix::internals::Workload;
use flipmix::model::{Kernel, Model, SpinLaw, Spins, Target};
use naga::valid::{Capabilities, ValidationFlags, Validator};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the file to write")?;
    let size = std::env::args().nth(2).ok_or("give the number of bits, or the sides")?;
    let sides: Vec<u32> = size.split('x').map(str::parse).collect::<Result<_, _>>()?;
    let kernel = std::env::args().nth(3).map_or(Ok(Kernel::Glauber), |name| name.parse())?;
    let workload = match sides[..] {
        [n] => Workload::new(Model::new(n, Target::theta(0.5), Kernel::Lazy)?, n)?,
        _ => Workload::new(Spins::new(Interactions::lattice(&sides)?, SpinLaw::ising(0.3), kernel)?, 0)?,
    };
    // From about this size on, the engine has a workgroup share each chain.
    let is_shared = matches!(sides[..], [n] if n > 5000);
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
