//! Spin systems from the command line.

use super::support::Sandbox;

#[test]
fn shards_and_extensions_give_the_counts_of_one_run() {
    for command in [
        "run --ising 0.3 --lattice 3x4",
        "run --ising 0.3 --lattice 5 --kernel metropolis",
        "couple --hardcore 1 --regular 3 --n 20",
        "sweep --ising 0.2 --lattice 8,16",
        "sample --ising 0.3 --field 0.1 --lattice 5x5",
        "run --ising -0.3 --lattice 5x6 --boundary plus --kernel checkerboard",
        "sample --hardcore 1 --lattice 3x4x5 --boundary free",
    ] {
        let sandbox = Sandbox::new();
        let whole = sandbox.json(&format!("{command} --seed 1 --chains 600"));
        for shard in 0..2 {
            sandbox.text(&format!("{command} --seed 1 --chains 600 --shard {shard}/2 --out part-{shard}"));
        }
        sandbox.text(&format!("{command} --seed 1 --chains 100 --out grown"));
        for other in ["merge part-0 part-1 --out merged", &format!("{command} --chains 600 --out grown")] {
            let other = sandbox.json(other);
            assert!(
                ["digest", "curve", "statistics", "fits"].iter().all(|&field| other[field] == whole[field]),
                "{command}"
            );
        }
    }
}

#[test]
fn states_are_written_one_a_row_under_the_names_of_their_sites() {
    let sandbox = Sandbox::new();
    sandbox.write("fit.csv", ",sad,=tired,tense\nsad,-1,1.5,0\n=tired,1.5,-0.5,0.7\ntense,0,0.7,0.2\n");
    let answer =
        sandbox.json("sample --ising 1 --spins 01 --couplings fit.csv --chains 50 --seed 1 --out draws");
    assert_eq!(answer["measured"]["basis"], "perfect");
    let states = sandbox.read("draws/states.csv");
    assert_eq!(states.lines().next(), Some("sad,'=tired,tense"));
    for (state, statistics) in states.lines().zip(sandbox.read("draws/statistics.csv").lines()).skip(1) {
        let [state, statistics] = [state, statistics]
            .map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>());
        let [a, b, c] = state[..] else { panic!("{state:?}") };
        let energy = a + 0.5 * b - 0.2 * c - 1.5 * a * b - 0.7 * b * c;
        assert!(
            statistics[1] == a + b + c && (statistics[2] - energy).abs() < 1e-12,
            "{state:?}: {statistics:?}"
        );
    }
    assert_eq!((states.lines().count(), &sandbox.json("plot draws")["digest"]), (51, &answer["digest"]));
}

#[test]
fn a_graph_of_many_sites_is_the_lattice_that_it_lists() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "ring.txt",
        (0..5000).map(|site| format!("{site} {}\n", (site + 1) % 5000)).collect::<String>(),
    );
    let digest =
        |sites| sandbox.digest(&format!("sample --ising 0.4 {sites} --steps 20000 --chains 8 --seed 1"));
    assert_eq!(
        [digest("--graph ring.txt"), digest("--couplings ring.txt")],
        [(); 2].map(|()| digest("--lattice 5000"))
    );
}

#[test]
fn a_sample_of_a_lattice_is_swept_if_it_has_two_colours() {
    let sandbox = Sandbox::new();
    let kernel = |sites| {
        sandbox.json(&format!("sample --ising 0.2 --lattice {sites} --chains 4 --seed 1"))["kernel"].clone()
    };
    assert_eq!(["4x6", "5x6 --boundary free", "5x6"].map(kernel), ["checkerboard", "checkerboard", "scan"]);
}

#[test]
fn bad_input_gets_one_line() {
    let sandbox = Sandbox::new();
    sandbox.write("weights.txt", "1 2 0.5\n2 3 1\n3 4 1\n4 1 2\n");
    sandbox.write("binary.coo", "# vartype=BINARY\n0 1 0.5\n");
    for (arguments, cause) in [
        ("run --ising 0.3", "give the sites in one way"),
        ("run --lattice 4x4", "need --ising or --hardcore"),
        ("run --ising nan --lattice 4x4", "must be finite"),
        ("run --ising 1e9 --lattice 4x4", "would overflow"),
        ("run --ising 0.3 --lattice 2x8", "at least 3"),
        ("run --ising 0.3 --lattice 4097x4096", "16,777,216 sites"),
        ("run --ising 0.3 --lattice 1x8 --boundary free", "at least 2"),
        ("run --ising 0.3 --regular 3 --n 8 --boundary free", "--boundary needs --lattice"),
        ("run --hardcore 1 --lattice 4x4 --boundary plus", "--boundary free"),
        ("run --ising 0.3 --lattice 4x7 --kernel checkerboard", "a periodic side of 7"),
        ("run --n 16 --kernel checkerboard", "is for spin systems"),
        ("run --vertices 5 --p 0.3 --kernel checkerboard", "is for spin systems"),
        ("view --ising 0.3 --lattice 4x4 --kernel checkerboard --out page", "single moves"),
        ("run --ising 0.3 --lattice 4x4 --kernel tnt", "is for graph models"),
        ("run --ising 0.3 --regular 3 --n 7", "product is odd"),
        ("run --hardcore 1 --lattice 4x4 --start ones", "hard-core rule forbids; use --start zeros"),
        ("burnin --hardcore 1 --lattice 4x4 --start 2", "hard-core rule"),
        ("sample --hardcore -1 --lattice 4x4", "above 0"),
        ("sample --hardcore 1 --couplings weights.txt", "plain graph"),
        ("sample --ising -1 --spins pm1 --couplings binary.coo", "declares --spins 01"),
        ("sample --ising 0 --lattice 5 --kernel metropolis", "periodic"),
        ("couple --ising 0.3 --lattice 5 --kernel metropolis", "bounds nothing"),
        ("sweep --ising 0.3 --lattice 16,8x8", "of one kind"),
        ("exact --ising 0.3 --lattice 5x5", "up to 20"),
    ] {
        sandbox.refuses(arguments, 2, cause);
    }
}
