//! Kinetically constrained chains: a site is drawn anew only if a neighbour that is 0 allows it.

mod compiled;
mod family;
mod fast;
mod lanes;

pub use family::{NAME, load};

use crate::chain::Simulator;
use crate::error::{Result, require};
use crate::graph::{Axis, Boundary, Interactions, Lattice, MAX_SITES};
use crate::kernel::{Kernel, proposal};
use crate::rng::threshold_of;
use crate::text::{brief, count};
use compiled::CompiledConstrained;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

/// Below this, no chain could take enough steps to see the rarer value.
const LEAST_CHANCE: f64 = 1e-9;

/// The neighbours of which one must be 0. All sites beyond the edge are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Facilitation {
    /// The East model: the one before the site, along any side.
    East,
    /// Fredrickson and Andersen's FA-1f: any.
    #[serde(rename = "fa")]
    AnyNeighbour,
}

/// A chain on a segment or in a box. A step picks a uniform site and, if its neighbours allow it, draws it anew.
/// Under π the sites are independent.
///
/// ```
/// use flipmix::experiment::{Exact, ExactOptions, Settings};
/// use flipmix::model::{Constrained, Facilitation};
///
/// let east = Constrained::new(Facilitation::East, &[10], 0.5)?;
/// let report = Exact::of(east, &ExactOptions::default())?.answer(&Settings::default())?;
/// assert_eq!(report.mixing_times[0].t, Some(479));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone)]
pub struct Constrained(Arc<Tables>);

struct Tables {
    facilitation: Facilitation,
    /// The chance that a site is drawn as 1.
    density: f64,
    interactions: Interactions,
    /// The greatest uniform that accepts the flip of a 0, and of a 1.
    thresholds: [u64; 2],
    /// For each site, the `degree` sites that can free it. Those beyond the edge all have the number n.
    helpers: Vec<u32>,
    degree: usize,
    /// For each site, the fewest flips that lead from all ones to a 0 there.
    depths: Vec<u32>,
}

impl Constrained {
    /// In a box with these sides. A site is drawn as 1 with the chance `density`.
    pub fn new(facilitation: Facilitation, sides: &[u32], density: f64) -> Result<Self> {
        let keyword = facilitation.keyword();
        require!(
            density != 0.0 && density != 1.0,
            "under `{keyword} = {density}` π is one state, and the chain cannot reach any other; give a chance between 0 and 1"
        );
        require!(
            (LEAST_CHANCE..=1.0 - LEAST_CHANCE).contains(&density),
            "`{keyword}` must be a chance that is at least {LEAST_CHANCE:e} from 0 and from 1, not {}",
            brief(density)
        );
        require!(sides.iter().all(|&side| side > 1), "`{keyword}` needs at least 2 sites along each side");
        let lattice = Lattice::new(sides, Boundary::Free)?;
        let (sites, axes) = (lattice.sites(), lattice.axes());
        require!(
            sites as usize <= MAX_SITES,
            "`{keyword}` takes up to {} sites, not {}",
            count(MAX_SITES as u64),
            count(sites)
        );
        // Each helper with the sites that lie between this one and the edge in its direction.
        let around = |site: u32| {
            let along = move |axis: &Axis| {
                let before = axis.coordinate(site);
                let both =
                    [(site.wrapping_sub(axis.stride), before), (site + axis.stride, axis.side - 1 - before)];
                both.into_iter().take(if facilitation == Facilitation::East { 1 } else { 2 })
            };
            axes.iter().flat_map(along)
        };
        let rise = threshold_of(density);
        Ok(Self(Arc::new(Tables {
            facilitation,
            density,
            interactions: Interactions::lattice_with(sides, Boundary::Free)?,
            thresholds: [rise, !rise - 1],
            helpers: (0..sites)
                .flat_map(around)
                .map(|(helper, room)| if room > 0 { helper } else { sites })
                .collect(),
            degree: around(0).count(),
            depths: (0..sites)
                .map(|site| around(site).fold(u32::MAX, |least, (_, room)| least.min(room + 1)))
                .collect(),
        })))
    }

    fn sites(&self) -> u32 {
        self.0.depths.len() as u32
    }

    fn sides(&self) -> &[u32] {
        self.0.interactions.sides()
    }

    /// Its states hold their distance from the one whose first `start` sites are 1.
    fn simulator_from(&self, start: u32) -> Simulator {
        let compiled = Arc::new(CompiledConstrained { tables: Arc::clone(&self.0), start });
        Simulator::with_proposal::<_, proposal::Uniform>(Arc::clone(&compiled), Kernel::Glauber, compiled)
    }
}

impl Facilitation {
    pub(crate) fn keyword(self) -> &'static str {
        if self == Self::East { "east" } else { "fa" }
    }
}

impl fmt::Display for Facilitation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(if *self == Self::East { "East" } else { "FA-1f" })
    }
}

impl fmt::Display for Constrained {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tables { facilitation, density, .. } = *self.0;
        let place = match self.sides() {
            [sites] => format!("on a segment of {}", count(*sites)),
            sides => format!("in the {} box", sides.iter().map(u32::to_string).collect::<Vec<_>>().join("×")),
        };
        write!(formatter, "{facilitation}, P = {}, {place}", brief(density))
    }
}

impl fmt::Debug for Constrained {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Constrained({self})")
    }
}

impl PartialEq for Constrained {
    fn eq(&self, other: &Self) -> bool {
        (self.0.facilitation, self.0.density, self.sides())
            == (other.0.facilitation, other.0.density, other.sides())
    }
}
