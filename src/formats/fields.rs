//! The field of each site of an Ising model, from a table or from an attribute of the sites.

use super::matching::look_up;
use super::number_table::NumberTable;
use super::site_values::Sites;
use super::source::Content;
use super::vertex_table::is_id;
use super::{Couplings, Reading, Source};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind, Interactions, MAX_SITES};
use crate::text::{count, counted, first_repeat, folded, parse_number};
use std::collections::HashSet;

/// The choice that says that no attribute holds the fields.
pub const NO_FIELDS: &str = "none";
const USUAL_NAMES: [&str; 9] =
    ["h", "field", "fields", "bias", "linear", "threshold", "thresholds", "tau", "intercept"];

fn is_usual(name: &str) -> bool {
    USUAL_NAMES.contains(&&folded(name)[..])
}

impl Couplings {
    /// The same with fields from a source, which may also be the name of an attribute. Other numbers of the sites are
    /// named as unused.
    pub(crate) fn with_fields(mut self, source: Option<&Source>, reading: &Reading) -> Result<Self> {
        let choice = source.filter(|source| source.is_file()).map(|source| folded(&source.to_string()));
        let place = self.attributes.iter().position(|attribute| Some(folded(&attribute.name)) == choice);
        let chosen = place.map(|place| self.attributes.remove(place));
        if self.attributes.is_empty()
            && chosen.is_none()
            && (source.is_none() || choice.as_deref() == Some(NO_FIELDS))
        {
            return Ok(self);
        }
        require!(
            self.interactions.sites() <= MAX_SITES,
            "with `fields`, a lattice may have up to {} sites",
            count(MAX_SITES as u64)
        );
        let mut names = self.interactions.names();
        let is_unused_number = |attribute: &&Attribute| {
            let has_numbers = attribute.kind == AttributeKind::Number
                || attribute.values.iter().any(|value| parse_number(value).is_some());
            (has_numbers || is_usual(&attribute.name)) && !is_id(&attribute.name) && attribute.values != names
        };
        let unused: Vec<_> =
            self.attributes.iter().filter(is_unused_number).map(|attribute| attribute.name.clone()).collect();
        self.notes.extend(unused.iter().map(|name| format!("the sites' {name:?} is not used")));
        let fields = match (source, chosen) {
            (_, Some(attribute)) => attribute.numbers(&names)?,
            (Some(_), _) if choice.as_deref() == Some(NO_FIELDS) => return Ok(self),
            (Some(Source::File(path)), _) if !unused.is_empty() && !path.exists() => {
                return Err(invalid!(
                    "`fields` is neither a file nor an attribute of the sites, which have {unused:?}"
                ));
            }
            (Some(source), _) => {
                source.read(reading, |content| self.read_fields(content, reading, &mut names))?
            }
            (None, _) => {
                let likely = unused.iter().find(|name| is_usual(name));
                return likely.map_or(Ok(self), |name| {
                    Err(invalid!("the sites have {name:?}; give that name as `fields` if it is their field, and otherwise `fields = {NO_FIELDS}`"))
                });
            }
        };
        require!(
            self.interactions.fields().are_all(|field| field == 0.0)
                || self.interactions.as_lattice().is_some(),
            "the couplings have fields of their own, on their diagonal or as pairs of a site with itself; remove those, or leave out `fields`"
        );
        let of_boundary = self.interactions.fields().iter().chain(std::iter::repeat(0.0));
        let fields = fields
            .into_iter()
            .zip(of_boundary)
            .enumerate()
            .map(|(site, (given, own))| (site, site, given + own));
        let pairs = self.interactions.entries().filter(|(i, j, _)| i != j);
        Ok(Self { interactions: Interactions::named(names, pairs.chain(fields))?, ..self })
    }

    /// A table may add numbered sites that have no couplings to `names`.
    fn read_fields(
        &mut self,
        content: Content,
        reading: &Reading,
        names: &mut Vec<String>,
    ) -> Result<Vec<f64>> {
        let has_header = content.has_header(reading);
        let table = NumberTable::read(content, has_header)?;
        let names_sites = |name: &&String| is_id(name) || folded(name) == "site";
        if let Some(name) = table.header.last().filter(names_sites).filter(|_| table.rows() > 1) {
            return Err(invalid!("the last column is {name:?}; put the sites first, and then their fields"));
        }
        let table = table.labelled_by_first_of_two().laid_flat(names.len(), has_header)?;
        let sides = self.interactions.sides();
        require!(
            table.rows() == 1 || sides.len() > 1 && sides.last() == Some(&(table.width as u32)),
            "this has {} columns of numbers; give each site one, or give the table as `attributes` and its column as `fields`",
            table.width
        );
        let labels = if table.rows() == 1 { &table.header[..] } else { &[] };
        if let Some(place) = first_repeat(labels) {
            return Err(invalid!("the site {:?} is listed twice", labels[place]));
        }
        match look_up(names, labels) {
            // A further name may as well be that of a total, so only numbers add sites.
            Some(places)
                if self.may_lack_sites
                    && labels.len() > names.len()
                    && labels.iter().all(|label| parse_number(label).is_some()) =>
            {
                self.notes.push(format!(
                    "the fields add {} without couplings",
                    counted(labels.len() - names.len(), "site")
                ));
                let known: HashSet<_> = places.into_iter().collect();
                names.extend(
                    (0..labels.len())
                        .filter(|place| !known.contains(place))
                        .map(|place| labels[place].clone()),
                );
            }
            Some(places) if labels.len() > names.len() => {
                let known: HashSet<_> = places.into_iter().collect();
                let stray = (0..labels.len()).find(|place| !known.contains(place)).unwrap_or(0);
                return Err(invalid!(
                    "{:?} is no site of the model; remove it, or if it is a site without couplings, list all sites in `attributes`",
                    labels[stray]
                ));
            }
            Some(_) => {}
            None => {
                let given: HashSet<_> = labels.iter().map(|label| folded(label)).collect();
                let (found, lacking): (Vec<_>, Vec<_>) =
                    names.iter().partition(|name| given.contains(&folded(name)));
                require!(
                    found.is_empty() || labels.len() == names.len(),
                    "the site {:?} has no field; write 0 if it has none",
                    lacking.first().unwrap_or(&found[0])
                );
                require!(
                    self.is_in_order,
                    "a list of pairs gives its sites no order, so each field needs the name of its site"
                );
            }
        }
        require!(
            table.values.len() == names.len(),
            "this has {}, and the model has {}",
            counted(table.values.len(), "field"),
            counted(names.len(), "site")
        );
        let (columns, notes) = Sites { names, sides }.columns(labels)?;
        self.notes.extend(notes);
        Ok(columns.into_iter().map(|column| table.values[column]).collect())
    }
}
