//! Each device's rate of bare Philox words. A move needs at least one, so this limits all kernels.

use super::stopwatch::{Rate, seconds};
use crate::engine::{Cpu, Gpu};
use crate::error::Result;
use crate::rng;
use crate::rng::{CHUNK, fill_words};
use std::hint::black_box;

/// Doubles the work until it takes long enough to time. `run` does some units and counts its words.
fn words_per_second(target: f64, mut run: impl FnMut(u32) -> Result<usize>) -> Result<f64> {
    let mut units = 16;
    // A first run may compile a shader, and any run may be disturbed, so the faster of two counts.
    while seconds(|| run(units))?.0.min(seconds(|| run(units))?.0) < target / 2.0 {
        units *= 2;
    }
    Ok(Rate::measure(5, || seconds(|| run(units)).map(|(seconds, words)| words as f64 / seconds))?.median)
}

pub fn on_reference(target: f64) -> Result<f64> {
    words_per_second(target, |blocks| {
        Ok((0..blocks).map(|block| black_box(rng::philox(black_box([0, block, 0, 0]), [1, 2])).len()).sum())
    })
}

pub fn on_cpu(cpu: &Cpu, target: f64) -> Result<f64> {
    let fill = |chunks: u32| {
        let keys = rng::round_keys([1, 2]);
        let mut words = [0; CHUNK];
        (0..chunks).for_each(|chunk| fill_words(cpu.simd(), [chunk, 0, 0, 0], &keys, black_box(&mut words)));
        chunks as usize * CHUNK
    };
    words_per_second(
        target,
        |chunks| Ok(cpu.install(|| rayon::broadcast(|_| fill(chunks)).into_iter().sum())),
    )
}

/// Many threads with short loops, which also keeps within a software driver's loop budget.
pub fn on_gpu(gpu: &Gpu, target: f64) -> Result<f64> {
    const MOST_THREADS: u32 = 1 << 18;
    let probe = gpu.philox_probe(gpu.multiplies()[0])?;
    words_per_second(target, |units| {
        let threads = units.min(MOST_THREADS) as usize;
        let blocks = 1024 * units.div_ceil(MOST_THREADS);
        Ok(probe.run([0; 4], [1, 2], blocks, threads)?.len() * 4 * blocks as usize)
    })
}
