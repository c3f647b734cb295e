//! Which vertices of a two-mode network are in which mode.

use super::graphs::{Coverage, Listing, MODE_ATTRIBUTE};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind};
use crate::text::parse_number;

/// For each vertex, whether it is in the second mode; or none for a network with one mode. `first_mode` is the
/// user's word, and `is_in_order` says whether anything gives the vertices an order.
pub fn find(
    listing: &mut Listing,
    first_mode: Option<usize>,
    is_in_order: bool,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<bool>>> {
    let vertices = listing.labels.len();
    let declared = declared(listing)?;
    let (is_second, remedy) = match (declared, first_mode) {
        (None, None) => return Ok(None),
        (Some((is_second, name)), _) => {
            notes.extend(
                (name != MODE_ATTRIBUTE)
                    .then(|| format!("the attribute {name:?} was taken for the two modes")),
            );
            (
                is_second,
                format!("remove that edge, or rename the attribute {name:?} if it does not give two modes"),
            )
        }
        (None, Some(size)) if is_in_order => (
            (0..vertices).map(|vertex| vertex >= size).collect(),
            format!("check that the first {size} vertices are one mode, as `bipartite` says"),
        ),
        (None, Some(_)) => {
            let mut is_second = vec![true; vertices];
            listing.arcs().for_each(|(from, _)| is_second[from] = false);
            (is_second, "list each edge from the first mode to the second, or give `attributes` with the first mode first".into())
        }
    };
    if let Some(edge) = listing.arcs().find(|&(i, j)| is_second[i] == is_second[j]) {
        return Err(invalid!("{} lies inside one mode; {remedy}", listing.describe(edge)));
    }
    let size = is_second.iter().filter(|&&is_second| !is_second).count();
    require!(
        first_mode.is_none_or(|asked| asked == size),
        "`bipartite` disagrees with the files, whose first mode has {size} of {vertices} vertices"
    );
    listing.attributes.retain(|attribute| attribute.name != MODE_ATTRIBUTE);
    Ok(Some(is_second))
}

/// Whether the vertices of a file have an order of their own. Names in an edge list have none.
pub fn are_in_order(listing: &Listing) -> bool {
    listing.coverage != Coverage::EndsOnly || listing.labels.iter().all(|label| parse_number(label).is_some())
}

/// The modes that an attribute gives, with its name: networkx's, statnet's, or igraph's.
fn declared(listing: &Listing) -> Result<Option<(Vec<bool>, String)>> {
    let truths = |attribute: &Attribute| -> Option<Vec<bool>> {
        let numbers = attribute.numbers(&listing.labels).ok()?;
        (numbers.contains(&0.0)
            && numbers.contains(&1.0)
            && numbers.iter().all(|&number| number == 0.0 || number == 1.0))
        .then(|| numbers.iter().map(|&number| number == 1.0).collect())
    };
    for attribute in &listing.attributes {
        let is_second = match (attribute.name.as_str(), truths(attribute)) {
            (MODE_ATTRIBUTE, Some(is_second)) => is_second,
            (MODE_ATTRIBUTE, None)
                if attribute.kind == AttributeKind::Number
                    && attribute.values.iter().any(String::is_empty) =>
            {
                return Err(invalid!(
                    "some vertices are in neither mode; give each a {MODE_ATTRIBUTE:?} of 0 or 1"
                ));
            }
            ("is_actor", Some(is_first)) => is_first.into_iter().map(|is_first| !is_first).collect(),
            // Many an ordinary attribute has this name, so it must also fit the edges.
            ("type", Some(is_second))
                if attribute.kind == AttributeKind::Logical
                    && listing.arcs().next().is_some()
                    && listing.arcs().all(|(i, j)| is_second[i] != is_second[j]) =>
            {
                is_second
            }
            _ => continue,
        };
        return Ok(Some((is_second, attribute.name.clone())));
    }
    Ok(None)
}
