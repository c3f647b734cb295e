//! What the help says of each command.

use crate::request::Command;

pub const ABOUT: &str = "How long until this Markov chain has mixed?";
pub const DESCRIPTION: &str = "flipmix runs huge ensembles of chains, on the hypercube, on spins, on particles and on \
                               graphs, on the GPU or the CPU, and measures their total-variation distance to stationarity.";

/// What a command does, and some examples.
pub fn help(command: Command) -> (&'static str, &'static [&'static str]) {
    match command {
        Command::Run => (
            "Measure the distance to stationarity over time, from an ensemble of chains",
            &[
                "run --n 1024 --theta 0.5 --out first-run",
                "run --n 200 --curie-weiss 0.5 --kernel glauber --eps 0.25,0.05",
                "run --ising 0.2 --lattice 8x8 --start random --observe energy",
                "run --east 0.5 --n 20 --observe front",
                "run --vertices 8 --formula edges+triangle --coef -1,0.1",
            ],
        ),
        Command::Exact => (
            "Compute that distance exactly, from one start or from the worst",
            &[
                "exact --n 1000 --theta 0.5 --bounds",
                "exact --n 64 --theta 0.3 --start worst",
                "exact --hardcore 1 --lattice 12",
            ],
        ),
        Command::Sweep => (
            "Follow the mixing time as n grows, and test for cutoff",
            &[
                "sweep --n 128,256,512 --theta 0.5,1",
                "sweep --n 256,1024 --curie-weiss 0.5,1 --kernel glauber --exact",
                "sweep --vertices 6,8 --formula edges+triangle --coef -1,0.5/V",
                "sweep --ising 0.2 --lattice 32,64,128",
                "sweep --density 0.5 --lattice 12,16,24",
            ],
        ),
        Command::Couple => (
            "Bound the distance from above, by the meeting times of coupled chains",
            &["couple --n 256 --theta 0.5 --coupling two-stage"],
        ),
        Command::Stats => (
            "Count the statistics of your graph",
            &[
                "stats --graph edges.csv --attributes vertices.csv \\\n    --formula 'edges + nodecov(\"wealth\")'",
            ],
        ),
        Command::Sample => (
            "Draw independent graphs or states from a model",
            &[
                "sample --vertices 20 --penalty 1",
                "sample --vertices 30 --formula 'edges + gwesp(0.5, fixed=TRUE)' \\\n    --coef -2.5,0.4 --out draws",
                "sample --ising 0.3 --lattice 8x8 --out spins",
            ],
        ),
        Command::Burnin => (
            "Find how many steps a model needs, or that it does not mix",
            &["burnin --vertices 32 --formula 'edges + triangle' --coef -1.5,0.1"],
        ),
        Command::Gof => (
            "Check a fitted graph model against independent draws, as ergm's gof does",
            &["gof --graph edges.csv --formula 'edges + triangle' \\\n    --coef -1.7,0.2 --out fit"],
        ),
        Command::Fit => (
            "Estimate a graph model's coefficients, and check that it mixes",
            &[
                "fit --graph edges.csv --formula 'edges + triangle' --out fitted",
                "fit --vertices 500 --formula 'edges + concurrent' \\\n    --target-stats 200,80 --no-check",
            ],
        ),
        Command::View => (
            "Write a web page that plays a stored ensemble, or one chain step by step",
            &["view first", "view --vertices 20 --penalty 0,1,-1 --out movie"],
        ),
        Command::Merge => (
            "Join the results of --shard",
            &[
                "run --seed 1 --shard 0/2 --out part-0",
                "run --seed 1 --shard 1/2 --out part-1",
                "merge part-0 part-1 --out whole",
            ],
        ),
        Command::Show => {
            ("Report a stored result, and write nothing", &["run --n 256 --out kept", "show kept --json"])
        }
        Command::Plot => (
            "Report and draw a stored result again; with --out, in a copy",
            &["run --n 256 --out kept", "plot kept"],
        ),
        Command::Devices => ("List the GPU adapters and CPU paths", &["devices --json"]),
        Command::Verify => ("Check this machine's devices against known answers", &["verify"]),
        Command::Bench => (
            "Compare the speed of the CPU and the GPU, in about a minute",
            &["bench --out speed", "bench --ising 0.3 --lattice 32x32,128x128"],
        ),
    }
}
