//! The values that files give their edges: each is used, named as unused, or refused.

use super::{edges, graphml, read_with};
use crate::Result;
use crate::formats::{Couplings, NetworkFiles};
use crate::model::Formula;

/// The path a–b–c in each format that names the values of its edges.
fn paths(values: &[(&str, [&str; 2])]) -> [String; 5] {
    let edges = |write: &dyn Fn(&str, &str, String) -> String, value: &dyn Fn(&str, &str) -> String| {
        let of_edge = |edge: usize| values.iter().map(|(name, texts)| value(name, texts[edge])).collect();
        write("a", "b", of_edge(0)) + &write("b", "c", of_edge(1))
    };
    let names =
        |write: &dyn Fn(&str) -> String| values.iter().map(|(name, _)| write(name)).collect::<String>();
    let nodes = "<node id='a'/><node id='b'/><node id='c'/>";
    let xml_edge =
        |from: &str, to: &str, data| format!("<edge source='{from}' target='{to}'>{data}</edge>\n");
    [
        format!(
            "from,to{}\n{}",
            names(&|name| format!(",{name}")),
            edges(&|from, to, data| format!("{from},{to}{data}\n"), &|_, text| format!(",{text}"))
        ),
        edges(&|from, to, data| format!("{from} {to} {{{data}}}\n"), &|name, text| {
            format!("'{name}': {text}, ")
        }),
        graphml(
            &names(&|name| format!("<key id='{name}' for='edge'/>")),
            &(nodes.to_owned()
                + &edges(&xml_edge, &|name, text| format!("<data key='{name}'>{text}</data>"))),
        ),
        format!(
            "<gexf><graph><attributes class='edge'>{}</attributes><nodes>{nodes}</nodes><edges>{}</edges></graph></gexf>",
            names(&|name| format!("<attribute id='{name}'/>")),
            edges(&xml_edge, &|name, text| format!(
                "<attvalues><attvalue for='{name}' value='{text}'/></attvalues>"
            ))
        ),
        format!(
            "graph [ node [ id \"a\" ] node [ id \"b\" ] node [ id \"c\" ] {} ]",
            edges(
                &|from, to, data| format!("edge [ source \"{from}\" target \"{to}\" {data}]\n"),
                &|name, text| { format!("{name} {text} ") }
            )
        ),
    ]
}

fn weighted_by(name: Option<&str>) -> NetworkFiles {
    NetworkFiles { weight: name.map(String::from), ..NetworkFiles::default() }
}

fn in_file<T>(text: &str, read: impl FnOnce(std::path::PathBuf) -> Result<T>) -> Result<T, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read(file.path().into()).map_err(|error| error.to_string())
}

fn couplings(text: &str, weight: Option<&str>) -> Result<(Vec<f64>, String), String> {
    let read = in_file(text, |path| Couplings::read(&path, &weighted_by(weight)))?;
    Ok((read.interactions.entries().map(|(_, _, value)| value).collect(), read.notes.concat()))
}

#[test]
fn the_only_value_is_the_weight_and_otherwise_the_user_chooses() {
    let (glass, distance, kind) = (("J", ["-3", "0.25"]), ("km", ["7", "7"]), ("kind", ["old", "new"]));
    for text in paths(&[glass, kind, ("id", ["1", "2"])]) {
        let (values, notes) = couplings(&text, None).unwrap();
        assert!(
            values == [-3.0, 0.25] && notes.contains("\"kind\" is not used"),
            "{text}: {values:?} {notes}"
        );
    }
    for text in [paths(&[glass, distance]), paths(&[("weight", ["1", "1"]), glass])].concat() {
        assert!(couplings(&text, None).unwrap_err().contains("choose one with `weight`"), "{text}");
        assert_eq!(couplings(&text, Some("j")).unwrap().0, [-3.0, 0.25], "{text}");
    }
    for text in paths(&[kind]) {
        assert!(couplings(&text, None).unwrap_err().contains("`weight = none`"), "{text}");
        assert_eq!(couplings(&text, Some("none")).unwrap().0, [1.0, 1.0], "{text}");
    }
    for text in paths(&[("J", ["-3", "NA"])]) {
        assert!(couplings(&text, None).unwrap_err().contains("must be a number"), "{text}");
    }
    let lacking = couplings("a b {'J': 2}\nb c {}\n", None).unwrap_err();
    assert!(lacking.contains("line 2: an edge has no \"J\""), "{lacking}");
}

#[test]
fn a_spin_glass_never_passes_for_a_plain_graph() {
    for text in paths(&[("bias", ["-1", "2"])]) {
        let read = |simplify| {
            in_file(&text, |path| {
                NetworkFiles { graph: Some(path), simplify, ..NetworkFiles::default() }.read_interactions()
            })
        };
        assert!(read(false).unwrap_err().contains("as `couplings`"), "{text}");
        assert_eq!(read(true).unwrap().0.pairs(), 2);
    }
}

#[test]
fn a_value_that_may_deny_a_tie_is_a_question() {
    for text in &paths(&[("friends", ["1", "0"])])[1..] {
        let read = |weight| read_with(NetworkFiles { simplify: true, ..weighted_by(weight) }, text, None);
        assert!(read(None).unwrap_err().to_string().contains("may mean that the pair is not tied"), "{text}");
        assert_eq!(edges(&read(Some("friends")).unwrap().0), "a-b");
        assert_eq!(edges(&read(Some("none")).unwrap().0), "a-b b-c");
    }
    for text in paths(&[("na", ["false", "true"])]) {
        assert!(
            read_with(weighted_by(None), &text, None).unwrap_err().to_string().contains("marked as missing")
        );
    }
}

#[test]
fn a_covariate_takes_the_value_of_its_own_name() {
    let sum = |text: &str, weight| {
        in_file(text, |path| {
            let files = NetworkFiles { dyadic: vec![("km".into(), path)], ..weighted_by(weight) };
            let network = read_with(files, "a b\nb c\n", None)?.0;
            Ok("edgecov('km')".parse::<Formula>()?.statistics(&network)?.count(network.graph().unwrap())[0])
        })
    };
    for text in paths(&[("minutes", ["20", "30"]), ("km", ["7.5", "2.5"])]) {
        assert_eq!([sum(&text, None), sum(&text, Some("minutes"))], [Ok(10.0), Ok(50.0)], "{text}");
    }
    assert!(sum("from,to,km\n", None).unwrap_err().contains("a header, but no values"));
}
