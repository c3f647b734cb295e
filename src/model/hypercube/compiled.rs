//! A hypercube chain compiled to integer thresholds, and the ensembles that it can make.

use super::stationary::TWO_TO_64;
use super::two_stage::TwoStage;
use super::{LevelLaw, Model, fast_constant, fast_levels};
use crate::chain::{ChainSpec, Copies, Group, Observable, Overrides, Simulator, Starts};
use crate::fixed::Fixed;
use crate::flip_model::FlipModel;
use crate::kernel::Pairing;
use crate::state::{Bits, CountedBits, State};
use crate::wgsl::{ShaderSource, WorkgroupForms, fragment, workgroup_words};
use std::sync::Arc;

/// The greatest uniform that accepts a flip.
#[derive(Clone)]
pub enum Thresholds {
    /// For a zero and for a one, at every level.
    Constant([u64; 2]),
    /// For a one and for a zero, by the number of ones.
    ByLevel(Arc<[[u64; 2]]>),
}

/// A [`Model`] and its start, ready to simulate.
#[derive(Clone)]
pub struct Cube {
    pub model: Arc<Model>,
    pub n: u32,
    /// The chains start with this many of their first bits set.
    pub start: u32,
    pub thresholds: Thresholds,
}

impl Cube {
    /// Compiles a model for a start with `start` ones. Its kernel must be uniform.
    pub fn new(model: &Model, start: u32) -> Arc<Self> {
        assert!(model.kernel().is_uniform() && start <= model.n());
        let n = model.n();
        // The cast saturates, so a certain event gets the greatest uniform.
        let at = |ones| model.acceptances(ones).map(|chance| (chance * TWO_TO_64) as u64);
        let thresholds = match model.target().constant_theta() {
            Some(_) => Thresholds::Constant([at(0)[0], at(n)[1]]),
            None => Thresholds::ByLevel((0..=n).map(at).map(|[up, down]| [down, up]).collect()),
        };
        Arc::new(Self { model: Arc::new(model.clone()), n, start, thresholds })
    }

    /// Single chains, of which (S, d) is observed.
    pub fn single(self: &Arc<Self>) -> ChainSpec {
        let starts = Starts::all_at(self.empty().with_ones(self.start.into()).pack());
        let observable = Observable::Counts { sites: self.n, start_ones: self.start };
        self.simulator().spec(Copies::Single, starts, observable)
    }

    /// A chain and a stationary copy, which share each step's site and uniform. The chain has the cube's own
    /// start, unless it `is_random`.
    pub fn sites_pair(self: &Arc<Self>, is_random: bool) -> ChainSpec {
        let starts = self.with_stationary_copy(is_random, |state| state.pack());
        self.simulator().spec(Copies::Pair(Pairing::default()), starts, Observable::PairDistance)
    }

    /// The same under the [two-stage coupling](TwoStage).
    pub fn two_stage_pair(self: &Arc<Self>, is_random: bool) -> ChainSpec {
        let thresholds = [false, true].map(|is_one| self.threshold_at(0, is_one));
        let coupling = Arc::new(TwoStage { n: self.n, start: self.start, thresholds });
        ChainSpec {
            kernel: self.model.kernel(),
            copies: Copies::Pair(Pairing::default()),
            copy_words: TwoStage::COPY_WORDS,
            starts: self.with_stationary_copy(is_random, TwoStage::pack),
            observable: Observable::PairDistance,
            dynamics: coupling.clone(),
            overrides: coupling,
        }
    }

    pub fn simulator(self: &Arc<Self>) -> Simulator {
        Simulator::new(Arc::clone(self), self.model.kernel(), self.clone())
    }

    fn with_stationary_copy(&self, is_random: bool, pack: fn(&CountedBits) -> Vec<u32>) -> Starts {
        let Self { n, start, .. } = *self;
        let law = LevelLaw::new(&self.model);
        Starts::Random(Arc::new(move |rng| {
            let mut uniforms = rng.start_uniforms();
            let stationary = law.draw(n, &mut uniforms);
            let moving =
                if is_random { Bits::uniform(n, uniforms) } else { stationary.with_ones(start.into()) };
            [moving, stationary].map(|bits| pack(&CountedBits { bits, start })).concat()
        }))
    }

    #[inline(always)]
    pub fn threshold_at(&self, ones: u32, is_one: bool) -> u64 {
        match &self.thresholds {
            Thresholds::Constant(pair) => pair[usize::from(is_one)],
            Thresholds::ByLevel(levels) => levels[ones as usize][usize::from(!is_one)],
        }
    }

    /// A shader with the inputs that all of the hypercube's fragments share.
    pub fn shader_inputs(&self) -> ShaderSource {
        let mut source = self.empty().shader_inputs();
        source.parameters.thresholds = [false, true].map(|is_one| self.threshold_at(0, is_one));
        source
    }

    /// How a workgroup can share a chain under constant θ.
    fn sharing(&self, source: &mut ShaderSource) -> WorkgroupForms {
        /// The shader packs a site into 18 bits.
        const MOST_SITES: u32 = 1 << 18;
        const MOST_MARK_WORDS: usize = 2048;
        let words = crate::bits::words_for(self.n);
        let mark_words = words.next_power_of_two().min(MOST_MARK_WORDS);
        source.number("MARK_WORDS", mark_words);
        // T threads make 4T moves in a round, of which about 8T²/marks pairs clash. This allows four.
        let most_threads = (16 * mark_words).isqrt();
        WorkgroupForms {
            per_thread: fragment!("model/hypercube_per_thread"),
            per_workgroup: fragment!("model/hypercube_shared"),
            // The bits, the marks, and four counters.
            words: [workgroup_words(&[words, mark_words, 1, 1, 1, 1]), 8],
            most_threads: if self.n <= MOST_SITES { most_threads } else { 0 },
        }
    }
}

impl FlipModel for Cube {
    type State = CountedBits;

    fn empty(&self) -> CountedBits {
        CountedBits::zeros(self.n, self.start)
    }

    fn log_odds(&self, state: &CountedBits, site: usize) -> Fixed {
        Fixed::from_nats(self.model.log_ratio(state.ones() as u32 - u32::from(state.get(site))))
    }

    fn statistic_names(&self) -> Vec<String> {
        vec!["ones".into()]
    }

    fn statistics(&self, state: &CountedBits, values: &mut [f64]) {
        values[0] = state.ones() as f64;
    }

    fn extremes(&self) -> Option<[CountedBits; 2]> {
        let is_monotone = self.model.target().constant_theta().is_some()
            || (0..self.n).map(|level| self.model.log_ratio(level)).is_sorted();
        is_monotone.then(|| [self.empty(), self.empty().with_ones(self.n.into())])
    }

    #[inline(always)]
    fn threshold(&self, state: &CountedBits, is_one: bool) -> Option<u64> {
        Some(self.threshold_at(state.ones() as u32, is_one))
    }
}

impl Overrides for Cube {
    fn group_size(&self, spec: &ChainSpec) -> usize {
        match (spec.copies, &self.thresholds) {
            (Copies::Single, Thresholds::ByLevel(_)) => fast_levels::LANES,
            _ => 1,
        }
    }

    fn advance_fast(&self, group: &mut Group) {
        let spec = group.spec();
        match (spec.copies, &self.thresholds) {
            (Copies::Single, &Thresholds::Constant(pair)) => {
                fast_constant::advance(self.n, self.start, pair, group)
            }
            (Copies::Single, Thresholds::ByLevel(table)) => {
                fast_levels::advance(self.n, self.start, table, group)
            }
            (Copies::Pair(_), _) => spec.dynamics.advance_buffered(group),
        }
    }

    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        let mut source = self.shader_inputs();
        let by_level = match (spec.copies, &self.thresholds) {
            (Copies::Single, Thresholds::Constant(thresholds)) => {
                source.include(fragment!("model/hypercube_constant"));
                let [raises, lowers] = thresholds.map(|threshold| (threshold >> 32) as u32 == u32::MAX);
                source.flag("RAISES", raises);
                source.flag("LOWERS", lowers);
                source.sharing = Some(self.sharing(&mut source));
                return Some(source);
            }
            (_, Thresholds::Constant(_)) => &[],
            (_, Thresholds::ByLevel(levels)) => levels.as_flattened(),
        };
        source.include(fragment!("model/bits"));
        source.include(fragment!("model/hypercube"));
        source.table("BY_LEVEL", by_level.iter().copied());
        spec.dynamics.kernel_shader(spec, &mut source)?;
        Some(source)
    }

    fn statistics_shader(&self) -> Option<ShaderSource> {
        let mut source = self.empty().shader_inputs();
        source.include(fragment!("model/hypercube_statistics"));
        Some(source)
    }

    fn worst_step_cost(&self) -> u64 {
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::proposal::Uniform;
    use crate::kernel::{Kernel, Stepper};
    use crate::model::Target;

    #[test]
    fn the_tabulated_thresholds_are_those_of_the_generic_step() {
        for kernel in Kernel::ALL.into_iter().filter(|kernel| kernel.is_uniform()) {
            for target in [Target::theta(0.3), Target::CurieWeiss { beta: 1.5, field: 0.2 }] {
                let cube = Cube::new(&Model::new(9, target, kernel).unwrap(), 9);
                let stepper = Stepper::<Uniform>::new(kernel, 9);
                for (ones, site) in (0..=9).flat_map(|ones| [(ones, 0), (ones, 8)]) {
                    let state = cube.empty().with_ones(ones);
                    let generic = stepper.threshold(cube.log_odds(&state, site).0, state.get(site));
                    let tabulated = cube.threshold(&state, state.get(site)).unwrap();
                    assert!((generic as f64 / tabulated as f64 - 1.0).abs() < 1e-5, "{kernel}, {ones} ones");
                }
            }
        }
    }
}
