//! Which coefficient belongs to which statistic.

use super::statistics::{Role, Statistic};
use crate::error::{Result, invalid, require};
use crate::text::{folded, normalised};

/// Refuses a bare list of coefficients for a term, if the order of its levels is in doubt.
pub fn check_order(statistics: &[Statistic]) -> Result<()> {
    let is_uncertain =
        |statistic: &&Statistic| matches!(statistic.role, Role::Level { is_order_certain: false, .. });
    let uncertain: Vec<_> = statistics.iter().filter(is_uncertain).collect();
    require!(
        uncertain.is_empty(),
        "R may order these levels otherwise, by their type or its locale, so give each coefficient with its name, in `coef` or `coef_file`: {}",
        listed(uncertain)
    );
    Ok(())
}

/// The statistics that have a coefficient, and those coefficients, in the formula's order. `terms`
/// holds each term's statistics, with those of all its levels.
pub fn choose(
    terms: Vec<Vec<Statistic>>,
    named: &[(impl AsRef<str>, f64)],
) -> Result<(Vec<Statistic>, Vec<f64>)> {
    let all: Vec<_> = terms.iter().flatten().collect();
    let mut chosen = vec![None; all.len()];
    for (name, value) in named {
        let index = find(&all, name.as_ref())?;
        require!(chosen[index].replace(*value).is_none(), "{:?} has two coefficients", all[index].name);
    }
    let mut chosen = chosen.into_iter();
    let mut pairs = Vec::new();
    for term in terms {
        let values: Vec<_> = chosen.by_ref().take(term.len()).collect();
        let has_level = values.iter().any(Option::is_some);
        let is_needed = |statistic: &Statistic| statistic.role == Role::Plain || !has_level;
        let lacking: Vec<_> = term
            .iter()
            .zip(&values)
            .filter(|(statistic, value)| value.is_none() && is_needed(statistic))
            .collect();
        require!(
            lacking.is_empty(),
            "there is no coefficient for {}",
            listed(lacking.into_iter().map(|(statistic, _)| statistic))
        );
        pairs.extend(term.into_iter().zip(values).filter_map(|(statistic, value)| Some((statistic, value?))));
    }
    Ok(pairs.into_iter().unzip())
}

/// The statistic of this name or, failing that, the only one that differs from it in letter case.
fn find(all: &[&Statistic], name: &str) -> Result<usize> {
    let name = normalised(name);
    let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<_> {
        (0..all.len()).filter(|&index| is_match(&all[index].name)).collect()
    };
    let exact = matching(&|other| other == name);
    // A fit names a coefficient that was held fixed as an offset, whether or not this formula does.
    let loosely = |name: &str| {
        folded(name.strip_prefix("offset(").and_then(|name| name.strip_suffix(')')).unwrap_or(name))
    };
    let found = if exact.is_empty() { matching(&|other| loosely(other) == loosely(&name)) } else { exact };
    match found[..] {
        [index] => Ok(index),
        [] => Err(invalid!("the formula has no statistic {name:?}; it has {}", listed(all.iter().copied()))),
        _ => Err(invalid!("the formula has two statistics named {name:?}")),
    }
}

fn listed<'a>(statistics: impl IntoIterator<Item = &'a Statistic>) -> String {
    const MOST: usize = 20;
    let mut names: Vec<_> =
        statistics.into_iter().take(MOST + 1).map(|statistic| format!("{:?}", statistic.name)).collect();
    names.iter_mut().skip(MOST).for_each(|name| *name = "…".into());
    names.join(", ")
}
