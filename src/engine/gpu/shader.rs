//! Assembles a shader from the fragments in `shaders/`, with the model baked in as constants.

use crate::engine::coupled::MAX_REDRAWS;
use crate::model::process::{BODY, CHAIN, MOVES, PAIR_DISTANCE};
use crate::model::{Cube, GraphChain, Kernel, Process, Thresholds};
use crate::rng::Stream;
use std::fmt::{self, Write};

macro_rules! fragments {
    ($($name:literal),+) => { concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),+) };
}

/// Copies one start to all chains.
pub const SPREAD_SOURCE: &str = fragments!("spread");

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
            Self::Wide => fragments!("multiply_wide", "philox"),
            Self::Split => fragments!("multiply_split", "philox"),
        }
    }

    /// The shader that runs bare Philox.
    pub fn probe_source(self) -> String {
        [self.source(), fragments!("probe")].concat()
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
    /// The workgroup memory that it takes for a process.
    pub fn workgroup_bytes(&self, process: &Process) -> usize {
        if self.layout == Layout::Workgroup { 4 * process.state_words() * self.workgroup_size } else { 0 }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = if self.layout == Layout::Workgroup { "workgroup" } else { "storage" };
        write!(formatter, "{}/{layout}/{}", self.multiply, self.workgroup_size)
    }
}

/// The WGSL for a process, and the tables that it reads.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Shader {
    /// The complete source.
    pub source: String,
    pub(super) tables: Vec<u64>,
    /// The most loop iterations of one step, over threads that share a loop budget.
    pub(super) iterations_per_step: usize,
}

impl Shader {
    /// Assembles the shader.
    pub fn new(process: &Process, variant: Variant) -> Self {
        let is_paired = !matches!(process, Process::Cube(_) | Process::Graph { .. });
        // No table starts at 0, which the shader takes for "absent".
        let mut shader = Self { tables: vec![0], iterations_per_step: 2, ..Self::default() };
        shader.numbers([
            ("CHAIN", CHAIN),
            ("MOVES", MOVES),
            ("PAIR_DISTANCE", PAIR_DISTANCE),
            ("BODY", BODY),
        ]);
        shader.numbers([
            ("COINS", Stream::Coins as usize),
            ("HIGH", Stream::High as usize),
            ("LOW", Stream::Low as usize),
        ]);
        shader.numbers([
            ("WORKGROUP_SIZE", variant.workgroup_size),
            ("STATE_WORDS", process.state_words()),
            ("COPY_WORDS", (process.state_words() - BODY) >> usize::from(is_paired)),
            ("RECORD", if is_paired { PAIR_DISTANCE } else { BODY }),
            ("OBSERVATION_WORDS", if is_paired { 1 } else { 2 }),
        ]);
        shader.constant("PAIRED", is_paired);
        shader.constant("IN_WORKGROUP", variant.layout == Layout::Workgroup);
        for kernel in Kernel::ALL {
            shader.constant(&kernel.name().to_uppercase(), kernel == process.kernel());
        }
        match process {
            Process::Cube(cube) | Process::SitesPair(cube, _) | Process::TwoStagePair(cube, _) => {
                shader.describe_cube(cube)
            }
            Process::Graph { chain, .. } => shader.describe_graphs(chain, 1),
            Process::GraphPair { chain, lag, .. } => {
                let spares = if chain.kernel == Kernel::Metropolis { MAX_REDRAWS as usize } else { 0 };
                shader.describe_graphs(chain, 2 + 2 * spares);
                shader.numbers([
                    ("LAG", *lag as usize),
                    ("REDRAW", Stream::Redraw as usize),
                    ("MAX_REDRAWS", spares),
                ]);
            }
        }
        let layout = match variant.layout {
            Layout::Workgroup => fragments!("layout_workgroup"),
            Layout::Storage => fragments!("layout_storage"),
        };
        let rule = match process {
            Process::Cube(Cube { thresholds: Thresholds::Flat(_), .. }) => fragments!("rule_flat"),
            Process::Cube(_) => fragments!("each_move", "cube", "rule_levels"),
            Process::SitesPair(..) => fragments!("each_move", "cube", "rule_sites"),
            Process::TwoStagePair(..) => fragments!("each_move", "rule_two_stage"),
            Process::Graph { .. } => fragments!("each_move", "fixed", "graph", "rule_graph"),
            Process::GraphPair { .. } => fragments!("each_move", "fixed", "graph", "rule_graph_pair"),
        };
        shader.source.extend([fragments!("driver", "uniform"), variant.multiply.source(), layout, rule]);
        shader
    }

    fn describe_cube(&mut self, cube: &Cube) {
        self.numbers([("N", cube.n as usize), ("START", cube.start as usize)]);
        self.numbers([("ONES", Cube::ONES), ("DISTANCE", Cube::DISTANCE), ("BITS", Cube::BITS)]);
        self.constant("FLAT", matches!(cube.thresholds, Thresholds::Flat(_)));
        for (name, bit) in [("UP", false), ("DOWN", true)] {
            let threshold = cube.threshold(0, bit);
            self.constant(name, format_args!("vec2({}u, {}u)", threshold as u32, threshold >> 32));
        }
        if let Thresholds::ByLevel(levels) = &cube.thresholds {
            self.tables = levels.as_flattened().to_vec();
        }
    }

    fn describe_graphs(&mut self, chain: &GraphChain, gains_per_step: usize) {
        let weights = &chain.weights;
        let degrees = chain.degree_words();
        let row_words = chain.vertices.div_ceil(32);
        self.numbers([("VERTICES", chain.vertices), ("ROW_WORDS", row_words), ("GROUP", GraphChain::GROUP)]);
        self.numbers([
            ("DEGREES", degrees.start),
            ("ROWS", degrees.end),
            ("CLASS_TABLES", weights.by_class.len()),
        ]);
        for (name, entries) in [("POWER", &chain.curves.power[..]), ("SOFTPLUS", &chain.curves.softplus[..])]
        {
            self.table(name, entries.iter().map(|&[value, drop]| crate::rng::join(drop, value)));
        }
        for (name, entries) in [
            ("BY_PARTNERS", &weights.by_partners),
            ("BY_VERTEX", &weights.by_vertex),
            ("BY_DEGREE", &weights.by_degree),
            ("BY_SIDE_PARTNERS", &weights.by_side_partners),
            ("REMOVAL_ODDS", &chain.removal_odds),
        ] {
            self.table(name, entries.iter().map(|&entry| entry as u64));
        }
        let classes = weights.by_class.iter().flat_map(|(classes, weight)| {
            std::iter::once(*weight as u64).chain(classes.iter().map(|&class| class.into()))
        });
        self.table("BY_CLASS", classes);

        let sides = if weights.by_side_partners.is_empty() { 0 } else { row_words * 33 * (row_words + 2) };
        let search =
            if chain.kernel == Kernel::Tnt { degrees.start + GraphChain::GROUP + row_words + 36 } else { 0 };
        self.iterations_per_step +=
            search + gains_per_step * (row_words + weights.by_class.len() + sides + 4);
    }

    fn table(&mut self, name: &str, entries: impl Iterator<Item = u64>) {
        let first = self.tables.len();
        self.tables.extend(entries);
        self.numbers([(name, if self.tables.len() == first { 0 } else { first })]);
    }

    fn numbers<const N: usize>(&mut self, numbers: [(&str, usize); N]) {
        for (name, number) in numbers {
            self.constant(name, format_args!("{number}u"));
        }
    }

    fn constant(&mut self, name: &str, value: impl fmt::Display) {
        writeln!(self.source, "const {name} = {value};").expect("a String takes any text");
    }
}
