//! The couplings of an Ising model: rows `i j J`, a matrix, any graph file with weights, or a QUBO.

use super::graphs::{self, Coverage, Direction, GraphFormat, Listing, Origin, Purpose, Wanted};
use super::source::Content;
use super::{Entry, NetworkFiles, NetworkInputs, Reading, dimod, modes};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, Interactions};
use crate::text::{brief, parse_local_number};
use std::path::Path;

/// What a file of couplings holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Couplings {
    /// J and h.
    pub interactions: Interactions,
    /// Whether its spins are 0 and 1, if it says.
    pub is_binary: Option<bool>,
    /// Whether it comes from dimod, qbsolv or Gset, which minimise Σ J s s where the Ising model here favours a high sum.
    pub is_to_be_minimised: bool,
    /// What was assumed.
    pub notes: Vec<String>,
    /// Whether it is of a kind that often has spins of 0 and 1.
    pub(crate) may_be_binary: bool,
    /// Those of the sites, from the file or from a table.
    pub(super) attributes: Vec<Attribute>,
    /// Whether anything gives the sites an order.
    pub(super) is_in_order: bool,
    /// Whether there may be further sites without couplings.
    pub(super) may_lack_sites: bool,
}

/// How the entries for a pair of sites give its coupling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PairCounting {
    /// J is the entry, and any other for that pair must agree.
    Once,
    /// J is twice that, as in OR-Library's xᵀQx.
    Twice,
    /// J is the sum of the entries, as in dimod, and in xᵀQx for a whole matrix.
    Sum,
}

impl From<Interactions> for Couplings {
    fn from(interactions: Interactions) -> Self {
        Self {
            interactions,
            is_binary: None,
            is_to_be_minimised: false,
            notes: Vec::new(),
            may_be_binary: false,
            attributes: Vec::new(),
            is_in_order: true,
            may_lack_sites: false,
        }
    }
}

impl Couplings {
    /// Reads a file. A pair of a site with itself, or the diagonal of a matrix, gives that site's field. Of
    /// `options`, this heeds `attributes`, `vertices`, and those that settle how a file is read.
    pub fn read(path: &Path, options: &NetworkFiles) -> Result<Self> {
        Self::of_inputs(&NetworkInputs { graph: Some(path.to_owned().into()), ..options.inputs() }, false)
    }

    /// The same from the `graph` of some inputs. `is_for_bits` says whether the user has asked for spins of 0 and 1.
    pub(crate) fn of_inputs(inputs: &NetworkInputs, is_for_bits: bool) -> Result<Self> {
        let source = inputs.graph.as_ref().ok_or_else(|| invalid!("give the `couplings`"))?;
        let (listing, declared_coding) = source.read(&inputs.reading, |content| listing(content, inputs))?;
        let is_counted = listing.origin == Origin::Counted;
        let is_counted_qubo = is_counted && (is_for_bits || listing.values.iter().any(|(i, j, _)| i == j));
        if is_counted_qubo && inputs.reading.pairs.peek().is_none() {
            return Err(source.blame(invalid!(
                "OR-Library counts each pair of such a list twice, and other tools once; say which with `pairs = twice` or `pairs = once`"
            )));
        }
        let is_binary = if listing.origin == Origin::Qbsolv { Some(true) } else { declared_coding };
        // dimod leaves out its header by default.
        let is_named_as_qubo = source.has_extension(&["qubo", "coo"]);
        Ok(Self {
            is_binary,
            is_to_be_minimised: is_binary.is_some() || is_named_as_qubo || is_counted && !is_counted_qubo,
            may_be_binary: is_named_as_qubo || is_counted_qubo,
            ..Self::of_listing(Some(listing), inputs, |listing| entries(listing, inputs.reading.pairs.get()))?
        })
    }

    /// The graph of `inputs`, with J = 1 on each edge.
    pub(crate) fn of_graph(inputs: &NetworkInputs) -> Result<Self> {
        require!(
            inputs.dyadic.is_empty() && inputs.bipartite.is_none(),
            "`dyadic` and `bipartite` are for graph models"
        );
        let listing = inputs.graph_listing(Purpose::Sites)?;
        Self::of_listing(listing, inputs, |listing| {
            Ok(listing.edges().map(|(i, j)| (i as u32, j as u32, 1.0)).collect())
        })
    }

    fn of_listing(
        listing: Option<Listing>,
        inputs: &NetworkInputs,
        entries: impl FnOnce(&mut Listing) -> Result<Vec<Entry>>,
    ) -> Result<Self> {
        let has_table = inputs.attributes.is_some();
        let (mut listing, notes) = inputs.with_vertices(listing, Purpose::Sites)?;
        let entries = entries(&mut listing).map_err(|error| inputs.blame(error))?;
        let entries = entries.into_iter().map(|(i, j, value)| (i as usize, j as usize, value));
        Ok(Self {
            notes,
            is_in_order: has_table || modes::are_in_order(&listing),
            may_lack_sites: listing.coverage == Coverage::EndsOnly && !has_table && inputs.vertices.is_none(),
            attributes: listing.attributes,
            ..Interactions::named(listing.labels, entries)?.into()
        })
    }
}

/// With whether its spins are 0 and 1, if dimod has written that.
fn listing(content: Content, inputs: &NetworkInputs) -> Result<(Listing, Option<bool>)> {
    let (mut listing, is_binary) = match content {
        Content::Text(text) if text.trim_start().starts_with('{') => dimod::parse_json(text)?,
        Content::Text(text) => match dimod::declared_coding(text) {
            None => (table(text, inputs)?, None),
            is_binary => (in_format(content, GraphFormat::Edges, inputs)?, is_binary),
        },
        Content::Data(_) => (of_sites(content.listing(inputs.wanted(Purpose::Values))?)?, None),
    };
    match listing.missing_loops[..] {
        [] => {}
        _ if listing.missing_loops.len() == listing.labels.len() => {
            listing.notes.push("the diagonal is empty, so it gives no fields".into());
        }
        [site, ..] => {
            return Err(invalid!(
                "the field of {:?} is missing from the diagonal, which has others; write 0 if it has none",
                listing.labels[site]
            ));
        }
    }
    Ok((listing, is_binary))
}

/// A table of up to three rows could be a matrix or a list, so both are tried.
fn table(text: &str, inputs: &NetworkInputs) -> Result<Listing> {
    let content = Content::Text(text);
    let usual = content.listing(inputs.wanted(Purpose::Values)).and_then(of_sites);
    let is_long = text
        .split(['\n', '\r'])
        .filter(|line| line.contains(|letter: char| letter.is_ascii_digit()))
        .nth(3)
        .is_some();
    if is_long || inputs.reading.format.peek().is_some() || graphs::declared_format(text)?.is_some() {
        return usual;
    }
    let if_sound = |format| {
        let mut listing = in_format(content, format, inputs).ok()?;
        entries(&mut listing, inputs.reading.pairs.peek()).is_ok().then_some(listing)
    };
    match [GraphFormat::Matrix, GraphFormat::Edges].map(if_sound) {
        // Its first row has names, and those tell.
        [Some(matrix), Some(_)] if matrix.coverage == Coverage::Named => usual,
        [Some(_), Some(_)] => Err(invalid!(
            "this may be a matrix or rows of i, j and J; say which with `format = matrix` or `format = edges`"
        )),
        [Some(only), _] | [_, Some(only)] => Ok(only),
        _ => usual,
    }
}

fn in_format(content: Content, format: GraphFormat, inputs: &NetworkInputs) -> Result<Listing> {
    inputs.reading.format.confirm(&format);
    let reading = &Reading { format: Some(format).into(), ..inputs.reading.clone() };
    of_sites(content.listing(Wanted { reading, ..inputs.wanted(Purpose::Values) })?)
}

/// Refuses a listing whose vertices cannot be the sites of a spin system.
fn of_sites(listing: Listing) -> Result<Listing> {
    require!(!listing.labels.is_empty(), "this holds a header, but no couplings");
    let is_rectangle = listing.has_modes() && listing.coverage == Coverage::Positions;
    require!(
        !is_rectangle,
        "a matrix of couplings must be square, with any fields on its diagonal or in `fields`"
    );
    let is_no_site = |label: &&String| {
        parse_local_number(label).is_some_and(|number| number.fract() != 0.0 || number < 0.0)
    };
    match listing.labels.iter().find(is_no_site) {
        Some(label) => {
            Err(invalid!("{label} is no number of a site; give rows of i, j and J, or a square matrix"))
        }
        None => Ok(listing),
    }
}

/// One entry for each pair, and for each field.
fn entries(listing: &mut Listing, counting: Option<PairCounting>) -> Result<Vec<Entry>> {
    let has_both_halves =
        !matches!(listing.direction, Direction::Unstated | Direction::Undirected) && !listing.is_triangular();
    let pair = |&(i, j, _): &Entry| (i.min(j), i.max(j));
    listing.values.sort_by_key(pair);
    let entry = |given: &[Entry]| {
        let (i, j, value) = given[0];
        let [row, column] = [i, j].map(|site| &listing.labels[site as usize]);
        if counting == Some(PairCounting::Sum) {
            return Ok((i, j, given.iter().map(|entry| entry.2).sum()));
        }
        let is_same = |other: f64| (value - other).abs() <= 1e-9 * value.abs();
        let mirrored = given.iter().find(|entry| entry.0 == j).map_or(0.0, |entry| entry.2);
        require!(
            !has_both_halves || is_same(mirrored),
            "the matrix is neither symmetric nor triangular: row {row:?} has {} in column {column:?}, and the other way round it is {}; `pairs = sum` adds the two",
            brief(value),
            brief(mirrored)
        );
        require!(
            given.iter().all(|entry| is_same(entry.2)),
            "the pair {row:?} and {column:?} is given twice, with different values; `pairs = sum` adds them, as dimod does"
        );
        require!(
            counting.is_some() || given.len() <= 1 + usize::from(has_both_halves && i != j),
            "the pair {row:?} and {column:?} is given twice; give `pairs = sum` to add its values as dimod does, or `pairs = once` if they only repeat"
        );
        Ok((i, j, if counting == Some(PairCounting::Twice) && i != j { 2.0 * value } else { value }))
    };
    listing.values.chunk_by(|first, second| pair(first) == pair(second)).map(entry).collect()
}
