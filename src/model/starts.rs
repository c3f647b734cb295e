//! What a [`Start`] means for a model, and what it is called there.

use super::{Draw, LevelLaw, MarkovChain, Model};
use crate::chain::{ChainSpec, Copies, Observable, Start, Starts};
use crate::error::{Result, invalid, require};
use crate::graph::Graph;
use crate::kernel::Pairing;
use crate::rng::ChainRng;
use crate::state::{Bits, State};
use crate::text::count;
use std::sync::Arc;

/// The random states that must be allowed, for a random start to be.
const TRIED_DRAWS: u32 = 8;

impl MarkovChain {
    /// As [`Family::slow_starts`](super::Family::slow_starts).
    pub(crate) fn slow_starts(&self) -> Vec<(Start, Option<&'static str>)> {
        let of_lumped = |model: &Model| vec![(Start::with_ones(model.slower_end(), model.n()), None)];
        self.lumped().map_or_else(|| self.family.slow_starts(), of_lumped)
    }

    pub(crate) fn slow_start(&self) -> Start {
        self.slow_starts().swap_remove(0).0
    }

    pub(crate) fn is_slow_start(&self, start: &Start) -> bool {
        match self.lumped() {
            Some(model) => self.ones_of(start).is_some_and(|ones| model.is_slow_start(ones)),
            None => self.family.is_slow_start(start),
        }
    }

    /// The start that is this graph.
    pub fn start_of_graph(&self, graph: &Graph) -> Result<Start> {
        let fits = self.network().is_some_and(|network| network.dyads() == graph.dyads());
        require!(
            fits,
            "the start is a {} graph on {} vertices, and no state of this model",
            graph.kind(),
            graph.vertices()
        );
        Ok(graph.to_bits().into())
    }

    /// What the chains start with, unless the model rules it out.
    pub(crate) fn starts(&self, start: &Start) -> Result<Starts> {
        self.sparse().map_or(Ok(()), |sparse| sparse.check_start(start))?;
        if *start != Start::Random {
            return self.state_of(start).map(Starts::all_at);
        }
        let sites = self.sites();
        if let Some(ones) = self.family.fixed_ones() {
            return Ok(self.drawn_starts(draws_by_level(LevelLaw::certain(ones), sites)));
        }
        let starts = self.drawn_starts(Arc::new(move |rng| Bits::uniform(sites, rng.start_uniforms())));
        if let Some(barrier) = self.family.barrier() {
            return Err(invalid!(
                "a random start may be one that {barrier} rules out; {}",
                self.advice_on_start()
            ));
        }
        // Otherwise the families forbid too many ones or too few. A model of the user's own may forbid anything, so some draws are tried.
        let ends = [0, sites.into()].map(|ones| self.simulator.model.with_ones(ones));
        let mut tried = ends.into_iter().chain((0..TRIED_DRAWS).map(|id| starts.of(ChainRng::new(0, id))));
        match tried.find_map(|state| self.simulator.model.violation(&state)) {
            Some(violation) => {
                Err(invalid!("a random start may be one that {violation}; {}", self.advice_on_start()))
            }
            None => Ok(starts),
        }
    }

    /// The packed state of a start that all chains share, unless the model rules it out.
    pub(crate) fn state_of(&self, start: &Start) -> Result<Vec<u32>> {
        let state = if *start == Start::Checkerboard {
            let sites = self.family.checkerboard().ok_or_else(|| {
                invalid!(
                    "this graph has a cycle of odd length, so it has no checkerboard; give a `start_file`"
                )
            })?;
            self.simulator.model.with_sites(&sites)
        } else {
            self.simulator.initial(start)?
        };
        let Some(violation) = self.simulator.model.violation(&state) else { return Ok(state) };
        Err(invalid!("the {} start {violation}; {}", self.start_name(start), self.advice_on_start()))
    }

    fn advice_on_start(&self) -> &'static str {
        let model = &self.simulator.model;
        let allows = |ones| model.violation(&model.with_ones(ones)).is_none();
        match (allows(0), allows(self.sites().into()), self.network().is_some()) {
            (true, _, true) => "use `start = empty`",
            (true, _, false) => "use `start = zeros`",
            (false, true, true) => "use `start = complete`",
            (false, true, false) => "use `start = ones`",
            _ if self.sparse().is_some()
                && model.observed().is_some_and(|state| model.violation(&state).is_none()) =>
            {
                "use `start = observed`"
            }
            _ if self.family.fixed_ones().is_some() => {
                "leave out the start, use `start = random`, or change `density`"
            }
            (false, false, _) => "if the model allows any state, give one as `start_file`",
        }
    }

    /// A start under its plainest name, so that one state always gives the same request.
    pub(crate) fn plainly(&self, start: Start) -> Result<Start> {
        self.starts(&start)?;
        let is_by_ones = |&ones: &u32| match start {
            Start::Given(_) => {
                self.simulator.initial(&start).ok() == Some(self.simulator.model.with_ones(ones.into()))
            }
            _ => start.leading_ones(self.sites()).is_some(),
        };
        Ok(self
            .ones_of(&start)
            .filter(is_by_ones)
            .map_or(start.clone(), |ones| Start::with_ones(ones, self.sites())))
    }

    /// Each chain starts from its own draw of π, if that needs no steps.
    pub(crate) fn stationary_starts(&self) -> Option<Starts> {
        if let Some(sparse) = self.sparse() {
            return sparse.stationary_starts();
        }
        let by_levels = || Some(draws_by_level(self.levels()?, self.sites()));
        self.family.direct_draws().or_else(by_levels).map(|draw| self.drawn_starts(draw))
    }

    fn drawn_starts(&self, draw: Draw) -> Starts {
        let model = Arc::clone(&self.simulator.model);
        Starts::Random(Arc::new(move |rng| model.with_sites(&draw(rng))))
    }

    /// Pairs whose chance to be apart bounds the distance from a start. Either they enclose every start, or
    /// one copy begins at that one, and the other at a draw from π.
    pub(crate) fn bounding_pairs(&self, start: &Start) -> Option<ChainSpec> {
        let with_stationary_copy = || {
            let copies = [self.starts(start).ok()?, self.drawn_starts(self.family.direct_draws()?)];
            let starts =
                Starts::Random(Arc::new(move |rng| copies.iter().flat_map(|copy| copy.of(rng)).collect()));
            let pair = Copies::Pair(Pairing::default());
            self.simulator.can_meet().then(|| self.simulator.spec(pair, starts, Observable::PairDistance))
        };
        self.simulator.enclosing_pair().or_else(with_stationary_copy)
    }

    /// Whether the pairs of its coupling cover every start, and not only their own.
    pub(crate) fn pairs_enclose_every_start(&self) -> bool {
        !self.is_lumped() && self.simulator.enclosing_pair().is_some()
    }

    /// Single chains from a start with `ones` ones, with whatever observation costs least.
    pub(crate) fn plain_chains(&self, ones: u32) -> Result<ChainSpec> {
        let with_statistics = self.simulator.starting_at(&Start::Weight(ones))?;
        Ok(self.family.counted_from(ones).unwrap_or(with_statistics))
    }

    /// The number of ones in a start that all chains share.
    pub(crate) fn ones_of(&self, start: &Start) -> Option<u32> {
        let counted = || Some(self.simulator.model.sites_of(&self.state_of(start).ok()?).ones() as u32);
        start.leading_ones(self.sites()).or_else(counted)
    }

    /// How a sentence calls a start, as in "the empty start".
    pub(crate) fn start_name(&self, start: &Start) -> String {
        match (start, self.network()) {
            (Start::Given(_), Some(_)) if *start == self.family.least_start() => "sparse".into(),
            (Start::Weight(edges), Some(_)) => format!("{edges}-edge"),
            (Start::Weight(ones), None) => format!("{ones}-ones"),
            (Start::Zeros, None) => "all-zeros".into(),
            (Start::Ones, None) => "all-ones".into(),
            _ => start.to_string(),
        }
    }

    /// The same after "from", as in "from all ones".
    pub(crate) fn start_in_words(&self, start: &Start) -> String {
        match (start, self.network()) {
            (Start::Random, _) => "uniformly random starts".into(),
            (_, Some(_)) => format!("the {} graph", self.start_name(start)),
            (Start::Zeros, None) => "all zeros".into(),
            (Start::Ones, None) => "all ones".into(),
            (&Start::Weight(ones), None) => {
                format!("{} {}", count(ones), if ones == 1 { "one" } else { "ones" })
            }
            (_, None) => format!("the {start} start"),
        }
    }
}

/// Gives all states with equally many ones the same chance.
pub(super) fn draws_by_level(law: LevelLaw, sites: u32) -> Draw {
    Arc::new(move |rng| law.draw(sites, &mut rng.start_uniforms()))
}
