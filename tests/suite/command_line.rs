//! The program's flags, refusals and JSON.

use crate::support::{Sandbox, has_gpu};
use std::process::Stdio;

#[test]
fn bad_input_gets_one_line_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("levels", "1\n0.5\n-2\n");
    sandbox.write("people", "name,age,sex\na,1,f\nb,NA,F\nc,3,m\n");
    for (arguments, cause) in [
        ("run --theta 0", "theta must be"),
        ("run --theta -1", "theta must be"),
        ("run --theta nan", "theta must be"),
        ("run --theta 0,5", "write decimals with a point"),
        ("run --p 1", "between 0 and 1"),
        ("run --n 8 --start 9", "does not fit"),
        ("run --chains 0", "--chains must be"),
        ("run --chains -4", "not negative"),
        ("run --chains 5e9", "limit"),
        ("run --theta 1 --p 0.5", "cannot be used with"),
        ("run --n 2^25", "n must be from 1 to 16777216"),
        ("run --vertices 1e9", "does not give an n"),
        ("run --steps 4.1e9", "up to 4000000000 steps"),
        ("run --points 1e6", "--points must be"),
        ("run --n 2^20 --start 5e5 --chains 1e8", "the histograms could fill"),
        ("run --eps 1", "--eps must be"),
        ("run --threads 0", "--threads must be"),
        ("run --batch 0", "--batch must be"),
        ("run --field 1", "--curie-weiss"),
        ("run --kernel tnt", "for graphs"),
        ("run --start worst", "flipmix exact"),
        ("run --levels levels", "line 3"),
        ("run --device no-such-card", "no such device"),
        ("run --shard 0/2", "explicit --seed"),
        ("run --shard 2/2 --seed 1", "count from 0"),
        ("exact --n 2^24", "limit is 1e12"),
        ("exact --n 5000 --start worst", "limit is 1e12"),
        ("exact --ising 0.6 --lattice 3x4 --start worst", "the worst start needs over"),
        ("exact --curie-weiss 0.5 --bounds", "only for constant θ"),
        ("couple --coupling two-stage --kernel glauber", "needs --kernel lazy"),
        ("couple --coupling two-stage --curie-weiss 0.5", "needs constant θ"),
        ("couple --theta 1 --kernel metropolis", "periodic"),
        ("sample --vertices 9 --penalty 0 --kernel metropolis --steps 99", "periodic"),
        ("sample --vertices 1048577 --p 0.5", "2 to 1048576 vertices"),
        ("sample --vertices 9", "give a model"),
        ("sample --vertices 200 --p 0.5 --kernel tnt --start 5000", "--start empty"),
        (
            "sample --vertices 9 --formula edges+triangle --coef -1,-1 --eps 0.001 --chains 4",
            "--eps 0.001 is too small",
        ),
        ("burnin --vertices 9 --p 0.5 --eps 1e-300", "--eps 1e-300 is too small"),
        ("run --p 1e300", "not 1e300"),
        ("sample --vertices 9 --formula edges+mutual --coef 1,2", "give --directed"),
        ("sample --vertices 9 --formula gwesp(0.5) --coef 1", "fixed=TRUE"),
        ("sample --vertices 9 --formula edges+kstar(2) --coef 1", "edges, kstar2"),
        ("sample --vertices 900 --formula kstar(9) --coef 1", "overflow"),
        ("sample --attributes people --formula nodecov('size') --coef 1", "no attribute \"size\""),
        ("sample --attributes people --formula nodecov('age') --coef 1", "vertex \"b\" has no value"),
        ("sample --attributes people --formula nodematch('sex') --coef 1", "only in letter case"),
        ("burnin --vertices 9 --p 0.5 --chains 1e9", "can take up to"),
        ("view --vertices 501 --p 0.5", "up to 500 vertices"),
    ] {
        sandbox.refuses(&format!("{arguments} --out result"), 2, cause);
        assert!(!sandbox.path("result").exists(), "{arguments}");
    }
    sandbox.refuses("run --out levels/inside", 2, "cannot write to this folder");
    sandbox.refuses("run --levels absent", 1, "absent");
    sandbox.refuses("plot absent", 1, "result.json");
}

#[test]
fn execution_never_changes_the_digest() {
    let sandbox = Sandbox::new();
    let mut executions =
        vec!["--backend reference", "--threads 1 --simd portable", "--threads 3 --batch 7", "--batch 1"];
    executions.extend(has_gpu().then_some("--backend gpu --batch 100"));
    for command in [
        "run --n 33 --start 20 --steps 200 --points 4",
        "sweep --n 8,16 --curie-weiss 0.5",
        "couple --n 20 --coupling two-stage",
        "sample --vertices 9 --formula edges+gwesp(1,fixed=T) --coef -1,0.2 --kernel tnt --steps 300",
        "burnin --vertices 4 --formula edges+triangle --coef -1,-0.2 --eps 0.2",
    ] {
        let digest =
            |seed, execution| sandbox.digest(&format!("{command} --chains 257 --seed {seed} {execution}"));
        let expected = digest(1, "");
        executions
            .iter()
            .for_each(|execution| assert_eq!(digest(1, execution), expected, "{command} {execution}"));
        assert_ne!(digest(2, ""), expected, "{command}");
    }
}

#[test]
fn other_observation_times_leave_a_shared_time_alone() {
    let sandbox = Sandbox::new();
    let counts = |times: &str| {
        sandbox.text(&format!("run --n 50 --start 30 --chains 500 --seed 1 --times {times} --out {times}"));
        let table = sandbox.read(&format!("{times}/histograms.csv"));
        table.lines().filter(|line| line.starts_with("300,")).map(String::from).collect::<Vec<_>>()
    };
    let alone = counts("300");
    assert!(alone.len() > 20 && alone == counts("1,77,299,300,900"));
}

#[test]
fn json_has_the_documented_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("edges", "1 2\n2 3\n");
    for (command, list, fields) in [
        ("run --n 8 --chains 1", "curve", "t tv tv_lo tv_hi tv_plugin tv_exact mean_s var_s mean_d"),
        ("run --n 8 --chains 99", "mixing_times", "eps t t_lo t_hi"),
        ("exact --n 8", "curve", "t tv worst_start bound_moments bound_azuma"),
        ("sweep --n 8,16 --exact", "fits", "theta constant constant_lo constant_hi predicted"),
        ("couple --n 8 --chains 99", "curve", "t unmet unmet_hi"),
        ("stats --graph edges", "statistics", "name observed"),
        ("sample --vertices 4 --p 0.5", "statistics", "name mean sd se observed"),
        ("burnin --vertices 4 --p 0.5 --chains 200", "curve", "t tv_lo tv_hi"),
        (
            "bench --n 64 --seconds 0.001 --backend cpu",
            "rows",
            "backend device n steps_per_second moves_per_second philox_share",
        ),
    ] {
        let object = sandbox.json(command);
        assert_eq!(object["version"], env!("CARGO_PKG_VERSION"));
        fields
            .split(' ')
            .for_each(|field| assert!(object[list][0].get(field).is_some(), "{command}: {field}"));
    }
    let run = sandbox.json("run --vertices 5 --penalty -1 --start empty --chains 1_000 --backend cpu");
    assert_eq!([&run["n"], &run["start"], &run["chains"]], [10, 0, 1000]);
    assert_eq!(
        run["digest"],
        sandbox.digest(&format!("run --n 10 --penalty -1 --start 0 --chains 1e3 --seed {}", run["seed"]))
    );
}

#[test]
fn a_software_adapter_is_never_chosen_by_auto_and_always_labelled() {
    if !has_gpu() {
        return;
    }
    let sandbox = Sandbox::new();
    let is_software = sandbox.json("devices")["adapters"][0]["software"] == true;
    assert_eq!(sandbox.text("devices").contains("A card is not listed if"), is_software);
    assert_eq!(sandbox.json("run --n 8 --chains 9")["backend"], if is_software { "cpu" } else { "gpu" });
    assert_eq!(
        sandbox.text("run --n 8 --chains 9 --backend gpu").contains("a software adapter"),
        is_software
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for arguments in ["exact --n 50 --points 5000 --steps 5000 --json", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let sandbox = Sandbox::new();
    let help = sandbox.text("--help");
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|&command| command != "help")
        .collect();
    assert_eq!(commands.len(), 17);
    for command in commands {
        let help = sandbox.text(&format!("{command} --help"));
        let examples: Vec<_> = help.lines().skip_while(|line| !line.starts_with("Example")).skip(1).collect();
        assert!(examples.iter().any(|line| line.starts_with(&format!("  flipmix {command}"))), "{command}");
        // A longer line would be wrapped in a narrow terminal, and could not be pasted.
        assert!(examples.iter().all(|line| line.len() <= 80), "{command}");
    }
}

#[test]
fn bench_times_the_model_that_it_is_given_and_says_where_and_when() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("bench --hardcore 0.5 --lattice 4x4,6x6 --seconds 0.001 --backend cpu");
    let rows = report["rows"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["model"].as_str().unwrap().contains("hard-core")));
    assert_eq!([&rows[0]["n"], &rows[1]["n"]], [16, 36]);
    assert!(report["conditions"]["date"].as_str().unwrap().ends_with('Z'));
    sandbox.refuses("bench --lattice 4x4 --backend cpu", 2, "--ising");
    sandbox.refuses("bench --kernel scan --backend cpu", 2, "--kernel");
}
