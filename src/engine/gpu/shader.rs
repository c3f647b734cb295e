//! Completes a chain's shader with the engine's own fragments: the driver, a multiply and a layout.

use crate::chain::layout::{BODY, CHAIN, MOVES, PAIR_DISTANCE};
use crate::chain::{ChainSpec, Copies};
use crate::rng::Stream;
use crate::wgsl::fragment;
use std::fmt;

/// Copies one start to all chains.
pub const SPREAD_SOURCE: &str = fragment!("engine/spread");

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
    /// In the storage buffer.
    Storage,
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
    /// The workgroup memory that it takes for a chain.
    pub fn workgroup_bytes(&self, spec: &ChainSpec) -> usize {
        if self.layout == Layout::Workgroup { 4 * spec.state_words() * self.workgroup_size } else { 0 }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = if self.layout == Layout::Workgroup { "workgroup" } else { "storage" };
        write!(formatter, "{}/{layout}/{}", self.multiply, self.workgroup_size)
    }
}

/// The WGSL for a chain, and the tables that it reads.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Shader {
    /// The complete source.
    pub source: String,
    pub(super) tables: Vec<u64>,
    /// The most loop iterations of one step, over threads that share a loop budget.
    pub(super) iterations_per_step: usize,
}

impl Shader {
    /// Assembles the shader, if the chain's family has one.
    pub fn new(spec: &ChainSpec, variant: Variant) -> Option<Self> {
        /// The loops over blocks and over the moves of a block.
        const DRIVER_ITERATIONS: usize = 2;
        let is_paired = spec.copies != Copies::Single;
        let mut source = spec.shader()?;
        source.include(fragment!("engine/driver"));
        source.include(fragment!("engine/uniform"));
        source.include(fragment!("engine/philox"));
        source.include(variant.multiply.source());
        source.include(match variant.layout {
            Layout::Workgroup => fragment!("engine/layout_workgroup"),
            Layout::Storage => fragment!("engine/layout_storage"),
        });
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
            tables: source.tables,
        })
    }
}
