//! Exchange and constrained chains from the command line.

use super::support::Sandbox;

const MODELS: [&str; 7] = [
    "--density 0.5 --n 30",
    "--density 0.3 --lattice 3x4",
    "--density 0.5 --lattice 8 --boundary free",
    "--density 0.5 --drift 0.3 --n 9",
    "--density 0.5 --ising 0.2 --regular 3 --n 8",
    "--east 0.4 --n 6",
    "--fa 0.5 --lattice 3x3",
];

#[test]
fn shards_and_extensions_give_the_counts_of_one_run() {
    for command in
        MODELS.into_iter().flat_map(|model| ["run", "sample"].map(|command| format!("{command} {model}")))
    {
        let sandbox = Sandbox::new();
        let whole = sandbox.json(&format!("{command} --seed 1 --chains 600"));
        for shard in 0..2 {
            sandbox.text(&format!("{command} --seed 1 --chains 600 --shard {shard}/2 --out part-{shard}"));
        }
        for other in ["merge part-0 part-1", "merge part-1 part-0 --out merged"] {
            let other = sandbox.json(other);
            assert!(
                ["digest", "curve", "statistics", "model"].iter().all(|&field| other[field] == whole[field]),
                "{command}"
            );
        }
        let more = format!("{command} --seed 1 --chains 700");
        assert_eq!(sandbox.digest(&format!("{more} --out merged")), sandbox.digest(&more), "{command}");
    }
}

#[test]
fn a_random_start_has_the_right_ones_and_is_the_law_of_exclusion() {
    let sandbox = Sandbox::new();
    for sites in ["--n 40", "--lattice 10"] {
        let answer = sandbox.json(&format!("exact --density 0.3 {sites} --start random --times 0,5"));
        assert!(answer["curve"][0]["tv"].as_f64().unwrap() < 1e-12, "{sites}");
    }
    let ones = &sandbox
        .json("sample --density 0.3 --ising 0.2 --lattice 10 --start random --steps 9 --seed 1")["statistics"]
        [0];
    assert_eq!([&ones["mean"], &ones["sd"]], [3.0, 0.0]);
}

#[test]
fn a_chain_that_cannot_mix_gets_its_cause_and_no_number() {
    let sandbox = Sandbox::new();
    sandbox.write("pieces.txt", "1 2\n2 3\n4 5\n");
    sandbox.write("start.txt", "1 0 0 0 0 0\n");
    for (arguments, cause) in [
        ("run --density 0 --n 12", "only one state"),
        ("exact --density 1 --lattice 12", "only one state"),
        ("sweep --density 0.01 --n 12,400", "gives 0 ones among 12"),
        ("run --density 1.5 --n 12", "from 0 to 1"),
        ("run --density 0.5 --n 12 --start 5", "has 5 ones, where --density fixes 6"),
        ("burnin --density 0.5 --lattice 6 --start-file start.txt", "has 1 one,"),
        ("sample --density 0.5 --lattice 6 --start ones", "has 6 ones"),
        ("run --density 0.4 --graph pieces.txt", "several pieces"),
        ("run --density 0.5 --lattice 2 --boundary free", "periodic"),
        ("run --density 0.5 --n 12 --kernel glauber", "only --kernel swap"),
        ("run --ising 0.3 --lattice 12 --kernel swap", "needs their --density"),
        ("run --density 0.5 --hardcore 1 --lattice 12", "may not reach every state"),
        ("run --density 0.5 --ising 0.3 --field 1 --lattice 12", "changes nothing"),
        ("run --density 0.5 --theta 2", "cannot be used with"),
        ("run --density 0.5 --drift 1 --n 12", "cannot reach every state"),
        ("run --density 0.5 --drift 0.8 --lattice 12", "needs a segment"),
        ("run --drift 0.8 --n 12", "needs the --density"),
        ("couple --density 0.5 --lattice 12", "need never meet"),
        ("run --east 1 --n 12", "cannot reach any other"),
        ("run --fa 0.5 --lattice 4x4 --boundary periodic", "could never change"),
        ("run --east 0.5 --n 12 --kernel scan", "has its own step"),
        ("run --east 0.5", "needs either --n"),
    ] {
        sandbox.refuses(arguments, 2, cause);
    }
}

#[test]
fn an_exact_half_is_rounded_up() {
    let sandbox = Sandbox::new();
    for (request, ones) in [("0.35 --n 90", 32.0), ("0.29 --n 50", 15.0), ("0.145 --n 100", 15.0)] {
        assert_eq!(
            sandbox.json(&format!("sample --chains 2 --density {request}"))["statistics"][0]["mean"],
            ones
        );
    }
}
