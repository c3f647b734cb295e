//! The triadic kernel. The pairs that have a shared partner are kept as a second graph, so that picking
//! one of them is as cheap as picking an edge.

use super::adjacency::{Adjacency, DenseGraph};
use crate::chain::Group;
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES};
use crate::flip_model::FlipModel;
use crate::graph::Graph;
use crate::kernel::Stepper;
use crate::kernel::proposal::{TieNoTie, Triadic};
use crate::model::ergm::change_tables::ChangeTables;
use crate::model::ergm::compiled::OfWidth;
use crate::rng::{self, BufferedDraws, Draws, chunks};
use crate::simd::Simd;
use crate::state::State;

type Pair = (usize, usize);

pub fn advance<const WORDS: usize>(
    model: &OfWidth<WORDS>,
    stepper: &Stepper<TieNoTie>,
    simd: Simd,
    group: &mut Group,
) {
    let segment = group.segment;
    let mut observer = Observer::new(model, &segment.spec.observable);
    simd.vectorize(
        #[inline(always)]
        || {
            for (index, state) in group.states.iter_mut().enumerate() {
                let mut draws = BufferedDraws::new(simd, segment.rng(state));
                let mut chain =
                    Chain::<WORDS>::new(simd, model.empty().unpack(&state[BODY..]), &model.0.tables, stepper);
                // Every step is a move, so the time numbers the draws.
                for (stretch, steps) in segment.stretches() {
                    for steps in chunks(steps).take_while(|_| !segment.meter.is_stopped()) {
                        draws.prepare(steps.start);
                        for t in steps {
                            chain.step(draws.coin(t), draws.uniform(t));
                        }
                    }
                    if let Some(observation) = group.recorder.slot(stretch, index) {
                        observer.observe(&chain.edges.graph, observation);
                    }
                }
                if segment.keep_states {
                    state[MOVES] = segment.to;
                    state[BODY..].copy_from_slice(&chain.edges.graph.pack());
                }
            }
        },
    );
}

struct Chain<'a, const WORDS: usize> {
    edges: DenseGraph<WORDS>,
    /// The pairs that have a shared partner.
    candidates: DenseGraph<WORDS>,
    /// Those that the present flip would add to them, or take from them.
    changing: Vec<Pair>,
    tables: &'a ChangeTables,
    stepper: &'a Stepper<TieNoTie>,
    simd: Simd,
}

impl<'a, const WORDS: usize> Chain<'a, WORDS> {
    #[inline(always)]
    fn new(simd: Simd, graph: Graph, tables: &'a ChangeTables, stepper: &'a Stepper<TieNoTie>) -> Self {
        let candidates = DenseGraph::new(simd, graph.with_shared_partner());
        Self { edges: DenseGraph::new(simd, graph), candidates, changing: Vec::new(), tables, stepper, simd }
    }

    #[inline(always)]
    fn step(&mut self, coin: bool, uniform: u64) {
        let (is_triadic, uniform) = Triadic::choose(uniform);
        let among = if is_triadic { &self.candidates } else { &self.edges };
        let count = among.edge_count();
        let (pair, uniform) = if (is_triadic | coin) & (count > 0) {
            let (end, uniform) = rng::split(uniform, 2 * count);
            (among.nth_end(self.simd, end), uniform)
        } else if is_triadic {
            return;
        } else {
            self.edges.graph.pick_site(uniform)
        };
        let (is_present, partners, own) = self.edges.own_log_odds(self.simd, self.tables, pair);
        let accepts = |log_odds: i64| uniform <= self.stepper.threshold(log_odds, is_present);

        // Most proposals fail even with the sides and the correction at their most favourable.
        let best_correction = if is_triadic {
            self.best_correction(pair, is_present)
        } else {
            self.stepper.proposal.log_removal_odds(count, is_present)
        };
        let best_sides = partners as i64 * self.tables.side_range[usize::from(!is_present)];
        if !accepts(own + best_sides + best_correction) {
            return;
        }
        let has_sides = self.tables.has_side_partners() && partners > 0;
        let log_odds = own
            + if has_sides { self.edges.side_log_odds(self.simd, self.tables, pair, is_present) } else { 0 };
        if !accepts(log_odds + best_correction) {
            return;
        }
        self.find_changing(pair, is_present);
        if is_triadic && !self.changing.is_empty() {
            let change = self.changing.len() as u32;
            let after = if is_present { count - change } else { count + change };
            let correction = Triadic::log_correction(is_present, count.into(), after.into());
            if uniform > self.stepper.threshold(log_odds + correction, is_present) {
                return;
            }
        } else if is_triadic && uniform > self.stepper.threshold(log_odds, is_present) {
            return;
        }
        self.edges.toggle(self.simd, pair, is_present);
        for &pair in &self.changing {
            self.candidates.toggle(self.simd, pair, is_present);
        }
    }

    /// A bound on the correction of a triadic move, on the side that favours its flip. An edge only ever adds
    /// candidates, which lowers its log odds, and it adds no more than it has neighbouring edges.
    #[inline(always)]
    fn best_correction(&self, (i, j): Pair, is_present: bool) -> i64 {
        /// log₂(1 + x) is at most this times x, in fixed point.
        const SLOPE: i64 = 3 << 31;
        if !is_present {
            return 0;
        }
        let graph = &self.edges.graph;
        let most = (graph.in_degree(i) + graph.degree(j)) as i64;
        let left = (i64::from(self.candidates.edge_count()) - most).max(1);
        -SLOPE * most / left
    }

    /// Lists the pairs whose first shared partner a new edge would bring, or whose only one an edge does.
    #[inline(always)]
    fn find_changing(&mut self, (i, j): Pair, is_present: bool) {
        let Self { edges: DenseGraph { graph, .. }, candidates, changing, .. } = self;
        changing.clear();
        for (row, is_after_head) in [(j, true), (graph.in_row(i), false)] {
            graph.for_shared::<WORDS>(
                row,
                row,
                #[inline(always)]
                |other| {
                    let (tail, head) = if is_after_head { (i, other) } else { (other, j) };
                    let changes = if is_present {
                        graph.share_just_one::<WORDS>(tail, graph.in_row(head))
                    } else {
                        !candidates.graph.has_of_width::<WORDS>(tail, head)
                    };
                    if changes & (tail != head) {
                        changing.push((tail, head));
                    }
                },
            );
        }
    }
}
