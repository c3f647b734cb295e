//! DIMACS graphs, and qbsolv's QUBOs in their style: comments after a `c`, the sizes after a `p`, and then a pair a row.

use super::listing::{Direction, Listing, Origin, Purpose};
use super::{position, position_from};
use crate::error::{Result, invalid, require};
use crate::formats::cells::{Row, Rows};
use crate::graph::Attribute;

const GRAPH_PROBLEMS: [&str; 4] = ["edge", "edges", "col", "sp"];
const QUBO: &str = "qubo";

fn is_comment(line: &str) -> bool {
    line.trim_start_matches([' ', '\t']).starts_with(['c', 'C'])
}

/// Whether the first line that is no comment states a problem of these kinds.
pub fn is_declared(text: &str) -> bool {
    let first = text.split(['\n', '\r']).find(|line| !is_comment(line) && !line.trim().is_empty());
    let words: Vec<_> = first.unwrap_or("").split_whitespace().take(3).map(str::to_lowercase).collect();
    matches!(&words[..], [p, problem, _] if p == "p" && (problem == QUBO || GRAPH_PROBLEMS.contains(&&problem[..])))
}

pub fn parse(text: &str, purpose: Purpose) -> Result<Listing> {
    let mut rows = Rows::at_blanks(text).without_comments(is_comment);
    let problem = rows.next().transpose()?.unwrap_or_default();
    require!(is_declared(text), "line {}: expected the sizes, as in \"p edge 5 7\"", problem.line);
    if problem.text(1).eq_ignore_ascii_case(QUBO) {
        require!(purpose == Purpose::Values, "this is a QUBO, and no plain graph; give it as `couplings`");
        return qubo(&problem, rows);
    }
    let [vertices, edges] = [size(&problem, 2)?, size(&problem, 3)?];
    let mut listing = Listing::numbered(purpose, vertices, Direction::Undirected, problem.line)?;
    let mut weights = Vec::new();
    let mut found = 0;
    for row in rows {
        let row = row?;
        let vertex = |column| position(row.text(column), vertices, row.line);
        match (&row.text(0).to_lowercase()[..], row.len()) {
            ("n", 3) => {
                weights.resize(vertices, String::new());
                weights[vertex(1)?] = row.text(2).to_owned();
            }
            (kind @ ("e" | "a"), length @ (3 | 4)) => {
                if kind == "a" {
                    listing.direction = Direction::DeclaredArcs;
                }
                let (from, to) = (vertex(1)?, vertex(2)?);
                if listing.weigh_by_name((length == 4).then(|| ("weight", row.text(3))), row.line)? {
                    listing.add_edge(from, to, row.line)?;
                }
                found += 1;
            }
            _ => return Err(invalid!("line {}: expected an edge, as in \"e 1 2\"", row.line)),
        }
    }
    // The public files that list each edge both ways count it once or twice, and some that list it once count it twice.
    let is_counted = [found == edges, found == 2 * edges, 2 * found == edges].contains(&true);
    require!(is_counted, "line {}: this declares {edges} edges, but {found} follow", problem.line);
    listing.attributes.extend((!weights.is_empty()).then(|| Attribute::inferred("weight", weights)));
    Ok(listing)
}

/// Its problem is `p qubo`, a topology, and the numbers of sites, of fields and of couplings. Sites count from 0.
fn qubo(problem: &Row, rows: Rows) -> Result<Listing> {
    let [sites, fields, couplings] = [size(problem, 3)?, size(problem, 4)?, size(problem, 5)?];
    let mut listing = Listing::numbered_from(0, Purpose::Values, sites, Direction::Unstated, problem.line)?;
    listing.origin = Origin::Qbsolv;
    let mut found = [0, 0];
    for row in rows {
        let row = row?;
        require!(row.len() == 3, "line {}: expected two sites and a value", row.line);
        let site = |column| position_from(0, row.text(column), sites, row.line);
        let (i, j) = (site(0)?, site(1)?);
        listing.add_entry(i, j, row.text(2), row.line)?;
        found[usize::from(i != j)] += 1;
    }
    require!(
        found == [fields, couplings],
        "line {}: this declares {fields} nodes and {couplings} couplers, but {} and {} follow",
        problem.line,
        found[0],
        found[1]
    );
    Ok(listing)
}

fn size(problem: &Row, column: usize) -> Result<usize> {
    let size = problem.text(column).parse::<u32>();
    size.map(|size| size as usize)
        .map_err(|_| invalid!("line {}: expected a size, not {:?}", problem.line, problem.text(column)))
}
