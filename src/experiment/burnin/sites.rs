//! What the snapshots of a round show that its statistics may not.

use crate::chain::{Sites, Snapshot};
use crate::estimate::{Crossings, Distance, SiteSums, Witness};
use crate::histogram::fold_of;
use crate::threads;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Each distance is the greater of this many witnesses' distances.
pub const WITNESSES: usize = 2;
/// A site that is 1 in fewer chains than this is too rare to be judged alone.
const FEWEST_ONES: u32 = 8;

/// The states of each origin at one time.
type States = [Arc<Snapshot>];

/// How far the chains lie from those of all starts at the end of the round, by learned witnesses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct WitnessDistances {
    /// The time of each snapshot up to the middle of the round, and the distance of the worst start.
    pub of_starts: Vec<(u32, Distance)>,
    /// That of each control, in the middle of the round.
    pub of_controls: Vec<Distance>,
}

/// A site, or all rare sites together, with its crossings between the middle of the round and its end.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SiteMemory {
    pub site: Option<u32>,
    pub crossings: Crossings,
}

/// The place of the latest stage that ends within about half of some steps. Times are rounded, hence the slack.
pub fn stage_at_half(stages: &[Vec<Arc<Snapshot>>], steps: u32) -> Option<usize> {
    stages.iter().rposition(|stage| stage[0].t <= steps / 2 + 2 && stage[0].t < steps)
}

impl WitnessDistances {
    /// The first `starts` origins are the starts. Each lower bound fails with probability at most `alpha`.
    pub fn new(stages: &[Vec<Arc<Snapshot>>], starts: usize, alpha: f64) -> Self {
        let Some((end, middle)) = stages.last().and_then(|end| Some((end, stage_at_half(stages, end[0].t)?)))
        else {
            return Self::default();
        };
        let reference = Folds::new(&end[..starts]);
        let distance = |(stage, origin): (usize, usize)| {
            let half = stage_at_half(stages, stages[stage][0].t).unwrap_or(0);
            let [earlier, now] = [half, stage].map(|stage| Folds::new(&stages[stage][origin..=origin]));
            now.distance(&earlier, &reference, alpha / WITNESSES as f64)
        };
        let of_stage = |stage: usize| {
            let distances = (0..starts).map(|start| distance((stage, start)));
            (stages[stage][0].t, distances.fold(Distance::default(), Distance::max))
        };
        Self {
            of_starts: threads::map(0..=middle, of_stage),
            of_controls: threads::map((starts..end.len()).map(|control| (middle, control)), distance),
        }
    }
}

/// Some chains, and the sums of their sites in each fold.
struct Folds<'a> {
    snapshots: &'a States,
    sums: [SiteSums; 2],
}

impl<'a> Folds<'a> {
    fn new(snapshots: &'a States) -> Self {
        let mut sums = [(); 2].map(|()| SiteSums { sums: vec![0; snapshots[0].sites as usize], chains: 0 });
        for (id, sites) in chains_of(snapshots) {
            let fold = &mut sums[fold_of(id)];
            fold.chains += 1;
            sites.for_each_one(|site| fold.sums[site] += 1);
        }
        Self { snapshots, sums }
    }

    /// One fold learns two witnesses, and the other measures how many chains lie beyond the midpoint of each. Slow sites
    /// stand out better at an earlier time, so the second is learned there.
    fn distance(&self, earlier: &Self, reference: &Self, alpha: f64) -> Distance {
        if self.sums.iter().any(|fold| fold.chains == 0) {
            return Distance::default();
        }
        let [forth, back] = [0, 1].map(|learner| {
            let [ours, theirs] = [self, reference].map(|chains| &chains.sums[learner]);
            let witnesses = [
                Witness::of_all_sites(ours, theirs),
                Witness::of_clear_sites(&earlier.sums[learner], theirs),
            ];
            let midpoints =
                witnesses.each_ref().map(|witness| witness.mean(ours).midpoint(witness.mean(theirs)));
            let [ours, theirs] =
                [self, reference].map(|chains| chains.count_above(1 - learner, &witnesses, midpoints));
            [0, 1].map(|witness| Distance::of_set(ours[witness], theirs[witness], alpha / 4.0))
        });
        let distances = (0..WITNESSES).map(|witness| Distance::of_folds([forth[witness], back[witness]]));
        distances.fold(Distance::default(), Distance::max)
    }

    /// For each witness: the chains of a fold whose sum is above its level, and all chains of that fold.
    fn count_above(
        &self,
        fold: usize,
        witnesses: &[Witness; WITNESSES],
        levels: [f64; WITNESSES],
    ) -> [[u64; 2]; WITNESSES] {
        let mut counts = [[0, self.sums[fold].chains.into()]; WITNESSES];
        for (_, sites) in chains_of(self.snapshots).filter(|&(id, _)| fold_of(id) == fold) {
            let mut sums = [0; WITNESSES];
            sites.for_each_one(|site| {
                sums.iter_mut()
                    .zip(witnesses)
                    .for_each(|(sum, witness)| *sum += i64::from(witness.weights[site]));
            });
            (0..WITNESSES)
                .for_each(|witness| counts[witness][0] += u64::from(sums[witness] as f64 > levels[witness]));
        }
        counts
    }
}

fn chains_of(snapshots: &States) -> impl Iterator<Item = (u32, Sites<'_>)> {
    snapshots.iter().flat_map(|snapshot| snapshot.chains())
}

impl SiteMemory {
    /// Of the site that most surely remembers, over the chains of all origins. Each bound fails with probability at most `alpha`.
    pub fn of_slowest(middle: &States, end: &States, alpha: f64) -> Self {
        // For each site: the chains that have it 1 before, afterwards, and at both times; and the last that had it before.
        let mut counts = vec![[0_u32; 4]; end[0].sites as usize];
        let mut chains = 0;
        for ((_, before), (_, after)) in chains_of(middle).zip(chains_of(end)) {
            chains += 1;
            before.for_each_one(|site| {
                let [ones_before, _, _, last] = &mut counts[site];
                *ones_before += 1;
                *last = chains;
            });
            after.for_each_one(|site| {
                let [_, ones_after, both, last] = &mut counts[site];
                *ones_after += 1;
                *both += u32::from(*last == chains);
            });
        }
        let crossings = |[before, after, both, _]: [u32; 4]| Crossings {
            were_on: [chains - before, before].map(u64::from),
            left: [after - both, before - both].map(u64::from),
        };
        let mut slowest = Self::of_rare_sites(counts.iter().filter(|counts| counts[0] < FEWEST_ONES), chains);
        let mut least_memory = slowest.crossings.least_memory(alpha);
        for (site, &counts) in (0..).zip(&counts).filter(|(_, counts)| counts[0] >= FEWEST_ONES) {
            let crossings = crossings(counts);
            // The bound is dear, and lies below the estimate.
            if crossings.memory() > least_memory.max(0.0) && crossings.least_memory(alpha) > least_memory {
                least_memory = crossings.least_memory(alpha);
                slowest = Self { site: Some(site), crossings };
            }
        }
        slowest
    }

    /// Whether one from a file can be that of a model with so many sites.
    pub fn is_valid(&self, sites: u32) -> bool {
        let Crossings { were_on, left } = self.crossings;
        self.site.is_none_or(|site| site < sites)
            && (0..2).all(|side| left[side] <= were_on[side] && were_on[side] < 1 << 40)
    }

    /// The ones of one chain may stay or go together, so they count as no more trials than there are chains.
    fn of_rare_sites<'a>(counts: impl Iterator<Item = &'a [u32; 4]>, chains: u32) -> Self {
        let (ones, stayed) = counts.fold((0, 0), |(ones, stayed), &[before, _, both, _]| {
            (ones + u64::from(before), stayed + u64::from(both))
        });
        let trials = ones.min(chains.into());
        let left = (trials * (ones - stayed)).div_ceil(ones.max(1));
        Self { site: None, crossings: Crossings { were_on: [chains.into(), trials], left: [0, left] } }
    }
}
