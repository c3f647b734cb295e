//! Exponential random graph models.

mod change_tables;
mod coefficients;
mod compiled;
mod constraints;
mod extremes;
mod family;
mod fast;
mod formula;
mod pair_classes;
mod probes;
mod restrictions;
pub(crate) mod shape;
pub(crate) mod sparse;
mod statistics;
mod stored;
mod syntax;
pub(crate) mod terms;
mod values;

pub use formula::Formula;
pub(crate) use pair_classes::PairClasses;
pub use restrictions::{Conserved, Restrictions};
pub(crate) use statistics::Countable;
pub use statistics::Statistics;
pub use stored::{NAME, load, load_model, store};

use crate::chain::Simulator;
use crate::error::{Result, invalid, require};
use crate::fixed::Fixed;
use crate::graph::{Graph, MAX_VERTICES, Matrix, Network, NetworkKind};
use crate::kernel::{Acceptance, Kernel};
use crate::state::State;
use crate::text::brief;
use change_tables::ChangeTables;
use compiled::{CompiledErgm, OfWidth};
use constraints::Constraint;
use fast::ErgmOverrides;
use shape::Shape;
use std::fmt;
use std::sync::Arc;

/// The most edges that may leave a vertex, and the most that may enter it.
pub(crate) type MaxDegrees = [Option<u32>; 2];

/// A Markov chain on graphs whose stationary weight is exp(Σ coefficient × statistic).
#[derive(Clone)]
pub struct Ergm {
    formula: String,
    kernel: Kernel,
    network: Network,
    compiled: Arc<CompiledErgm>,
    restrictions: Arc<Restrictions>,
}

impl Ergm {
    /// A model with one coefficient for each statistic, in the formula's order. It is refused if the order
    /// of some levels is in doubt. A coefficient of −∞ holds its statistic at its least value, and +∞ at its greatest.
    pub fn new(formula: &Formula, coefficients: &[f64], kernel: Kernel, network: Network) -> Result<Self> {
        formula.expand(&network)?.iter().try_for_each(|term| coefficients::check_order(term))?;
        Self::of_statistics(formula.to_string(), formula.statistics(&network)?, coefficients, kernel, network)
    }

    /// A model whose coefficients come with ergm's names for their statistics, in any order. A term of
    /// an attribute has the levels that are named, and the others are its baseline.
    pub fn with_named_coefficients(
        formula: &Formula,
        coefficients: &[(impl AsRef<str>, f64)],
        kernel: Kernel,
        network: Network,
    ) -> Result<Self> {
        let (statistics, coefficients) = coefficients::choose(formula.expand(&network)?, coefficients)?;
        let statistics = Statistics::new(network.dyads(), statistics)?;
        Self::of_statistics(formula.to_string(), statistics, &coefficients, kernel, network)
    }

    /// A model to be [fitted](crate::experiment::Fit), whose coefficients are 0 but for those of its offsets. If `named` has
    /// any other statistic, it must have them all, with NaN for those to be estimated. It then chooses the levels.
    pub fn to_be_fitted(
        formula: &Formula,
        named: &[(impl AsRef<str>, f64)],
        kernel: Kernel,
        network: Network,
    ) -> Result<Self> {
        let mut named: Vec<_> =
            named.iter().map(|(name, value)| (name.as_ref().to_owned(), *value)).collect();
        if named.iter().all(|(_, value)| !value.is_nan()) {
            let usual = formula.statistics(&network)?;
            let estimated: Vec<_> = usual.names().iter().filter(|name| !is_offset(name)).collect();
            if let Some((name, _)) = named.iter().find(|(name, _)| estimated.contains(&name)) {
                return Err(invalid!(
                    "a fit takes coefficients only for terms in offset(), and {name:?} is none"
                ));
            }
            named.extend(estimated.into_iter().map(|name| (name.clone(), f64::NAN)));
        }
        let (statistics, mut coefficients) = coefficients::choose(formula.expand(&network)?, &named)?;
        for (statistic, coefficient) in statistics.iter().zip(&mut coefficients) {
            require!(
                is_offset(&statistic.name) != coefficient.is_nan(),
                "a fit takes coefficients for the terms in offset() and no others, so check that of {:?}",
                statistic.name
            );
            *coefficient = if coefficient.is_nan() { 0.0 } else { *coefficient };
        }
        Self::of_statistics(
            formula.to_string(),
            Statistics::new(network.dyads(), statistics)?,
            &coefficients,
            kernel,
            network,
        )
    }

    /// The model of statistics that were worked out earlier.
    pub(crate) fn of_statistics(
        formula: String,
        statistics: Statistics,
        coefficients: &[f64],
        kernel: Kernel,
        network: Network,
    ) -> Result<Self> {
        kernel.check_single_moves()?;
        if !network.dyads().fit_a_matrix() {
            check_sparse(&statistics, coefficients, kernel, &format!("with over {MAX_VERTICES} vertices"))?;
        }
        require!(
            coefficients.len() == statistics.names().len(),
            "got {} coefficients, but the formula has {} statistics: {}",
            coefficients.len(),
            statistics.names().len(),
            statistics.names().join(", ")
        );
        for (name, coefficient) in statistics.names().iter().zip(coefficients) {
            require!(!coefficient.is_nan(), "the coefficient of {name:?} must be a number, not NaN");
        }
        let constraints = Constraint::all(&statistics, coefficients)?;
        let compiled = Arc::new(CompiledErgm {
            tables: ChangeTables::new(&statistics, coefficients, &constraints, [None; 2])?,
            constraints,
            max_degrees: [None; 2],
            counted: statistics.clone(),
            statistics,
            coefficients: coefficients.to_vec(),
            observed: network.graph().cloned(),
        });
        Ok(Self { formula, kernel, network, compiled, restrictions: Arc::default() }.with_kernel(kernel))
    }

    /// The uniform law on the graphs that share something with the observed one.
    pub fn uniform(network: Network, restrictions: Restrictions) -> Result<Self> {
        Self::new(&"edges".parse()?, &[0.0], Kernel::Tnt, network)?.with_restrictions(restrictions)
    }

    /// The same model, given that its graphs share something with the observed one. If anything is conserved, the kernel
    /// becomes `Switch`. Otherwise it must be `Tnt` or `Triadic`.
    pub fn with_restrictions(self, restrictions: Restrictions) -> Result<Self> {
        restrictions.check(&self.network)?;
        let kernel = if restrictions.conserved.is_some() { Kernel::Switch } else { self.kernel };
        require!(
            (kernel == Kernel::Switch) == restrictions.conserved.is_some(),
            "the switch kernel needs something to conserve"
        );
        if !restrictions.is_empty() {
            check_sparse(self.statistics(), self.coefficients(), kernel, "with constraints")?;
        }
        let restricted = Self { kernel, restrictions: Arc::new(restrictions), ..self };
        restricted.check_tables().map(|()| restricted)
    }

    /// The same terms and constraints under other coefficients, and another kernel where it can have that.
    pub(crate) fn remade(
        &self,
        coefficients: &[f64],
        kernel: Kernel,
        restrictions: Restrictions,
    ) -> Result<Self> {
        let [leaving, entering] = self.max_degrees();
        let (formula, statistics) = (self.formula.clone(), self.statistics().clone());
        let model =
            Self::of_statistics(formula, statistics, coefficients, Kernel::Tnt, self.network.clone())?;
        Ok(model.with_max_degrees(leaving, entering)?.with_restrictions(restrictions)?.with_kernel(kernel))
    }

    /// Whether the two differ at most in their kernels, in what they monitor, and in attributes that no term uses.
    pub(crate) fn has_same_law(&self, other: &Self) -> bool {
        self.statistics() == other.statistics()
            && self.coefficients() == other.coefficients()
            && self.max_degrees() == other.max_degrees()
            && self.restrictions == other.restrictions
            && self.network.names() == other.network.names()
            && self.network.sparse_graph() == other.network.sparse_graph()
    }

    /// How the observed graph breaks a bound or an infinite coefficient, if it does.
    pub(crate) fn violation_of_observed(&self) -> Option<String> {
        match self.network.graph() {
            Some(graph) => self.compiled.violation(graph),
            None => self.compiled.violation_of_sparse(&*self.network.sparse_graph()?),
        }
    }

    /// What its graphs share with the observed one.
    pub fn restrictions(&self) -> &Restrictions {
        &self.restrictions
    }

    /// Whether its states are lists of edges.
    pub(crate) fn is_sparse(&self) -> bool {
        !self.restrictions.is_empty() || !self.network.dyads().fit_a_matrix()
    }

    /// Those of one step.
    fn most_flips(&self) -> usize {
        match self.restrictions.conserved {
            None => 1,
            Some(Conserved::Degrees) if self.network.kind().is_directed() => 6,
            Some(Conserved::Degrees) => 4,
            Some(_) => 2,
        }
    }

    /// What forbids a move must outweigh all its flips, and that could overflow.
    fn check_tables(&self) -> Result<()> {
        let (constraints, flips) = (&self.compiled.constraints, self.most_flips());
        if flips > 1 {
            ChangeTables::finest(
                self.statistics(),
                self.coefficients(),
                constraints,
                self.max_degrees(),
                flips,
            )?;
        }
        Ok(())
    }

    /// Whether all graphs that it allows are equally likely, by its coefficients alone.
    fn is_uniform(&self) -> bool {
        self.coefficients().iter().all(|&coefficient| coefficient == 0.0 || coefficient.is_infinite())
    }

    fn has_constraints(&self) -> bool {
        self.max_degrees() != [None; 2] || !self.compiled.constraints.is_empty()
    }

    fn favours_triangles(&self) -> bool {
        let by_partners = &self.compiled.tables.by_partners;
        by_partners.get(1) > by_partners.first()
    }

    /// Of those that lists of edges take.
    pub(crate) fn cheapest_sparse_kernel(&self) -> Kernel {
        let picks_triads = self.favours_triangles() && self.restrictions.missing.is_none();
        self.with_kernel(if picks_triads { Kernel::Triadic } else { Kernel::Tnt }).kernel
    }

    /// The model that also forbids more than so many edges leaving a vertex, or entering it: ergm's
    /// `bd(maxout, maxin)`. Unless the network is directed, the lesser of the two bounds each degree.
    pub fn with_max_degrees(self, leaving: Option<u32>, entering: Option<u32>) -> Result<Self> {
        let least = leaving.into_iter().chain(entering).min();
        require!(least != Some(0), "`max_degree` must be at least 1");
        let max_degrees = if self.network.kind().is_directed() { [leaving, entering] } else { [least; 2] };
        if max_degrees == self.max_degrees() {
            return Ok(self);
        }
        let tables = ChangeTables::new(
            self.statistics(),
            self.coefficients(),
            &self.compiled.constraints,
            max_degrees,
        )?;
        let compiled = Arc::new(CompiledErgm { tables, max_degrees, ..Arc::unwrap_or_clone(self.compiled) });
        let bounded = Self { compiled, ..self };
        bounded.check_tables().map(|()| bounded)
    }

    /// The same chain, for which a formula's statistics are counted after the model's own: ergm's `monitor`.
    pub fn with_monitor(self, formula: &Formula) -> Result<Self> {
        let monitored = formula.statistics(&self.network)?.entries().collect();
        self.with_monitored(monitored)
    }

    fn with_monitored(self, mut monitored: Vec<(String, Shape)>) -> Result<Self> {
        let counted = &self.compiled.counted;
        monitored.retain(|(name, _)| !counted.names().contains(name));
        let counted =
            Statistics::of_entries(self.network.dyads(), counted.entries().chain(monitored).collect())?;
        let compiled = Arc::new(CompiledErgm { counted, ..Arc::unwrap_or_clone(self.compiled) });
        Ok(Self { compiled, ..self })
    }

    /// The constraints that single flips may not get past.
    fn barriers(&self) -> Vec<&Constraint> {
        constraints::barriers(&self.compiled.constraints, self.max_degrees() != [None; 2])
    }

    /// The model without those. It counts their penalties after all its other statistics.
    fn without_barriers(&self) -> Result<Self> {
        let barriers = self.barriers();
        let mut coefficients = self.coefficients().to_vec();
        barriers.iter().for_each(|barrier| coefficients[barrier.statistic] = 0.0);
        let penalties = barriers.iter().flat_map(|barrier| barrier.penalty.entries());
        let [leaving, entering] = self.max_degrees();
        Self::of_statistics(
            self.formula.clone(),
            self.statistics().clone(),
            &coefficients,
            self.kernel,
            self.network.clone(),
        )?
        .with_max_degrees(leaving, entering)?
        .with_monitored(self.monitored().chain(penalties).collect())
    }

    fn monitored(&self) -> impl Iterator<Item = (String, Shape)> {
        self.compiled.counted.entries().skip(self.coefficients().len())
    }

    pub(crate) fn max_degrees(&self) -> MaxDegrees {
        self.compiled.max_degrees
    }

    /// The Erdős–Rényi graph whose edges have odds θ.
    pub fn erdos_renyi(theta: f64, kernel: Kernel, network: Network) -> Result<Self> {
        require!(
            theta > 0.0 && theta.is_finite(),
            "theta must be a finite number above 0, not {}",
            brief(theta)
        );
        Self::new(&"edges".parse()?, &[libm::log(theta)], kernel, network)
    }

    /// The statistics that the formula stands for.
    pub fn statistics(&self) -> &Statistics {
        &self.compiled.statistics
    }

    /// One coefficient for each statistic.
    pub fn coefficients(&self) -> &[f64] {
        &self.compiled.coefficients
    }

    /// The rule for one step.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The same law under another kernel. As in ergm, a bipartite network takes `tnt` for `triadic`.
    /// Pairs have no colours, so `Checkerboard` gives `Scan`. A model that conserves something keeps `Switch`, and
    /// another with constraints or over 2,048 vertices takes `Tnt` for all but `Triadic`.
    pub fn with_kernel(&self, kernel: Kernel) -> Self {
        let has_no_triads = self.network.kind().first_mode().is_some();
        let kernel = match kernel {
            _ if self.restrictions.conserved.is_some() => Kernel::Switch,
            Kernel::Triadic if has_no_triads => Kernel::Tnt,
            Kernel::Triadic => Kernel::Triadic,
            _ if self.is_sparse() => Kernel::Tnt,
            Kernel::Checkerboard => Kernel::Scan,
            _ => kernel,
        };
        Self { kernel, ..self.clone() }
    }

    /// The vertices, and the observed graph if there is one.
    pub fn network(&self) -> &Network {
        &self.network
    }

    pub(crate) fn vertices(&self) -> usize {
        self.compiled.vertices()
    }

    /// Whether each edge is present independently of the others.
    pub(crate) fn is_dyad_independent(&self) -> bool {
        self.statistics()
            .shapes()
            .iter()
            .zip(self.coefficients())
            .all(|(shape, &coefficient)| shape.is_dyad_independent() || coefficient == 0.0)
            && self.max_degrees() == [None; 2]
    }

    /// The number of pairs of vertices that may be joined.
    pub(crate) fn dyads(&self) -> u32 {
        self.network.dyads().count() as u32
    }

    /// θ, if this is an Erdős–Rényi model.
    pub(crate) fn constant_theta(&self) -> Option<f64> {
        (self.statistics().shapes() == [Shape::Edges] && self.is_dyad_independent())
            .then(|| libm::exp(self.coefficients()[0]))
    }

    /// Each statistic beside its coefficient.
    pub(crate) fn named_coefficients(&self) -> String {
        if self.restrictions.conserved.is_some() && self.coefficients() == [0.0] {
            return "uniform".into();
        }
        let pair = |(name, &value): (&String, &f64)| {
            format!("{name} = {}", infinity(value).map_or_else(|| brief(value), String::from))
        };
        self.statistics().names().iter().zip(self.coefficients()).map(pair).collect::<Vec<_>>().join(", ")
    }

    /// The mean number of edges, if each had the odds that it has in the empty graph.
    fn mean_edges_alone(&self) -> f64 {
        let empty = Graph::on(self.network.dyads());
        let log_odds = |pair| Fixed(self.compiled.tables.log_odds(Matrix::<0>(&empty), pair)).to_nats();
        (0..empty.sites()).map(|index| Acceptance::HeatBath.chance(log_odds(empty.site(index)))).sum()
    }

    pub(crate) fn simulator(&self) -> Simulator {
        let overrides = Arc::new(ErgmOverrides::new(Arc::clone(&self.compiled)));
        Simulator::new(Arc::new(OfWidth::<0>(Arc::clone(&self.compiled))), self.kernel, overrides)
    }
}

/// Refuses what lists of edges cannot do. `reason` says why the model has those.
fn check_sparse(statistics: &Statistics, coefficients: &[f64], kernel: Kernel, reason: &str) -> Result<()> {
    require!(
        [Kernel::Tnt, Kernel::Triadic, Kernel::Switch].contains(&kernel),
        "a model {reason} takes `kernel = tnt` or `kernel = triadic`, and not {kernel}"
    );
    for ((name, shape), &coefficient) in statistics.names().iter().zip(statistics.shapes()).zip(coefficients)
    {
        require!(
            coefficient.is_finite() || coefficient < 0.0 && shape.is_never_negative(),
            "in a model {reason}, an infinite coefficient may only forbid, and that of {name:?} would force edges; `fixed` holds observed ones"
        );
    }
    Ok(())
}

/// Whether the statistic with this name has a coefficient that a fit does not estimate.
pub(crate) fn is_offset(name: &str) -> bool {
    name.starts_with("offset(")
}

/// As R spells it, if a coefficient is infinite.
pub(crate) fn infinity(coefficient: f64) -> Option<&'static str> {
    coefficient.is_infinite().then_some(if coefficient > 0.0 { "Inf" } else { "-Inf" })
}

impl fmt::Display for Ergm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.network.kind() {
            NetworkKind::Bipartite(first_mode) => {
                write!(formatter, "{first_mode} + {} vertices", self.vertices() - first_mode)?
            }
            _ => write!(formatter, "{} vertices", self.vertices())?,
        }
        write!(formatter, ", {}, {}: {}", self.network.kind(), self.kernel, self.named_coefficients())?;
        for restriction in self.restrictions.in_words(self.network.dyads()) {
            write!(formatter, "; {restriction}")?;
        }
        let names =
            if self.network.kind().is_directed() { &["out-degrees", "in-degrees"][..] } else { &["degrees"] };
        let mut bounds = names.iter().zip(self.max_degrees()).filter_map(|(name, most)| Some((name, most?)));
        bounds.try_for_each(|(name, most)| write!(formatter, "; {name} up to {most}"))
    }
}

impl fmt::Debug for Ergm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ergm({self})")
    }
}

impl PartialEq for Ergm {
    fn eq(&self, other: &Self) -> bool {
        self.compiled.counted == other.compiled.counted
            && self.coefficients() == other.coefficients()
            && self.max_degrees() == other.max_degrees()
            && self.kernel == other.kernel
            && self.restrictions == other.restrictions
            && self.network.has_same_values(&other.network)
    }
}
