//! Which fast path, and which shader, a chain on graphs takes.

mod adjacency;
mod block;
mod dyads;
mod end_tree;
mod lanes;
mod sparse;
mod stages;
mod tabulated;
mod tnt;
mod triadic;

use super::compiled::{CompiledErgm, OfWidth};
use crate::chain::{ChainSpec, Copies, Group, Overrides, generic};
use crate::graph::Graph;
use crate::kernel::proposal::{TieNoTie, Triadic, Uniform};
use crate::kernel::{Kernel, Stepper};
use crate::state::GraphLayout;
use crate::wgsl::ShaderSource;
use std::sync::{Arc, OnceLock};

pub struct ErgmOverrides {
    model: Arc<CompiledErgm>,
    /// Its table takes many logarithms, so it is made once, and only if needed.
    tnt: OnceLock<Stepper<TieNoTie>>,
}

impl ErgmOverrides {
    pub fn new(model: Arc<CompiledErgm>) -> Self {
        Self { model, tnt: OnceLock::new() }
    }

    fn advance_of_width<const WORDS: usize>(&self, group: &mut Group) {
        let stepper = Stepper::<Uniform>::new(group.spec().kernel, self.model.dyads().count() as u64);
        let observer = OfWidth::<0>(Arc::clone(&self.model));
        generic::advance_buffered(&OfWidth::<WORDS>(Arc::clone(&self.model)), &observer, &stepper, group);
    }
}

impl Overrides for ErgmOverrides {
    fn group_size(&self, spec: &ChainSpec) -> usize {
        if matches!(spec.kernel, Kernel::Tnt | Kernel::Triadic) { stages::LANES } else { 1 }
    }

    fn advance_fast(&self, group: &mut Group) {
        let spec = group.spec();
        let model = OfWidth(Arc::clone(&self.model));
        let tie_no_tie =
            || self.tnt.get_or_init(|| Stepper::new(Kernel::Tnt, self.model.dyads().count() as u64));
        match (spec.kernel, self.model.vertices().div_ceil(64)) {
            (Kernel::Tnt, _) => lanes::advance::<TieNoTie>(&model, tie_no_tie(), group),
            (Kernel::Triadic, _) => lanes::advance::<Triadic>(&model, tie_no_tie(), group),
            (kernel, _) if !kernel.is_uniform() => spec.dynamics.advance_buffered(group),
            _ if spec.copies == Copies::Single && tabulated::suits(&self.model) => {
                tabulated::advance(&model, group)
            }
            (_, 1) => self.advance_of_width::<1>(group),
            (_, 2) => self.advance_of_width::<2>(group),
            (_, 3) => self.advance_of_width::<3>(group),
            (_, 4) => self.advance_of_width::<4>(group),
            _ => spec.dynamics.advance_buffered(group),
        }
    }

    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        if !self.model.tables.has_shader() {
            return None;
        }
        let mut source = self.model.shader();
        if !spec.kernel.can_be_coupled() {
            // Picking an edge passes the groups, the vertices of one group, a row, and the bits of a word.
            let layout = GraphLayout::new(&Graph::on(self.model.dyads()));
            source.iterations_per_step += layout.degrees + GraphLayout::GROUP + layout.row_words + 36;
        }
        // The mean degree rises by at most 8 in the first number of steps, and the second is short at any density.
        const SHORT_WORK: u64 = 1 << 23;
        source.steady_steps =
            (4 * self.model.vertices() as u32).max((SHORT_WORK / self.worst_step_cost()) as u32);
        spec.kernel.acceptance().shader(&mut source);
        spec.dynamics.kernel_shader(spec, &mut source)?;
        Some(source)
    }

    fn statistics_shader(&self) -> Option<ShaderSource> {
        let mut source = self.model.rows_shader();
        self.model.counted.shader(&mut source).map(|()| source)
    }

    /// In the densest graph, a step reads one pair of rows, or one for each shared partner.
    fn worst_step_cost(&self) -> u64 {
        /// Drawing a pair and finding its threshold.
        const FIXED_COST: u64 = 8;
        let vertices = self.model.vertices();
        let rows = (self.model.tables.loops_over_neighbours() * vertices).max(1);
        FIXED_COST + (rows * vertices.div_ceil(64)) as u64
    }
}
