//! The one trait that a family of models implements.

use crate::fixed::Fixed;
use crate::state::{Bits, State};

/// A law π on states whose sites are 0 or 1.
///
/// This is all that the kernels, the couplings and the search for a burn-in need of a model.
/// `examples/own_model.rs` implements it.
pub trait FlipModel: Send + Sync + 'static {
    /// What the law is on.
    type State: State;

    /// The state whose sites are all 0.
    fn empty(&self) -> Self::State;

    /// The log of π(the state with this site 1) over π(the state with this site 0). It must not
    /// depend on the value that the site has now.
    fn log_odds(&self, state: &Self::State, site: <Self::State as State>::Site) -> Fixed;

    /// The names of the statistics by which chains are watched.
    fn statistic_names(&self) -> Vec<String>;

    /// Writes a state's statistics, one value for each name.
    fn statistics(&self, state: &Self::State, values: &mut [f64]);

    /// The weights of the statistics, if the log of π is their weighted sum. A search then watches
    /// that sum too.
    fn coefficients(&self) -> Option<Vec<f64>> {
        None
    }

    /// Named states that may lie in other wells of π. A search starts chains from them, and from the
    /// state whose sites are all 1. Give the states that your model could favour.
    fn probes(&self) -> Vec<(String, Self::State)> {
        let empty = self.empty();
        let sites = empty.sites();
        let pattern = |is_one: &dyn Fn(u64) -> bool| {
            let mut state = empty.clone();
            (0..sites).filter(|&index| is_one(index)).for_each(|index| state.flip(empty.site(index)));
            state
        };
        vec![
            ("the even sites".into(), pattern(&|index| index % 2 == 0)),
            ("the odd sites".into(), pattern(&|index| index % 2 == 1)),
            ("the first half".into(), pattern(&|index| index < sites / 2)),
            ("the second half".into(), pattern(&|index| index >= sites / 2)),
        ]
    }

    /// The state that was observed, if the model was fitted to one.
    fn observed(&self) -> Option<Self::State> {
        None
    }

    /// The least and the greatest state, but only if the model is monotone: raising one site never
    /// lowers the log odds of another. A burn-in can then be proved for every start.
    fn extremes(&self) -> Option<[Self::State; 2]> {
        None
    }

    /// The least and the greatest log odds of a site, over all states that lie between two others.
    /// With these, a bounding chain can prove a burn-in for a model that is not monotone.
    fn log_odds_range(
        &self,
        _between: &[Self::State; 2],
        _site: <Self::State as State>::Site,
    ) -> Option<[Fixed; 2]> {
        None
    }

    /// One of two colours of the sites, by their [indices](State::site), if no site's log odds depend on another
    /// of its own colour. [`Kernel::Checkerboard`](crate::model::Kernel::Checkerboard) needs it, and moves these sites first.
    fn first_colour(&self) -> Option<&Bits> {
        None
    }

    /// A named state, if the distance from it tells wells apart that the statistics cannot. By default
    /// a search takes the observed state, or else the empty one.
    fn landmark(&self) -> Option<(String, Self::State)> {
        None
    }

    /// What is wrong with a state that π rules out, as in "has two occupied neighbours". No chain may start there.
    fn violation(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// Whether the other sites forbid a flip of this one. That leaves π as it is, but no order: such a model has no
    /// [extremes](Self::extremes). A bounding chain needs that a further 0 never blocks a site.
    #[doc(hidden)]
    #[inline(always)]
    fn is_blocked(&self, _state: &Self::State, _site: <Self::State as State>::Site) -> bool {
        false
    }

    /// The greatest uniform that accepts a flip, for a model that has tabulated this for its kernel
    /// in double precision. It then stands in for [`Self::log_odds`].
    #[doc(hidden)]
    #[inline(always)]
    fn threshold(&self, _state: &Self::State, _is_one: bool) -> Option<u64> {
        None
    }
}
