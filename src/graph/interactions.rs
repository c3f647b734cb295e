//! The sites of a spin system, and how strongly each pair of them interacts.

use super::regular::random_regular;
use super::{Boundary, Lattice, PerItem};
use crate::error::{Result, invalid, require};
use crate::text::count;
use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;

/// The most sites of a spin system that is no lattice.
pub const MAX_SITES: usize = 1 << 20;
/// The most pairs that interact. All pairs of 2,048 sites are a quarter of this.
pub const MAX_PAIRS: usize = 1 << 23;

/// A coupling J for some pairs of sites, and a field h for each site.
#[derive(Clone, Debug, PartialEq)]
pub struct Interactions {
    origin: Origin,
    /// Empty if the sites go by their numbers.
    names: Vec<String>,
    /// Where each site's links begin, and then their number. A pair has a link at each of its sites.
    first_links: Vec<u32>,
    /// For each link, the other site. They ascend for each site.
    neighbours: Vec<u32>,
    /// For each link, a J that is not zero.
    couplings: PerItem<f64>,
    fields: PerItem<f64>,
}

/// What some interactions were made from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Lattice(Lattice),
    Regular { degree: u32, seed: u64 },
    Given,
}

impl Interactions {
    /// A periodic lattice with these sides, and J = 1 between neighbours. The last coordinate runs fastest.
    pub fn lattice(sides: &[u32]) -> Result<Self> {
        Self::lattice_with(sides, Boundary::Periodic)
    }

    /// The same with any boundary.
    pub fn lattice_with(sides: &[u32], boundary: Boundary) -> Result<Self> {
        let lattice = Lattice::new(sides, boundary)?;
        let (axes, sites) = (lattice.axes(), lattice.sites());
        let mut first_links = vec![0];
        let mut neighbours = Vec::with_capacity(2 * axes.len() * sites as usize);
        for site in 0..sites {
            let first_link = neighbours.len();
            for axis in &axes {
                let coordinate = axis.coordinate(site);
                if coordinate > 0 {
                    neighbours.push(site - axis.stride);
                } else if lattice.is_periodic() {
                    neighbours.push(site + axis.span());
                }
                if coordinate + 1 < axis.side {
                    neighbours.push(site + axis.stride);
                } else if lattice.is_periodic() {
                    neighbours.push(site - axis.span());
                }
            }
            neighbours[first_link..].sort_unstable();
            first_links.push(neighbours.len() as u32);
        }
        let outside = |&[first, end]: &[u32; 2]| f64::from(2 * axes.len() as u32 - (end - first));
        let fields = match boundary {
            Boundary::Plus => first_links.array_windows().map(outside).collect(),
            _ => PerItem::all(0.0, sites as usize),
        };
        let couplings = PerItem::all(1.0, neighbours.len());
        Ok(Self {
            origin: Origin::Lattice(lattice),
            names: Vec::new(),
            first_links,
            neighbours,
            couplings,
            fields,
        })
    }

    /// A random graph in which each site has `degree` neighbours, with J = 1. The seed decides which.
    pub fn random_regular(degree: u32, sites: u32, seed: u64) -> Result<Self> {
        let ends = (degree as usize).saturating_mul(sites as usize);
        check_size(sites as usize, ends / 2)?;
        require!(
            degree < sites,
            "no graph on {sites} sites has degree {degree}; `regular` must be below `n`"
        );
        require!(
            ends.is_multiple_of(2),
            "no graph on {sites} sites has degree {degree}, since their product is odd; change `regular` or `n`"
        );
        let pairs =
            random_regular(degree, sites, seed).into_iter().map(|[i, j]| (i as usize, j as usize, 1.0));
        Ok(Self { origin: Origin::Regular { degree, seed }, ..Self::new(sites as usize, pairs)? })
    }

    /// From entries (i, j, J), with sites numbered from 0. An entry with i = j gives the field of that site.
    pub fn new(sites: usize, entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        Self::with_labels(sites, entries, Vec::new())
    }

    /// The same, for sites that have names.
    pub fn named(names: Vec<String>, entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        Self::with_labels(names.len(), entries, names)
    }

    fn with_labels(
        sites: usize,
        entries: impl IntoIterator<Item = (usize, usize, f64)>,
        names: Vec<String>,
    ) -> Result<Self> {
        check_size(sites, 0)?;
        let label = |site: u32| names.get(site as usize).map_or(site.to_string(), |name| format!("{name:?}"));
        let mut links = Vec::new();
        for (i, j, value) in entries {
            require!(i.max(j) < sites, "there is no site {} among {sites}, counting from 0", i.max(j));
            let [i, j] = [i as u32, j as u32];
            require!(
                value.is_finite(),
                "the value for {} and {} must be finite, not {value}",
                label(i),
                label(j)
            );
            links.push((i, j, value));
            links.extend((i != j).then_some((j, i, value)));
            check_size(sites, links.len().saturating_sub(sites) / 2)?;
        }
        links.sort_unstable_by_key(|&(i, j, _)| (i, j));
        if let Some(&[(i, j, _), _]) = links.array_windows().find(|[a, b]| (a.0, a.1) == (b.0, b.1)) {
            return Err(invalid!("the pair {} and {} is given twice", label(i), label(j)));
        }
        let mut fields = vec![0.0; sites];
        links.iter().filter(|(i, j, _)| i == j).for_each(|&(i, _, field)| fields[i as usize] = field + 0.0);
        links.retain(|&(i, j, coupling)| i != j && coupling != 0.0);
        let first_link = |site: u32| links.partition_point(|&(i, ..)| i < site) as u32;
        let is_numbered = names.iter().zip(1_usize..).all(|(name, number)| *name == number.to_string());
        Ok(Self {
            origin: Origin::Given,
            names: if is_numbered { Vec::new() } else { names },
            first_links: (0..=sites as u32).map(first_link).collect(),
            neighbours: links.iter().map(|link| link.1).collect(),
            couplings: links.iter().map(|link| link.2).collect(),
            fields: fields.into_iter().collect(),
        })
    }

    /// The number of sites.
    pub fn sites(&self) -> usize {
        self.fields.len()
    }

    /// The number of pairs that interact.
    pub fn pairs(&self) -> usize {
        self.neighbours.len() / 2
    }

    /// The names of the sites. Those without one are numbered from 1.
    pub fn names(&self) -> Vec<String> {
        if self.names.is_empty() {
            (1..=self.sites()).map(|number| number.to_string()).collect()
        } else {
            self.names.clone()
        }
    }

    /// None if the sites go by their numbers.
    pub(crate) fn own_names(&self) -> &[String] {
        &self.names
    }

    /// What graphs that differ only in their size have in common, in words.
    pub(crate) fn kind(&self) -> String {
        match &self.origin {
            Origin::Lattice(lattice) => lattice.kind(),
            Origin::Regular { degree, .. } => format!("random {degree}-regular graphs"),
            Origin::Given => "given graphs".into(),
        }
    }

    /// Those of a lattice, or else none.
    pub(crate) fn sides(&self) -> &[u32] {
        self.as_lattice().map_or(&[], |lattice| &lattice.sides)
    }

    pub(crate) fn as_lattice(&self) -> Option<&Lattice> {
        if let Origin::Lattice(lattice) = &self.origin { Some(lattice) } else { None }
    }

    /// The lattice, if it is periodic.
    pub(crate) fn as_torus(&self) -> Option<&Lattice> {
        self.as_lattice().filter(|lattice| lattice.is_periodic())
    }

    /// The seed of a random graph.
    pub(crate) fn seed(&self) -> Option<u64> {
        if let Origin::Regular { seed, .. } = self.origin { Some(seed) } else { None }
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The places of a site's links in [`Self::neighbours`] and [`Self::couplings`].
    #[inline(always)]
    pub(crate) fn links(&self, site: usize) -> Range<usize> {
        self.first_links[site] as usize..self.first_links[site + 1] as usize
    }

    /// Each of these is below [`Self::sites`].
    #[inline(always)]
    pub(crate) fn neighbours(&self) -> &[u32] {
        &self.neighbours
    }

    pub(crate) fn couplings(&self) -> &PerItem<f64> {
        &self.couplings
    }

    pub(crate) fn fields(&self) -> &PerItem<f64> {
        &self.fields
    }

    /// The entries from which [`Self::new`] would make these interactions again, with i ≤ j.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.sites()).flat_map(move |i| {
            let pairs =
                self.links(i).map(move |link| (i, self.neighbours[link] as usize, self.couplings.get(link)));
            [(i, i, self.fields.get(i))]
                .into_iter()
                .chain(pairs)
                .filter(|&(i, j, value)| i <= j && value != 0.0)
        })
    }

    /// Whether this is a plain graph: every J is 1, and every h is 0.
    pub(crate) fn is_plain(&self) -> bool {
        self.couplings.are_all(|coupling| coupling == 1.0) && self.fields.are_all(|field| field == 0.0)
    }

    /// The number of neighbours, if all sites have the same.
    pub(crate) fn common_degree(&self) -> Option<usize> {
        let degree = self.links(0).len();
        (0..self.sites()).all(|site| self.links(site).len() == degree).then_some(degree)
    }

    /// The sites that can be reached from one, each with its distance in links, the nearest first.
    pub(crate) fn by_distance_from(&self, first: u32) -> Vec<(u32, u32)> {
        let mut is_reached = vec![false; self.sites()];
        is_reached[first as usize] = true;
        let mut reached = vec![(first, 0)];
        let mut visited = 0;
        while let Some(&(site, distance)) = reached.get(visited) {
            let neighbours = self.neighbours[self.links(site as usize)].iter();
            let new = neighbours.filter(|&&other| !std::mem::replace(&mut is_reached[other as usize], true));
            reached.extend(new.map(|&other| (other, distance + 1)));
            visited += 1;
        }
        reached
    }

    /// On a lattice, the sites whose coordinates have an even sum. On another graph, those of the first
    /// site's colour in each connected part, if neighbours can differ in colour.
    pub(crate) fn checkerboard(&self) -> Option<Vec<bool>> {
        let Some(axes) = self.as_lattice().map(Lattice::axes) else {
            return Some(self.two_colouring(|_| true)?.into_iter().map(|colour| !colour).collect());
        };
        let is_even = |site: u32| axes.iter().map(|axis| axis.coordinate(site)).sum::<u32>() % 2 == 0;
        Some((0..self.sites() as u32).map(is_even).collect())
    }

    /// Two colours for the sites, if those can differ across exactly the links that `separates` names. The first site
    /// of each connected part is false.
    pub(crate) fn two_colouring(&self, separates: impl Fn(usize) -> bool) -> Option<Vec<bool>> {
        let mut colours = vec![None; self.sites()];
        let mut reached = VecDeque::new();
        for root in 0..self.sites() {
            if colours[root].is_none() {
                colours[root] = Some(false);
                reached.push_back((root, false));
            }
            while let Some((site, colour)) = reached.pop_front() {
                for link in self.links(site) {
                    let (neighbour, needed) = (self.neighbours[link] as usize, colour != separates(link));
                    match colours[neighbour].replace(needed) {
                        None => reached.push_back((neighbour, needed)),
                        Some(earlier) if earlier != needed => return None,
                        Some(_) => {}
                    }
                }
            }
        }
        colours.into_iter().collect()
    }
}

fn check_size(sites: usize, pairs: usize) -> Result<()> {
    require!(
        (1..=MAX_SITES).contains(&sites),
        "a spin system needs from 1 to {} sites, not {}",
        count(MAX_SITES as u64),
        count(sites as u64)
    );
    require!(pairs <= MAX_PAIRS, "up to {} pairs of sites may interact", count(MAX_PAIRS as u64));
    Ok(())
}

impl fmt::Display for Interactions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sites = count(self.sites() as u64);
        match &self.origin {
            Origin::Lattice(lattice) => lattice.fmt(formatter),
            Origin::Regular { degree, .. } => {
                write!(formatter, "a random {degree}-regular graph of {sites} sites")
            }
            Origin::Given => write!(formatter, "{sites} sites with {} pairs", count(self.pairs() as u64)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_wraps_around_in_every_dimension() {
        let lattice = Interactions::lattice(&[3, 4, 5]).unwrap();
        assert_eq!(lattice.neighbours()[lattice.links(0)], [1, 4, 5, 15, 20, 40]);
        assert_eq!(lattice.common_degree(), Some(6));
        assert!(lattice.two_colouring(|_| true).is_none());
        assert!(Interactions::lattice(&[4, 6]).unwrap().two_colouring(|_| true).is_some());
    }

    #[test]
    fn a_box_ends_at_its_boundary_and_a_plus_boundary_is_a_field() {
        let [free, plus] =
            [Boundary::Free, Boundary::Plus].map(|ends| Interactions::lattice_with(&[2, 3], ends).unwrap());
        let pairs =
            [(0, 1, 1.0), (0, 3, 1.0), (1, 2, 1.0), (1, 4, 1.0), (2, 5, 1.0), (3, 4, 1.0), (4, 5, 1.0)];
        assert_eq!(free.entries().collect::<Vec<_>>(), pairs);
        assert_eq!(plus.neighbours(), free.neighbours());
        assert_eq!(plus.fields().iter().collect::<Vec<_>>(), [2.0, 1.0, 2.0, 2.0, 1.0, 2.0]);
    }

    #[test]
    fn every_regular_graph_that_can_exist_is_made() {
        for (sites, degree) in (1..14).flat_map(|sites| (0..=sites).map(move |degree| (sites, degree))) {
            let made = Interactions::random_regular(degree, sites, 5).map(|graph| graph.common_degree());
            assert_eq!(
                made.ok(),
                (degree < sites && degree * sites % 2 == 0).then_some(Some(degree as usize))
            );
        }
    }

    /// A stored result holds only the seed.
    #[test]
    fn a_seed_always_gives_the_same_regular_graph() {
        let graph = Interactions::random_regular(4, 8, 1).unwrap();
        assert_eq!(graph.neighbours()[..20], [1, 2, 4, 5, 0, 3, 5, 6, 0, 3, 4, 6, 1, 2, 6, 7, 0, 2, 5, 7]);
    }
}
