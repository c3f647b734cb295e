//! What `--out` writes, and what it leaves alone.

use crate::support::Sandbox;
use std::fs;

fn rows(table: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(table.as_bytes()).records().map(Result::unwrap).collect()
}

#[test]
fn each_command_writes_its_files_and_plot_makes_them_again() {
    let sandbox = Sandbox::new();
    for (index, (command, tables, figures)) in [
        ("run --n 30 --start 12 --chains 500", "curve histograms", "curve histograms cloud"),
        ("run --n 1 --chains 1 --times 0", "curve histograms", "curve histograms cloud"),
        ("exact --n 12 --start worst --bounds", "curve starts", "curve starts"),
        ("sweep --n 8,16 --theta 0.5,1 --chains 500", "fits points curves", "cutoff profile growth window"),
        (
            "sweep --n 8 --theta 1 --kernel metropolis --exact",
            "fits points curves",
            "cutoff profile growth window",
        ),
        ("couple --n 12 --chains 100", "curve", "curve"),
        ("sample --vertices 6 --p 0.3 --chains 1", "statistics vertices graphs/graph-0", "statistics"),
        ("burnin --vertices 4 --p 0.3 --chains 200", "curve statistics", "curve statistics"),
    ]
    .into_iter()
    .enumerate()
    {
        let object = sandbox.json(&format!("{command} --out {index}"));
        sandbox.write(&format!("{index}-again/result.json"), sandbox.read(&format!("{index}/result.json")));
        assert_eq!(sandbox.json(&format!("plot {index}-again")), object, "{command}");
        let pictures = figures.split(' ').flat_map(|name| [format!("{name}.svg"), format!("{name}.png")]);
        for name in
            tables.split(' ').map(|name| format!("{name}.csv")).chain(pictures).chain(["summary.json".into()])
        {
            let [first, again] = ["", "-again"]
                .map(|suffix| fs::read(sandbox.path(&format!("{index}{suffix}/{name}"))).unwrap());
            assert!(!first.is_empty() && first == again, "{command}: {name}");
            if name.ends_with(".svg") {
                let svg = String::from_utf8(first).unwrap();
                assert!(
                    roxmltree::Document::parse(&svg).is_ok() && !svg.contains("NaN"),
                    "{command}: {name}"
                );
            }
        }
    }
    let counts: u64 =
        rows(&sandbox.read("0/histograms.csv")).iter().map(|row| row[3].parse::<u64>().unwrap()).sum();
    assert_eq!(counts, 500 * rows(&sandbox.read("0/curve.csv")).len() as u64);
}

#[test]
fn nothing_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/curve.csv", "my data");
    sandbox.write("mine/index.html", "my page");
    sandbox.refuses("run --n 8 --out mine", 2, "curve.csv is in the way");
    sandbox.refuses("view --vertices 4 --p 0.5 --out mine", 2, "index.html is in the way");
    assert_eq!([sandbox.read("mine/curve.csv"), sandbox.read("mine/index.html")], ["my data", "my page"]);

    sandbox.text("run --n 8 --chains 100 --seed 1 --out kept");
    let stored = sandbox.read("kept/result.json");
    for (other, cause) in [
        ("run --n 9", "model"),
        ("run --n 8 --seed 2", "seed"),
        ("run --n 8 --steps 7", "times"),
        ("run --n 8 --chains 99", "more chains"),
        ("run --n 8 --seed 1 --shard 0/2", "other shards"),
        ("exact --n 8", "command"),
    ] {
        sandbox.refuses(&format!("{other} --out kept"), 2, cause);
    }
    assert_eq!(sandbox.read("kept/result.json"), stored);
}

#[test]
fn written_graphs_read_back_whole_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let names = ["=1+1", "</script><b>&", "a \"b\", c", "$x^2$", "plain"];
    let quoted = names.map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
    sandbox.write("people", format!("name,kind\n{}", quoted.map(|name| format!("{name},{name}\n")).concat()));
    let level = |name: &&str| format!("\"nodefactor.kind.{}\",0\n", name.replace('"', "\"\""));
    sandbox.write("fit", format!("edges,-1\n{}", names[..4].iter().map(level).collect::<String>()));
    let model = "--attributes people --formula edges+nodefactor('kind') --coef-file fit --seed 3";
    sandbox.text(&format!("sample {model} --steps 99 --chains 20 --graphs 3 --out drawn"));

    let statistics = rows(&sandbox.read("drawn/statistics.csv"));
    let vertices = rows(&sandbox.read("drawn/vertices.csv"));
    assert_eq!((statistics.len(), fs::read_dir(sandbox.path("drawn/graphs")).unwrap().count()), (20, 6));
    assert_eq!(
        vertices.iter().map(|row| &row[1]).collect::<Vec<_>>(),
        ["'=1+1", names[1], names[2], names[3], names[4]]
    );
    for (chain, drawn) in statistics.iter().enumerate().take(3) {
        for files in [
            format!("drawn/graphs/graph-{chain}.graphml"),
            format!("drawn/graphs/graph-{chain}.csv --attributes drawn/vertices.csv"),
        ] {
            let read = sandbox.json(&format!("stats --graph {files}"));
            assert_eq!(
                (&read["vertices"], read["edges"].to_string()),
                (&5.into(), drawn[1].to_owned()),
                "{files}"
            );
        }
    }
    let texts = |file: &str, tag: &str| {
        let xml = sandbox.read(file);
        let document = roxmltree::Document::parse(&xml).unwrap();
        document
            .descendants()
            .filter(|node| node.has_tag_name(tag))
            .filter_map(|node| node.text().map(String::from))
            .collect::<Vec<_>>()
    };
    assert!(
        names.iter().all(|name| texts("drawn/graphs/graph-0.graphml", "data").contains(&name.to_string()))
    );
    assert!(
        names[..3]
            .iter()
            .all(|name| texts("drawn/statistics.svg", "text").contains(&format!("nodefactor.kind.{name}")))
    );

    sandbox.text(&format!("view {model} --out page"));
    assert_eq!(sandbox.read("page/index.html").matches("</script>").count(), 2);
}

#[test]
fn a_figure_has_one_legend_and_its_whole_title() {
    let sandbox = Sandbox::new();
    let printed = sandbox.text("sweep --n 16,32 --theta 0.5,1 --exact --out sweep");
    assert!(printed.contains("The predicted C is that of the worst start"), "{printed}");
    let profile = sandbox.read("sweep/profile.svg");
    assert_eq!([">n = 32<", ">Residuals<"].map(|text| profile.matches(text).count()), [1, 2]);
    let model = "--formula edges+degree(1:8) --coef -1.23456789,0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.777";
    sandbox.text(&format!("sample --vertices 30 {model} --steps 0 --out sample"));
    let statistics = sandbox.read("sample/statistics.svg");
    assert!(["-1.2346,", "0.777<", ">0 in every draw<"].iter().all(|text| statistics.contains(text)));
}
