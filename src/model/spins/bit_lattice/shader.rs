//! The inputs of `shaders/model/spins_bit_lattice.wgsl`.

use super::{BitLattice, Masks, Outside};
use crate::chain::{ChainSpec, Copies};
use crate::kernel::checkerboard::BLOCKS;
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
        let blocks = self
            .levels_with_one
            .map(|planes| planes.iter().rfold(0, |all, &levels| all << 16 | u64::from(levels)));
        for (name, block) in
            ["FIRST_BLOCK", "SECOND_BLOCK", "THIRD_BLOCK", "FOURTH_BLOCK"].into_iter().zip(blocks)
        {
            source.wide_number(name, block);
        }
        source.table("LEVELS_WITH_ONE", blocks);
        source.number("BLOCKS", BLOCKS as usize);
        source.number("PLANES", Stream::Planes as usize);
        source.swept_words = Some(self.words);
        source.iterations_per_step = self.words;
        source.steady_steps = MOST_SWEEPS;
        source
    }
}
