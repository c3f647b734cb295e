//! A burn-in, a curve and samples for a model that flipmix does not know: spins on a ring, where each pair of
//! neighbours that are both 1 costs some energy.
//!
//! `cargo run --release --example own_model`

use flipmix::experiment::{Burnin, BurninOptions, BurninReport, CurveOptions, Run, Sample, Settings, Steps};
use flipmix::model::{Bits, Fixed, FlipModel, Kernel, MarkovChain, Start, State};

/// A state's weight is exp(FIELD × ones − REPULSION × neighbouring pairs of ones).
pub(crate) struct Ring;

pub(crate) const SITES: usize = 12;
pub(crate) const FIELD: f64 = 0.5;
pub(crate) const REPULSION: f64 = 1.0;

fn next(site: usize) -> usize {
    (site + 1) % SITES
}

impl FlipModel for Ring {
    type State = Bits;

    fn empty(&self) -> Bits {
        Bits::zeros(SITES as u32)
    }

    fn log_odds(&self, state: &Bits, site: usize) -> Fixed {
        let previous = (site + SITES - 1) % SITES;
        let neighbours = u8::from(state.get(previous)) + u8::from(state.get(next(site)));
        Fixed::from_nats(FIELD - REPULSION * f64::from(neighbours))
    }

    fn statistic_names(&self) -> Vec<String> {
        vec!["ones".into(), "pairs".into()]
    }

    fn statistics(&self, state: &Bits, values: &mut [f64]) {
        values[0] = state.ones() as f64;
        values[1] = (0..SITES).filter(|&site| state.get(site) && state.get(next(site))).count() as f64;
    }
}

fn seeded() -> Settings {
    Settings { seed: Some(1), ..Settings::default() }
}

pub(crate) fn burnin(kernel: Kernel) -> flipmix::Result<BurninReport> {
    Burnin::new(MarkovChain::new(Ring, kernel)?, &BurninOptions::default())?.answer(&seeded())
}

fn main() -> flipmix::Result<()> {
    println!("{}", burnin(Kernel::Glauber)?);

    let ring = MarkovChain::new(Ring, Kernel::Glauber)?;
    let options = CurveOptions { start: Some(Start::Checkerboard), ..CurveOptions::default() };
    let run = Run::of(ring.clone(), &options)?.answer(&seeded())?;
    println!("from a checkerboard: {:?}", run.mixing_times[0]);

    let steps = Steps::Enough { eps: 0.05, max_steps: None, any_kernel: false };
    for statistic in Sample::new(ring, None, steps, 0)?.answer(&seeded())?.statistics {
        println!("{}: {:?}", statistic.name, statistic.moments);
    }
    Ok(())
}
