//! Random networks through the writers and back, and damaged files through the readers.

use super::{PEOPLE, read, read_with, spellings_of_one_graph};
use crate::formats::{NetworkFiles, read_coefficients, read_levels, writers};
use crate::graph::{Attribute, AttributeKind, Dyads, Graph, Network, NetworkKind, SparseGraph};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

const AWKWARD: [&str; 40] = [
    "0",
    "1",
    "2",
    "3",
    "01",
    "3.1",
    "3.10",
    "1.000",
    "1,5",
    "1e5",
    "-1",
    "98765432109876543210",
    "NA",
    "null",
    "TRUE",
    "from",
    "to",
    "n0",
    "n1",
    "Total",
    "# x",
    "#x",
    "%",
    "a",
    "A",
    " a",
    "a b",
    "a,b",
    "a;b",
    "a\tb",
    "a\nb",
    "a\r\nb",
    "\"",
    "a\\",
    "'",
    "=1+1",
    "'=1",
    "<&>",
    "Zoë",
    "{",
];
const HEADERS: [&str; 8] = ["id", "name", "label", "node_id", "weight", "=x", "a,\"b\"", "7"];

fn attribute(name: &'static str, vertices: usize) -> impl Strategy<Value = Attribute> {
    let of_kind = move |kind, values: Vec<&'static str>| {
        let values =
            prop::collection::vec(select([values, vec![""]].concat()).prop_map(String::from), vertices);
        values
            .prop_filter("all are missing", |values| !values.concat().is_empty())
            .prop_map(move |values| Attribute::declared(name, kind, values))
    };
    prop_oneof![
        of_kind(AttributeKind::Text, AWKWARD.to_vec()),
        of_kind(AttributeKind::Number, vec!["0", "1", "2", "-7", "9007199254740993"]),
        of_kind(AttributeKind::Number, vec!["1", "1.0", "1.000", "-2.5", "1e300", "1e-7"]),
        of_kind(AttributeKind::Logical, vec!["true", "false"]),
    ]
}

fn network() -> impl Strategy<Value = Network> {
    let names =
        prop_oneof![3 => subsequence(AWKWARD.to_vec(), 2..8), 1 => subsequence(AWKWARD[..4].to_vec(), 2..=4)];
    (names.prop_shuffle(), subsequence(HEADERS.to_vec(), 0..4), any::<u64>(), 0..3usize).prop_flat_map(
        |(names, headers, bits, kind)| {
            let attributes: Vec<_> = headers.iter().map(|header| attribute(header, names.len())).collect();
            attributes.prop_map(move |attributes| {
                let kind =
                    [NetworkKind::Undirected, NetworkKind::Directed, NetworkKind::Bipartite(names.len() / 2)]
                        [kind];
                let graph = Graph::from_pairs(Dyads { kind, vertices: names.len() }, |i, j| {
                    bits >> (8 * i + j) & 1 == 1
                });
                let network = Network::named(names.iter().map(|&name| name.into()).collect()).unwrap();
                network.with_attributes(attributes).unwrap().with_graph(graph).unwrap()
            })
        },
    )
}

/// Some text with spans cut out, repeated or replaced.
fn damaged(texts: Vec<String>) -> impl Strategy<Value = String> {
    let marks = [
        "\"",
        "\n",
        "\r",
        ",",
        ";",
        " ",
        "\t",
        "#",
        "<",
        ">",
        "&",
        "[",
        "]",
        "*",
        "é",
        "0",
        "-1",
        "99999999999999999999",
        "2048",
        "",
    ];
    let edits = prop::collection::vec(
        (any::<Index>(), 0..12usize, prop::option::weighted(0.8, select(marks.to_vec()))),
        1..5,
    );
    (select(texts), edits).prop_map(|(mut text, edits)| {
        for (place, length, mark) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            let span = start..text.floor_char_boundary(start + length * length / 4);
            let replacement = mark.map_or_else(|| text[span.clone()].repeat(3), String::from);
            text.replace_range(span, &replacement);
        }
        text
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded_cases(2000))]

    #[test]
    fn what_is_written_reads_back_the_same(network in network()) {
        let graph = network.graph().unwrap();
        let table = writers::vertex_table(&network);
        let (mut graphml, mut edges) = (Vec::new(), Vec::new());
        writers::graphml(&mut graphml, &network, &SparseGraph::from(graph))?;
        writers::edge_list(&mut edges, &SparseGraph::from(graph))?;
        for back in [read(str::from_utf8(&graphml)?, None), read(str::from_utf8(&edges)?, Some(&table))] {
            prop_assert_eq!((back.names(), back.graph()), (network.names(), Some(graph)));
            for attribute in network.attributes() {
                prop_assert_eq!(back.attribute(&attribute.name)?, attribute);
            }
        }
    }

    /// Each is read or refused in one line. `benches/reading.py` measures the memory of hostile files.
    #[test]
    fn no_damaged_network_panics(
        graph in damaged(spellings_of_one_graph()),
        table in prop::option::of(prop_oneof![Just(PEOPLE.to_owned()), damaged(vec![PEOPLE.into(), "id;name;x\n2;a;1,5\n1;b;NA\n".into()])]),
        is_lenient: bool,
    ) {
        let files = NetworkFiles { simplify: is_lenient, undirected: is_lenient, ..NetworkFiles::default() };
        match read_with(files, &graph, table.as_deref()) {
            Ok((network, _)) => prop_assert_eq!(network.graph().map(Graph::vertices), Some(network.names().len())),
            Err(error) => prop_assert!(matches!(error, crate::Error::Invalid(_)) && !error.to_string().contains('\n'), "{error}"),
        }
    }

    #[test]
    fn no_damaged_levels_or_coefficients_panic(
        text in damaged(["1\n", "\"\",\"x\"\n\"1\",1\n\"2\",0.5\n", "a;1;2,5\n", "\"\",\"x\"\n\"edges\",-Inf\n"].map(String::from).to_vec()),
    ) {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        prop_assert!(read_levels(file.path(), None).unwrap_or_default().iter().all(|&level| level > 0.0));
        prop_assert!(read_coefficients(file.path(), None).unwrap_or_default().iter().all(|(_, value)| !value.is_nan()));
    }
}
