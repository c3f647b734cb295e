//! The statistics that a curve watches beside (S, d).

use super::{CurveOptions, Setup};
use crate::chain::layout::BODY;
use crate::chain::{ChainIds, Copies, Further, Observable, Starts, doubles_of};
use crate::ensemble::{Ensemble, Watch};
use crate::error::{Result, invalid, require};
use crate::estimate::{Moments, Witness};
use crate::model::{Bits, MarkovChain, OfStatistics, Start};
use crate::simd::Simd;
use crate::text::{first_repeat, folded};
use crate::threads;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Every model has these two. Most have an energy too.
const ONES: &str = "ones";
const DISTANCE: &str = "distance";
const ENERGY: &str = "energy";
/// What results call a witness that was learned from the sites.
const LEARNED: &str = "weighted sites";
const MAX_WEIGHTED: usize = 256;
/// The most weights of all linear statistics together.
const MAX_WEIGHTS: usize = 1 << 24;

/// A linear statistic: the sum over the sites of a weight times the site's [value](MarkovChain::site_values).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weighted {
    /// What results call it.
    pub name: String,
    /// One for each site, by its [index](crate::model::State::site).
    #[serde(with = "crate::words::doubles")]
    pub weights: Vec<f64>,
}

/// One statistic over time.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StatisticCurve {
    /// As in `observe`.
    pub name: String,
    /// Its moments under π, or under what stands in for π.
    pub stationary: Option<Moments>,
    /// At each time.
    pub curve: Vec<StatisticPoint>,
}

/// One statistic at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct StatisticPoint {
    /// The number of steps.
    pub t: u32,
    /// Over the chains.
    #[serde(flatten)]
    pub moments: Moments,
    /// The distance between its law and its stationary law. The whole state is at least as far from π.
    pub tv: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Watched {
    pub names: Vec<String>,
    pub weighted: Arc<[Weighted]>,
    /// How many chains keep their trajectories.
    pub traces: u32,
}

/// What a run watches unasked, since it may be slower than all that was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extra {
    /// Of the model's statistics, or the energy.
    pub names: Vec<String>,
    pub witnesses: Vec<Witness>,
}

impl Extra {
    pub const NONE: Self = Self { names: Vec::new(), witnesses: Vec::new() };

    /// Every statistic of the model that is not watched already, and the energy. S always is.
    pub fn new(Setup { chain, watched, .. }: &Setup, witnesses: Vec<Witness>) -> Self {
        let mut names = own_names(chain);
        names.retain(|name| !watched.names.contains(name) && !is_counted(chain, name));
        Self { names, witnesses }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.witnesses.is_empty()
    }

    /// The name of each.
    pub fn all_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).chain(self.witnesses.iter().map(|_| LEARNED))
    }

    /// Whether some from a file can be those of a curve.
    pub fn fits(&self, setup: &Setup) -> bool {
        let possible = Self::new(setup, Vec::new()).names;
        self.names.iter().all(|name| possible.contains(name))
            && self.witnesses.len() <= MAX_WEIGHTED
            && self.witnesses.iter().all(|witness| witness.weights.len() == setup.chain.sites() as usize)
    }
}

/// Whether a statistic is S or d. A user's model may have a `distance` of its own.
pub(super) fn is_counted(chain: &MarkovChain, name: &String) -> bool {
    name == ONES || name == DISTANCE && !chain.statistic_names().contains(name)
}

impl Watched {
    /// Nothing is watched unless something was asked for. Weighted and monitored statistics always are.
    pub fn new(chain: &MarkovChain, start: &Start, options: &CurveOptions) -> Result<Self> {
        let CurveOptions { observe, weights, traces, .. } = options;
        check_weights(chain, weights)?;
        let of_model = chain.statistic_names();
        let given: Vec<_> = of_model[of_model.len() - chain.family.monitored()..]
            .iter()
            .chain(weights.iter().map(|each| &each.name))
            .collect();
        let mut names = match observe {
            Some(names) => {
                names.iter().map(|name| known_name(chain, weights, name)).collect::<Result<_>>()?
            }
            None if given.is_empty() && *traces == 0 => Vec::new(),
            None => of_model.to_vec(),
        };
        if let Some(place) = first_repeat(&names) {
            return Err(invalid!("`observe` lists {:?} twice", names[place]));
        }
        require!(observe.is_none() || !names.is_empty(), "`observe` needs at least one statistic");
        require!(
            *start != Start::Random
                || !names.iter().any(|name| name == DISTANCE)
                || of_model.iter().any(|name| name == DISTANCE),
            "each chain has its own random start, so there is no one `observe = distance`; give a `start_file`"
        );
        let unlisted: Vec<_> = given.into_iter().filter(|name| !names.contains(name)).cloned().collect();
        names.extend(unlisted);
        Ok(Self { names, weighted: weights[..].into(), traces: *traces })
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

fn check_weights(chain: &MarkovChain, all: &[Weighted]) -> Result<()> {
    let sites = chain.sites() as usize;
    let most = MAX_WEIGHTED.min(MAX_WEIGHTS / sites);
    require!(
        all.len() <= most,
        "`weights` may hold up to {most} statistics of this model, not {}",
        all.len()
    );
    let mut taken: Vec<_> = own_names(chain).iter().map(|name| folded(name)).collect();
    for Weighted { name, weights } in all {
        require!(
            weights.len() == sites,
            "the statistic {name:?} has {} weights, and the model has {sites} sites",
            weights.len()
        );
        let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
        require!(
            size == 0.0 || (1e-100..1e100).contains(&size),
            "the sizes of the weights of {name:?} must add up to between 1e-100 and 1e100"
        );
        require!(
            !taken.contains(&folded(name)),
            "another statistic is named {name:?}; rename this one in `weights`"
        );
        taken.push(folded(name));
    }
    Ok(())
}

/// The model's statistics, and those that any model has.
fn own_names(chain: &MarkovChain) -> Vec<String> {
    let mut names = chain.statistic_names().to_vec();
    for name in [Some(ONES), Some(DISTANCE), energy(chain).map(|_| ENERGY)].into_iter().flatten() {
        if !names.iter().any(|own| own == name) {
            names.push(name.into());
        }
    }
    names
}

/// The name as results spell it.
fn known_name(chain: &MarkovChain, weights: &[Weighted], typed: &str) -> Result<String> {
    let mut names = own_names(chain);
    names.extend(weights.iter().map(|each| each.name.clone()));
    let found = names
        .iter()
        .find(|name| *name == typed)
        .or_else(|| names.iter().find(|name| folded(name) == folded(typed)));
    found.cloned().ok_or_else(|| {
        let more = if chain.network().is_some() { "`monitor`" } else { "`weights`" };
        invalid!("`observe` has no statistic {typed:?}, only {}; {more} adds others", names.join(", "))
    })
}

/// From the model's statistics: the family's own, or else −ln of the weight.
fn energy(chain: &MarkovChain) -> Option<OfStatistics> {
    chain.family.energy().or_else(|| {
        let coefficients = chain.simulator.model.coefficients()?;
        Some(Arc::new(move |values| {
            0.0 - coefficients.iter().zip(values).map(|(coefficient, value)| coefficient * value).sum::<f64>()
        }))
    })
}

impl Setup {
    /// Chains from some starts, of which the watched and the extra statistics are observed, and then S and d.
    pub(super) fn watching(
        &self,
        extra: &Extra,
        starts: Starts,
        seed: u64,
        chains: ChainIds,
        times: Vec<u32>,
    ) -> Result<Ensemble> {
        let Self { chain, watched, .. } = self;
        let model = &chain.simulator.model;
        let place_in_model = |name: &String| chain.statistic_names().iter().position(|own| own == name);
        let needs_model = watched
            .names
            .iter()
            .chain(&extra.names)
            .any(|name| name == ENERGY || place_in_model(name).is_some());
        let count = if needs_model { chain.statistic_names().len() } else { 0 };
        let weighted =
            watched.weighted.iter().map(|each| model.weighted_sum(&each.weights, chain.site_values()));
        let learned = extra.witnesses.iter().map(|witness| {
            model.weighted_sum(
                &witness.weights.iter().map(|&weight| weight.into()).collect::<Vec<_>>(),
                [0, 1],
            )
        });
        let counts = [model.with_ones(0), self.origin()?].map(|state| model.distance_from(&state));
        let further: Arc<[_]> = weighted.chain(learned).chain(counts).map(Further::Linear).collect();
        let width = count + further.len();

        let at = |place: usize| Arc::new(move |row: &[f64]| row[place]) as OfStatistics;
        let statistic = |name: &String| {
            let of_weights = || Some(count + watched.weighted.iter().position(|each| each.name == *name)?);
            let of_counts = || Some(width - 2 + [ONES, DISTANCE].iter().position(|count| count == name)?);
            match place_in_model(name).or_else(of_weights).or_else(of_counts) {
                Some(place) => Ok(at(place)),
                None => energy(chain).ok_or_else(|| invalid!("this model has no {name}")),
            }
        };
        let statistics = watched.names.iter().map(statistic).collect::<Result<_>>()?;
        let learned = (width - 2 - extra.witnesses.len()..width - 2).map(|place| Ok(at(place)));
        let watch = Watch {
            extra: extra.names.iter().map(statistic).chain(learned).collect::<Result<_>>()?,
            sites: chain.sites(),
            start_ones: self.start_ones(),
            width,
            statistics,
            traces: watched.traces,
        };
        let spec = chain.simulator.spec(Copies::Single, starts, Observable::Statistics { count, further });
        Ok(Ensemble { watch: Some(watch), ..Ensemble::new(spec, seed, chains, times) })
    }

    /// Each watched and extra statistic's value in every state of a small model, by the states' numbers.
    pub(super) fn values_in_all_states(&self, extra: &Extra) -> Result<Vec<Vec<f64>>> {
        let Ensemble { spec, watch, .. } =
            self.watching(extra, Starts::all_at(self.origin()?), 0, ChainIds::first(1), Vec::new())?;
        let statistics = watch.map(|watch| [watch.statistics, watch.extra].concat()).unwrap_or_default();
        let sites = self.chain.sites();
        let states = if statistics.is_empty() { 0 } else { 1_usize << sites };
        let rows = threads::map(0..states, |number| {
            let copy =
                self.chain.simulator.model.with_sites(&Bits::from_fn(sites, |site| number >> site & 1 == 1));
            let mut observation = vec![0; spec.observable.words()];
            spec.observe(Simd::best(), &[&[0; BODY], &copy[..]].concat(), &mut observation);
            doubles_of(&observation).collect::<Vec<_>>()
        });
        Ok(statistics.iter().map(|statistic| rows.iter().map(|row| statistic(row) + 0.0).collect()).collect())
    }
}
