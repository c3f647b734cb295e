//! Whatever the chains remember best over the second half of a round, and the mixing time that this implies.

use super::evidence::Evidence;
use super::sites::SiteMemory;
use crate::estimate::{ALPHA, Crossings, divide_of, least_mixing_time};
use crate::text::{count, significant};

/// Chains that have kept to their sides of some divide.
pub struct Memory {
    /// What a chain that crosses it has done, as in "few chains …".
    divide: String,
    pub crossings: Crossings,
    /// With 95% confidence, the chain needs at least these steps to mix from its worst state.
    pub least_steps: f64,
}

impl Memory {
    /// The slowest among the columns, each split in two, the sites and any stalled pairs.
    pub fn slowest(evidence: &Evidence) -> Option<Self> {
        let of_column = |column: usize| {
            let [before, after] = [evidence.middle(), evidence.last()]
                .map(|time| evidence.pooled(evidence.origins(), time, column));
            let divide = divide_of(&before);
            let sides = before.iter().zip(&after).map(|(&before, &after)| (before > divide, after > divide));
            let words = format!("crossed {} = {}", evidence.columns.names[column], significant(divide, 4));
            Self::new(evidence, words, Crossings::count(sides), ALPHA)
        };
        let stalled = evidence.pairs.stalled(evidence.middle());
        let of_pairs =
            stalled.map(|pairs| Self::new(evidence, "met their coupled copies".into(), pairs, ALPHA));
        let all = (0..evidence.columns.len()).map(of_column).chain(Self::of_sites(evidence)).chain(of_pairs);
        // Of equal ones the first is taken, since the model's own statistics are the easiest to read.
        all.min_by(|first, second| second.least_steps.total_cmp(&first.least_steps))
    }

    pub fn of_sites(evidence: &Evidence) -> Option<Self> {
        let SiteMemory { site, crossings } = evidence.site_memory()?;
        let chain = &evidence.burnin.chain;
        let words = match site {
            Some(site) if site < chain.sites() => format!("changed at {}", chain.site_in_words(site)),
            Some(place) => {
                let product = &chain.family.watched_products()[(place - chain.sites()) as usize];
                let factors: Vec<_> = product.iter().map(|&site| chain.site_in_words(site)).collect();
                format!("changed the product of {}", factors.join(" and "))
            }
            None => "lost the ones that few others have".into(),
        };
        Some(Self::new(evidence, words, crossings, evidence.memory_alpha()))
    }

    fn new(evidence: &Evidence, divide: String, crossings: Crossings, alpha: f64) -> Self {
        let least_steps =
            least_mixing_time(crossings.least_memory(alpha), evidence.lag(), evidence.burnin.eps);
        Self { divide, crossings, least_steps }
    }

    /// The relaxation time that it shows, or 0 if it may be noise.
    pub fn relaxation_time(&self, evidence: &Evidence) -> f64 {
        if self.least_steps > 0.0 {
            f64::from(evidence.lag()) / libm::log(self.crossings.memory().recip())
        } else {
            0.0
        }
    }

    pub fn outlasts_budget(&self, evidence: &Evidence) -> bool {
        self.least_steps > evidence.burnin.max_steps.into()
    }

    pub fn in_words(&self, evidence: &Evidence) -> String {
        let Crossings { were_on, left } = self.crossings;
        format!(
            "in the last {} steps, {} of {} chains {}",
            count(evidence.lag()),
            count(left[0] + left[1]),
            count(were_on[0] + were_on[1]),
            self.divide
        )
    }
}
