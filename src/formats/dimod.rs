//! Binary quadratic models, as D-Wave's dimod saves them.

use super::graphs::{Coverage, Direction, Listing, Purpose};
use crate::error::{Result, invalid, require};
use crate::text::brief;
use serde::Deserialize;
use serde_json::Value;

/// Whether the spins are 0 and 1, if a text begins as `dimod.serialization.coo.dump` can make it.
pub fn declared_coding(text: &str) -> Option<bool> {
    let first_line = text.trim_start().lines().next()?.replace(' ', "").to_lowercase();
    is_binary(first_line.strip_prefix("#vartype=")?.trim_end_matches([',', ';', '\t']))
}

fn is_binary(vartype: &str) -> Option<bool> {
    ["spin", "binary"].iter().position(|name| vartype.eq_ignore_ascii_case(name)).map(|index| index == 1)
}

/// What `to_serializable()` gives. Heads and tails are places among the labels.
#[derive(Deserialize)]
struct Serialised {
    variable_type: String,
    variable_labels: Vec<Value>,
    linear_biases: Vec<f64>,
    quadratic_biases: Vec<f64>,
    quadratic_head: Vec<usize>,
    quadratic_tail: Vec<usize>,
    #[serde(default)]
    offset: f64,
}

/// With whether its spins are 0 and 1.
pub fn parse_json(text: &str) -> Result<(Listing, Option<bool>)> {
    let model: Serialised = serde_json::from_str(text)
        .map_err(|error| invalid!("this JSON is no model from dimod's to_serializable(): {error}"))?;
    let Serialised {
        variable_labels: labels,
        linear_biases,
        quadratic_biases,
        quadratic_head,
        quadratic_tail,
        ..
    } = &model;
    let ends = || quadratic_head.iter().chain(quadratic_tail);
    require!(
        linear_biases.len() == labels.len()
            && [quadratic_head.len(), quadratic_tail.len()] == [quadratic_biases.len(); 2]
            && ends().all(|&end| end < labels.len()),
        "the biases do not fit the variables"
    );
    // Variables that are numbered come in the order of their numbers.
    let mut order: Vec<_> = (0..labels.len()).collect();
    order.sort_by_key(|&place| labels[place].as_i64());
    let mut sites = vec![0; order.len()];
    order.iter().enumerate().for_each(|(site, &place)| sites[place] = site);
    let name =
        |&place: &usize| labels[place].as_str().map_or_else(|| labels[place].to_string(), str::to_owned);
    let mut listing = Listing::new(Purpose::Values, Coverage::Named, Direction::Undirected);
    for (site, name) in order.iter().map(name).enumerate() {
        require!(listing.vertex(&name, 0)? == site, "two of its variables are named {name:?}");
    }
    let fields = sites.iter().zip(linear_biases).map(|(&site, &field)| (site, site, field));
    let pairs = quadratic_head.iter().zip(quadratic_tail).zip(quadratic_biases);
    let couplings = pairs.map(|((&head, &tail), &coupling)| (sites[head], sites[tail], coupling));
    listing.values = fields.chain(couplings).map(|(i, j, value)| (i as u32, j as u32, value)).collect();
    if model.offset != 0.0 {
        listing.notes.push(format!(
            "the offset of {} changes no chance, and the energy leaves it out",
            brief(model.offset)
        ));
    }
    let is_binary =
        is_binary(&model.variable_type).ok_or_else(|| invalid!("the variables must be SPIN or BINARY"))?;
    Ok((listing, Some(is_binary)))
}
