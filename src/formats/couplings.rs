//! The couplings and fields of an Ising model: rows `i j J`, a symmetric matrix, or any graph file with weights.

use super::cells::Rows;
use super::graphs::{Direction, GraphFormat, Listing, Purpose, Wanted};
use super::matching::own_vertices;
use super::source::{Content, Source};
use super::{NetworkFiles, NetworkInputs, dimod};
use crate::error::{Result, invalid, require};
use crate::graph::Interactions;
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
    /// Whether it comes from dimod or Gset, which minimise Σ J s s where the Ising model here favours a high sum.
    pub is_to_be_minimised: bool,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl Couplings {
    /// Reads a file. A pair of a site with itself, or the diagonal of a matrix, gives that site's field. Of
    /// `options`, this heeds `vertices`, `format`, `header`, `first_index` and `encoding`.
    pub fn read(path: &Path, options: &NetworkFiles) -> Result<Self> {
        Self::of_source(&path.to_owned().into(), &options.inputs())
    }

    /// The same from any source.
    pub(crate) fn of_source(source: &Source, options: &NetworkInputs) -> Result<Self> {
        source.read(&options.reading, |content| Self::parse(content, options))
    }

    pub(super) fn parse(content: Content, options: &NetworkInputs) -> Result<Self> {
        let couplings = match content {
            Content::Text(text) => Self::of_text(text, options)?,
            Content::Data(_) => Self::in_format(content, None, options)?,
        };
        let sites = couplings.interactions.sites();
        require!(
            options.vertices.is_none_or(|asked| asked == sites),
            "`vertices` disagrees with the file, which has {sites} sites"
        );
        Ok(couplings)
    }

    fn of_text(text: &str, options: &NetworkInputs) -> Result<Self> {
        Ok(if text.trim_start().starts_with('{') {
            dimod::parse_json(text)?
        } else if let Some((sites, rows)) = gset_body(text)?
            .filter(|_| options.reading.format.peek().is_none() && options.reading.header.peek().is_none())
        {
            let mut options = NetworkInputs { vertices: Some(sites), ..options.clone() };
            options.reading.first_index = options.reading.first_index.get().or(Some(1)).into();
            Self {
                is_to_be_minimised: true,
                ..Self::in_format(Content::Text(&rows), Some(GraphFormat::Edges), &options)?
            }
        } else if let Some(is_binary) = dimod::declared_coding(text) {
            let rows = Self::in_format(Content::Text(text), Some(GraphFormat::Edges), options)?;
            Self { is_binary: Some(is_binary), is_to_be_minimised: true, ..rows }
        } else {
            Self::of_table(text, options)?
        })
    }

    /// A table of up to three rows could be a matrix or a list, so both are tried.
    fn of_table(text: &str, options: &NetworkInputs) -> Result<Self> {
        let usual = Self::in_format(Content::Text(text), None, options);
        if options.reading.format.peek().is_some()
            || text.lines().filter(|line| !line.trim().is_empty()).nth(3).is_some()
        {
            return usual;
        }
        match [GraphFormat::Matrix, GraphFormat::Edges]
            .map(|format| Self::in_format(Content::Text(text), Some(format), options))
        {
            [Ok(_), Ok(_)] => Err(invalid!(
                "this may be a matrix or rows of i, j and J; say which with `format = matrix` or `format = edges`"
            )),
            [Ok(only), _] | [_, Ok(only)] => Ok(only),
            _ => usual,
        }
    }

    fn in_format(content: Content, format: Option<GraphFormat>, options: &NetworkInputs) -> Result<Self> {
        let mut reading = options.reading.clone();
        if format.is_some() {
            reading.format = format.into();
        }
        let mut listing = content.listing(Wanted { reading: &reading, ..options.wanted(Purpose::Values) })?;
        require!(
            !listing.has_modes(),
            "a matrix of couplings must be square, with the same sites along both sides"
        );
        let is_no_site = |label: &&String| {
            parse_local_number(label).is_some_and(|number| number.fract() != 0.0 || number < 0.0)
        };
        if let Some(label) = listing.labels.iter().find(is_no_site) {
            return Err(invalid!(
                "{label} is no number of a site; give rows of i, j and J, or a square and symmetric matrix"
            ));
        }
        let mut notes = std::mem::take(&mut listing.notes);
        let (names, places) = own_vertices(&listing, options.vertices, &reading.first_index, &mut notes)?;
        let mut listing = listing.relabelled(&names, &places);
        if matches!(listing.direction, Direction::Arcs | Direction::DeclaredArcs | Direction::Directed(_)) {
            keep_one_triangle(&mut listing)?;
        }
        let entries = listing.values.iter().map(|&(i, j, value)| (i as usize, j as usize, value));
        Ok(Self {
            interactions: Interactions::named(names, entries)?,
            is_binary: None,
            is_to_be_minimised: false,
            notes,
        })
    }
}

/// The number of sites and the text without its first row, if that is Gset's `n m` above rows of three.
fn gset_body(text: &str) -> Result<Option<(usize, String)>> {
    let Ok(mut rows) = Rows::new(text) else { return Ok(None) };
    let (Some(Ok(first)), Some(Ok(second))) = (rows.next(), rows.clone().next()) else { return Ok(None) };
    let (Ok(sites), Ok(pairs), 2, 3) =
        (first.text(0).parse(), first.text(1).parse::<usize>(), first.len(), second.len())
    else {
        return Ok(None);
    };
    let found = rows.count();
    require!(found == pairs, "line {}: this declares {pairs} couplings, but {found} rows follow", first.line);
    Purpose::Values.check_size(sites)?;
    // An empty line in its place keeps the numbers of the others.
    let lines = (1..)
        .zip(text.split_inclusive('\n'))
        .map(|(line, text)| if line == first.line { "\n" } else { text });
    Ok(Some((sites, lines.collect())))
}

/// Refuses a matrix that is not symmetric up to the rounding of its digits.
fn keep_one_triangle(listing: &mut Listing) -> Result<()> {
    let pair = |&(i, j, _): &(u32, u32, f64)| (i.min(j), i.max(j));
    listing.values.sort_unstable_by_key(|entry| (pair(entry), entry.0));
    for entries in listing.values.chunk_by(|first, second| pair(first) == pair(second)) {
        let (i, j, value) = entries[0];
        let mirrored = entries.iter().find(|entry| entry.0 == j).map_or(0.0, |entry| entry.2);
        let [row, column] = [i, j].map(|site| &listing.labels[site as usize]);
        require!(
            (value - mirrored).abs() <= 1e-9 * value.abs(),
            "the matrix is not symmetric: row {row:?} has {} in column {column:?}, and the other way round it is {}",
            brief(value),
            brief(mirrored)
        );
    }
    listing.values.retain(|&(i, j, _)| i <= j);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Couplings> {
        Couplings::parse(Content::Text(text), &NetworkInputs::default())
    }

    #[test]
    fn couplings_from_common_tools_read_alike() {
        for text in [
            "1 1 0.25\n1 2 -0.5\n2 3 1\n4 3 2\n",
            "i,j,J\n0,1,-0.5\n\n1,2,1\n2,3,2\n0,0,0.25\n",
            "My glass\n\nfrom;to;weight\na;a;0,25\na;b;-0,5\nb;c;1\nc;d;2\n",
            "4 4\n1 1 0.25\n1 2 -0.5\n2 3 1\n3 4 2\n",
            "# vartype=SPIN\n0 0 0.250000\n0 1 -0.500000\n1 2 1.000000\n2 3 2.000000\n",
            "0.25 -0.5 0 0\n-0.5 0 1 0\n0 1 0 2\n0 0 2 0\n",
            "\"\",\"a\",\"b\",\"c\",\"d\"\n\"a\",0.25,-0.5,0,0\n\"b\",-0.5,0,1,0\n\"c\",0,1,0,2\n\"d\",0,0,2,0\n",
            "%%MatrixMarket matrix coordinate real symmetric\n4 4 4\n1 1 0.25\n2 1 -0.5\n3 2 1\n4 3 2\n",
            r#"{"type": "BinaryQuadraticModel", "variable_type": "SPIN", "variable_labels": [1, 0, 2, 3],
                "linear_biases": [0, 0.25, 0, 0], "quadratic_biases": [-0.5, 1, 2], "quadratic_head": [0, 0, 2], "quadratic_tail": [1, 2, 3]}"#,
        ] {
            let entries: Vec<_> = parse(text).unwrap().interactions.entries().collect();
            assert_eq!(entries, [(0, 0, 0.25), (0, 1, -0.5), (1, 2, 1.0), (2, 3, 2.0)], "{text}");
        }
    }

    #[test]
    fn a_small_table_is_whichever_it_can_be() {
        for (text, pairs) in [
            ("0 1 1\n1 2 1\n0 2 1\n", 3),
            ("0 1 1\n1 0 1\n1 1 0\n", 3),
            ("0 0.5\n0.5 0\n", 1),
            ("0 0.1 0.2 0.3\n0.1 0 0.4 0.5\n0.2 0.4 0 0.6\n0.3 0.5 0.6 0\n", 6),
            ("0 1 -1 2\n1 0 3 1\n-1 3 0 2\n2 1 2 0\n", 6),
            ("1 2 0.5\n", 1),
        ] {
            assert_eq!(parse(text).unwrap().interactions.pairs(), pairs, "{text}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, complaint) in [
            ("1 2 1\n2 3 1\n1 1 0.5\n", "may be a matrix or rows"),
            ("0 1 2 3\n1 0 4 5\n2 4 0 6\n3 5 6 0\n", "`header = no`"),
            ("1 2 0.5\n2 3 1\n3 4 1\n2 1 0.5\n", "given twice"),
            ("0 0.5 0 0\n0.4 0 1 0\n0 1 0 2\n0 0 2 0\n", "not symmetric"),
            ("0 0.5 0.1\n0.4 0 1\n0.1 1 0\n", "not symmetric"),
            ("1 2 0.5\n2 3 inf\n3 4 1\n4 5 1\n", "line 2"),
            ("1 2 0.5\n2 3 NaN\n3 4 1\n4 5 1\n", "line 2"),
            ("1 2 0.5\n2 3\n3 4 1\n4 5 1\n", "line 2"),
            ("i,j,J\n1,2,0.5\n2,3,(1.25)\n3,4,1\n4,5,1\n", "line 3"),
            ("i,j,J\n1,2,0.5\n2,3,\n3,4,1\n4,5,1\n", "line 3"),
            ("4 3\n1 2 1\n2 3 1\n", "declares 3 couplings"),
            ("i j J p\n1 2 0.5 0.1\n2 3 1 0.2\n3 4 1 0.3\n", "choose one with `weight`"),
        ] {
            let message = parse(text).map(drop).unwrap_err().to_string();
            assert!(message.contains(complaint), "{text}: {message}");
        }
    }
}
