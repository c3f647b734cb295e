//! Completes a chain's shader with the engine's own fragments: the driver, a multiply and a layout.

use super::passes::joining_threads;
use crate::chain::layout::{BODY, CHAIN, MOVES, PAIR_DISTANCE};
use crate::chain::{ChainSpec, Copies};
use crate::rng::Stream;
use crate::wgsl::{Parameters, ShaderSource, fragment};
use std::fmt;

/// Gives the chains their starts.
pub const SPREAD_SOURCE: &str = fragment!("engine/spread");
/// Reduces the output of a dispatch.
pub const SUMMARY_SOURCE: &str = fragment!("engine/summary");

/// How a shader gets the high half of a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Multiply {
    /// With `u64`, which not every adapter has.
    Wide,
    /// From 16-bit halves.
    Split,
}

impl Multiply {
    fn source(self) -> &'static str {
        match self {
            Self::Wide => fragment!("engine/multiply_wide"),
            Self::Split => fragment!("engine/multiply_split"),
        }
    }

    /// The shader that runs bare Philox.
    pub fn probe_source(self) -> String {
        [self.source(), fragment!("engine/philox"), fragment!("engine/probe")].concat()
    }
}

impl fmt::Display for Multiply {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(if *self == Self::Wide { "u64" } else { "split" })
    }
}

/// Where states live during a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// In workgroup memory, which is fast and small.
    Workgroup,
    /// In workgroup memory too, but with one chain for the whole workgroup.
    Shared,
    /// In the storage buffer.
    Storage,
    /// There too, with a thread for each word. Chains whose steps are sweeps have only this layout.
    Words,
}

impl Layout {
    /// Every layout, the likely fastest first.
    pub const ALL: [Self; 4] = [Self::Workgroup, Self::Shared, Self::Storage, Self::Words];
}

/// The choices that change a shader's speed but not its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// How it multiplies.
    pub multiply: Multiply,
    /// Where it keeps states.
    pub layout: Layout,
    /// Threads in a workgroup.
    pub workgroup_size: usize,
}

impl Variant {
    /// The workgroup memory that it takes for a chain, or none if the chain has no such variant.
    pub fn workgroup_bytes(&self, spec: &ChainSpec, source: &ShaderSource) -> Option<usize> {
        let threads = self.workgroup_size;
        let words = match self.layout {
            layout if (layout == Layout::Words) != source.swept_words.is_some() => return None,
            Layout::Workgroup => spec.state_words() * threads,
            Layout::Shared => {
                let [fixed, per_thread] =
                    source.sharing.filter(|sharing| threads <= sharing.most_threads)?.words;
                fixed + per_thread * threads
            }
            Layout::Storage | Layout::Words => 0,
        };
        Some(4 * words)
    }

    /// The workgroups for so many chains, or under [`Layout::Words`] so many threads. They are in two
    /// dimensions, since one has room for only 65,535.
    pub fn workgroups(&self, lanes: usize) -> [usize; 2] {
        const ROW: usize = 1 << 15;
        let in_rows = |groups: usize| [groups.div_ceil(groups.div_ceil(ROW)), groups.div_ceil(ROW)];
        match self.layout {
            Layout::Shared => in_rows(lanes),
            Layout::Words => in_rows(lanes.div_ceil(self.workgroup_size)),
            Layout::Workgroup | Layout::Storage => [lanes.div_ceil(self.workgroup_size), 1],
        }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = match self.layout {
            Layout::Workgroup => "workgroup",
            Layout::Shared => "shared",
            Layout::Storage => "storage",
            Layout::Words => "words",
        };
        write!(formatter, "{}/{layout}/{}", self.multiply, self.workgroup_size)
    }
}

/// The WGSL for a chain, and the tables that it reads.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Shader {
    /// The complete source.
    pub source: String,
    pub(super) parameters: Parameters,
    pub(super) tables: Vec<u64>,
    /// The most loop iterations of one step, over threads that share a loop budget.
    pub(super) iterations_per_step: usize,
    /// As in [`ShaderSource`].
    pub(super) steady_steps: u32,
    pub(super) swept_words: Option<usize>,
}

impl Shader {
    /// Assembles the shader, if the chain has one with this layout.
    pub fn new(spec: &ChainSpec, variant: Variant) -> Option<Self> {
        /// The loops over blocks and over the moves of a block.
        const DRIVER_ITERATIONS: usize = 2;
        let is_paired = spec.copies != Copies::Single;
        let mut source = spec.shader()?;
        variant.workgroup_bytes(spec, &source)?;
        if let Some(words) = source.swept_words {
            source.number("WORDS", words);
            source.number("JOINING_THREADS", joining_threads(words));
        } else {
            source.include(fragment!("engine/dispatch"));
            source.include(fragment!("engine/uniform"));
        }
        source.include(fragment!("engine/philox"));
        source.include(variant.multiply.source());
        let per_thread = |layout| {
            [fragment!("engine/driver"), layout, source.sharing.map_or("", |sharing| sharing.per_thread)]
                .to_vec()
        };
        let of_layout = match variant.layout {
            Layout::Workgroup => per_thread(fragment!("engine/layout_workgroup")),
            Layout::Storage => per_thread(fragment!("engine/layout_storage")),
            Layout::Shared => vec![fragment!("engine/driver_shared"), source.sharing?.per_workgroup],
            Layout::Words => vec![fragment!("engine/driver_words")],
        };
        of_layout.into_iter().for_each(|fragment| source.include(fragment));
        for (name, value) in [
            ("WORKGROUP_SIZE", variant.workgroup_size),
            ("CHAIN", CHAIN),
            ("MOVES", MOVES),
            ("PAIR_DISTANCE", PAIR_DISTANCE),
            ("BODY", BODY),
            ("STATE_WORDS", spec.state_words()),
            ("COPY_WORDS", spec.copy_words),
            ("OBSERVATION", if is_paired { PAIR_DISTANCE } else { BODY }),
            ("OBSERVATION_WORDS", if is_paired { 1 } else { 2 }),
            ("COINS", Stream::Coins as usize),
            ("HIGH", Stream::High as usize),
            ("LOW", Stream::Low as usize),
        ] {
            source.number(name, value);
        }
        source.flag("PAIRED", is_paired);
        source.flag("LAZY", spec.kernel.is_lazy());
        source.flag("IN_WORKGROUP", variant.layout == Layout::Workgroup);
        Some(Self {
            source: source.assemble(),
            iterations_per_step: source.iterations_per_step + DRIVER_ITERATIONS,
            steady_steps: source.steady_steps,
            swept_words: source.swept_words,
            parameters: source.parameters,
            tables: source.tables,
        })
    }
}
