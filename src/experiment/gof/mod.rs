//! Goodness of fit: the observed graph beside independent draws from the model.

mod distributions;

pub use distributions::Distribution;
pub(crate) use distributions::SOURCES;

use super::sample::{MAX_KEPT_WORDS, at_or_beyond};
use super::study::{Next, Study};
use super::{Job, Measured, Sample, SampleReport};
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::error::{Result, invalid, require};
use crate::graph::Network;
use crate::progress::Meter;
use crate::text::first_repeat;
use crate::threads;
use distributions::Compared;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// The draws by default: the most, unless those would take more than `USUAL_WORDS` to store.
const USUAL_DRAWS: [usize; 2] = [100, 1000];
const USUAL_WORDS: usize = 1 << 22;

/// A request for ergm's check of a fitted model.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Distribution, Gof, Sample, Steps};
/// use flipmix::graph::{Graph, Network};
/// use flipmix::model::{Ergm, Kernel};
///
/// let ring = Network::unnamed(20)?.with_graph(Graph::from_edges(20, (0..20).map(|i| (i, (i + 1) % 20))))?;
/// let model = Ergm::new(&"edges".parse()?, &[-2.14], Kernel::Tnt, ring)?;
/// let steps = Steps::Enough { eps: 0.05, max_steps: None, any_kernel: true };
/// let gof = Gof::new(Sample::new(model, None, steps, 0)?)?;
/// let report = gof.measure(&mut Runner::new(&Execution::default())?, 200, 1)?;
/// let degree_two = &report.rows[2];
/// assert!(degree_two.distribution == Distribution::Degree && degree_two.p < 0.01);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gof {
    /// It keeps every graph.
    pub(crate) sample: Sample,
    pub(crate) distributions: Vec<Distribution>,
}

/// The answer to a [`Gof`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GofReport {
    /// The draws.
    #[serde(skip)]
    pub sample: SampleReport,
    /// The steps that each chain took.
    pub steps: u32,
    /// As in [`SampleReport`].
    pub measured: Option<Measured>,
    /// As in [`SampleReport`].
    pub distance: Option<f64>,
    /// As in [`SampleReport`].
    pub is_degenerate: Option<bool>,
    /// Each distribution up to its last value that any graph has, and then the model's statistics.
    pub rows: Vec<GofRow>,
}

/// One count in the observed graph, and over the draws.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GofRow {
    /// What is counted.
    pub distribution: Distribution,
    /// The degree, the number of partners or the distance, with `"Inf"` for no path; or a statistic's name.
    pub value: Value,
    /// In the observed graph.
    pub observed: f64,
    /// The mean of the draws.
    pub mean: f64,
    /// The least of them.
    pub lo: f64,
    /// The greatest.
    pub hi: f64,
    /// ergm's Monte Carlo p-value: twice the share of the draws at or beyond the observed count, on its nearer side.
    pub p: f64,
    /// The quantiles at 2.5%, 25%, 50%, 75% and 97.5%.
    #[serde(flatten, serialize_with = "by_name")]
    pub quantiles: [f64; 5],
}

fn by_name<S: Serializer>(quantiles: &[f64; 5], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(["q025", "q25", "median", "q75", "q975"].into_iter().zip(quantiles))
}

impl Gof {
    /// Takes the model and the steps of a sample. Its network must have an observed graph.
    pub fn new(mut sample: Sample) -> Result<Self> {
        let has_graph = sample.model.network().is_some_and(Network::has_graph);
        require!(has_graph, "goodness of fit needs a graph model, and the observed `graph`");
        require!(
            sample.model.observed_statistics().is_some(),
            "these draws would keep every observed pair, so they cannot judge the fit; leave out `missing`"
        );
        sample.kept = (MAX_KEPT_WORDS / sample.model.kept_words()) as u32;
        let kind = sample.model.network().map(Network::kind).unwrap_or_default();
        Ok(Self { sample, distributions: [Distribution::usual(kind), &[Distribution::Model]].concat() })
    }

    /// The same, which compares these in place of ergm's usual ones.
    pub fn with_distributions(self, distributions: Vec<Distribution>) -> Result<Self> {
        let kind = self.sample.model.network().map(Network::kind).unwrap_or_default();
        require!(
            !distributions.is_empty() && first_repeat(&distributions).is_none(),
            "`distributions` must list each once"
        );
        match distributions.iter().find(|distribution| !distribution.suits(kind)) {
            Some(unsuited) => Err(invalid!(
                "a {kind} network has no distribution of {}",
                format!("{unsuited:?}").to_lowercase()
            )),
            None => Ok(Self { distributions, ..self }),
        }
    }
}

/// The rows of all distributions but the model's.
fn compare<G: Compared>(
    distributions: &[Distribution],
    observed: &G,
    drawn: &[(u32, G)],
    meter: &Meter,
) -> Result<Vec<GofRow>> {
    meter.expect((distributions.len() * drawn.len()) as u64);
    let mut rows = Vec::new();
    for &distribution in distributions.iter().filter(|&&distribution| distribution != Distribution::Model) {
        let counted = threads::map(drawn, |(_, graph)| meter.advance(1).map(|()| distribution.counts(graph)));
        let drawn = counted.into_iter().collect::<Result<Vec<_>>>()?;
        let observed = distribution.counts(observed);
        let row = |place: usize, value: Value| {
            let count = |counts: &Vec<u64>| counts.get(place).map_or(0.0, |&count| count as f64);
            GofRow::new(distribution, value, count(&observed), drawn.iter().map(count).collect())
        };
        let values = drawn.iter().map(Vec::len).fold(observed.len().max(1), usize::max);
        let first = usize::from(distribution == Distribution::Distance);
        rows.extend((first..values).map(|place| row(place, place.into())));
        rows.extend((first == 1).then(|| row(0, "Inf".into())));
    }
    Ok(rows)
}

impl GofRow {
    fn new(distribution: Distribution, value: Value, observed: f64, mut drawn: Vec<f64>) -> Self {
        drawn.sort_by(f64::total_cmp);
        let draws = drawn.len() as f64;
        Self {
            distribution,
            value,
            observed,
            mean: drawn.iter().sum::<f64>() / draws,
            lo: drawn[0],
            hi: drawn[drawn.len() - 1],
            p: (2.0 * at_or_beyond(observed, &drawn) as f64 / draws).min(1.0),
            quantiles: [0.025, 0.25, 0.5, 0.75, 0.975].map(|share| drawn[(share * draws) as usize]),
        }
    }
}

impl Study for Gof {
    type Report = GofReport;

    fn command(&self) -> &'static str {
        "gof"
    }

    fn default_chains(&self) -> u32 {
        let usual = (USUAL_WORDS / self.sample.model.kept_words()).clamp(USUAL_DRAWS[0], USUAL_DRAWS[1]);
        self.sample.kept.min(usual as u32)
    }

    fn is_divisible(&self) -> bool {
        self.sample.is_divisible()
    }

    fn chains_done(&self, job: &Job, progress: &[EnsembleProgress]) -> u32 {
        self.sample.chains_done(job, progress)
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        let most = self.sample.kept;
        require!(
            chains <= most,
            "up to {most} graphs of this size can be compared, not {chains}; lower `chains`"
        );
        self.sample.begin(chains)
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        self.sample.ensembles(job)
    }

    fn is_searching(&self) -> bool {
        self.sample.is_searching()
    }

    fn stage(&self, job: &Job) -> Stage {
        self.sample.stage(job)
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        self.sample.next(job, finished, meter)
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<GofReport>> {
        let Some(sample) = self.sample.report(progress, meter)? else { return Ok(None) };
        let network = sample.network().expect("the request has a network");
        let mut rows = match network.graph() {
            Some(observed) => compare(&self.distributions, observed, &sample.graphs, meter)?,
            None => compare(
                &self.distributions,
                &*network.sparse_graph().expect("the request has a graph"),
                &sample.large_graphs,
                meter,
            )?,
        };
        let of_model =
            if self.distributions.contains(&Distribution::Model) { &sample.statistics[..] } else { &[] };
        rows.extend(of_model.iter().filter_map(|statistic| {
            Some(GofRow::new(
                Distribution::Model,
                statistic.name.clone().into(),
                statistic.observed?,
                statistic.values.clone(),
            ))
        }));
        let SampleReport { steps, measured, distance, is_degenerate, .. } = sample;
        Ok(Some(GofReport { sample, steps, measured, distance, is_degenerate, rows }))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        self.sample.difference(&stored.sample)
    }

    fn resume(&mut self, stored: Self) -> bool {
        self.sample.resume(stored.sample)
    }
}
