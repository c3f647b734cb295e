//! The inputs of `shaders/model/spins_bit_lattice.wgsl`.

use super::{BitLattice, Masks, Outside};
use crate::chain::{ChainSpec, Copies};
use crate::kernel::checkerboard::{BLOCKS, has_one};
use crate::rng::{LANES, Stream, join};
use crate::wgsl::{ShaderSource, fragment};

/// Each sweep is two passes, and the host records them all before the first one runs.
const MOST_SWEEPS: u32 = 1024;

impl BitLattice {
    /// Completes a shader that has the inputs of the states.
    pub fn shader(&self, mut source: ShaderSource, spec: &ChainSpec) -> ShaderSource {
        source.include(fragment!("model/spins_bit_lattice"));
        for (axis, name) in ["SIDE_X", "SIDE_Y", "SIDE_Z"].into_iter().enumerate() {
            source.number(name, self.axes.get(axis).map_or(1, |axis| axis.side as usize));
        }
        source.flag("WRAPS", self.outside == Outside::FirstSite);
        source.flag("OUTSIDE_IS_HALF", self.outside == Outside::Half);
        source.flag("OUTSIDE_IS_ONE", self.outside == Outside::One);
        source.flag("READS_OTHER_COPY", self.repels && spec.copies != Copies::Single);
        let of_word = |masks: &[Masks], word: usize| {
            let (Masks { present, odd, ends: [x, y, z], .. }, lane) = (&masks[word / LANES], word % LANES);
            [[present, odd], x.each_ref(), y.each_ref(), z.each_ref()]
                .map(|[low, high]| join(high[lane], low[lane]))
        };
        source.table(
            "MASKS",
            self.masks.iter().flat_map(|masks| (0..self.words).flat_map(move |word| of_word(masks, word))),
        );
        let planes = (0..BLOCKS)
            .flat_map(|block| self.thresholds.iter().map(move |&threshold| planes_of(threshold, block)));
        source.table("THRESHOLD_PLANES", planes.flat_map(|[a, b, c, d]| [join(b, a), join(d, c)]));
        source.number("LEVELS", self.thresholds.len());
        source.number("BLOCKS", BLOCKS as usize);
        source.number("PLANES", Stream::Planes as usize);
        source.swept_words = Some(self.words);
        source.iterations_per_step = self.words;
        source.steady_steps = MOST_SWEEPS;
        source
    }
}

/// For each plane of a block, all ones if a threshold has a one there.
fn planes_of(threshold: u64, block: u32) -> [u32; 4] {
    [0, 1, 2, 3].map(|plane| if has_one(threshold, 4 * block + plane) { u32::MAX } else { 0 })
}
