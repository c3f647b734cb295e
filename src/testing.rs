//! What the tests of several layers need.

#[cfg(feature = "gpu")]
use crate::Simd;
#[cfg(feature = "gpu")]
use crate::engine::{Cpu, Gpu, gpu::Adapter};
use proptest::test_runner::{Config, RngSeed};
use std::io::Write;

/// Property tests draw the same cases every time.
pub fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The first adapter. Without one, the test says that it did not run; or it fails, if
/// `FLIPMIX_REQUIRE_GPU` is set.
#[cfg(feature = "gpu")]
pub fn gpu() -> Option<Gpu> {
    gpu_with_host(Cpu::new(Simd::best(), 1).unwrap())
}

/// The same, with these threads to bin its observations.
#[cfg(feature = "gpu")]
pub fn gpu_with_host(host: Cpu) -> Option<Gpu> {
    let Some(adapter) = Adapter::all().into_iter().next() else {
        assert!(std::env::var_os("FLIPMIX_REQUIRE_GPU").is_none(), "no GPU adapter was found");
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        // The test harness would capture `eprintln!`.
        std::io::stderr()
            .write_all(format!("GPU TEST DID NOT RUN, as there is no adapter: {test}\n").as_bytes())
            .unwrap();
        return None;
    };
    Some(Gpu::new(&adapter, host).unwrap())
}
