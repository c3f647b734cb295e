//! Shards, merges and extensions give the counts of one whole run.

use crate::support::{Sandbox, has_gpu};

const COMMANDS: [&str; 6] = [
    "run --ising 0.2 --lattice 5x5 --start random --traces 9 --points 5",
    "run --vertices 9 --p 0.3 --monitor gwesp(0.3,T) --points 5",
    "run --n 40 --start 15 --points 5",
    "sweep --n 8,16 --theta 0.5,1 --points 20",
    "couple --n 16",
    "sample --vertices 7 --formula edges+triangle --coef -1,0.3 --kernel tnt --steps 200",
];

#[test]
fn seven_shards_from_mixed_back_ends_merge_in_any_order() {
    let backends = ["cpu", "reference", if has_gpu() { "gpu" } else { "cpu" }];
    for command in COMMANDS {
        let sandbox = Sandbox::new();
        let command = format!("{command} --chains 1000 --seed 5");
        for shard in 0..7 {
            sandbox.text(&format!(
                "{command} --shard {shard}/7 --backend {} --out {shard}",
                backends[shard % 3]
            ));
        }
        let whole = sandbox.json(&command);
        for order in ["0 1 2 3 4 5 6", "5 2 6 0 3 1 4 --out merged"] {
            let merged = sandbox.json(&format!("merge {order}"));
            for (field, value) in whole
                .as_object()
                .unwrap()
                .iter()
                .filter(|(field, _)| !field.starts_with("device") && *field != "backend")
            {
                assert_eq!(&merged[field], value, "{command}: {field}");
            }
        }
        let more = command.replace("1000", "1500");
        assert_eq!(sandbox.digest(&format!("{more} --out merged")), sandbox.digest(&more));
    }
}

#[test]
fn more_chains_reuse_those_done_with_the_stored_seed() {
    for command in COMMANDS.into_iter().chain(["sample --vertices 4 --formula edges+triangle --coef -1,0.3"])
    {
        let sandbox = Sandbox::new();
        let seed = &sandbox.json(&format!("{command} --chains 300 --backend reference --out kept"))["seed"];
        let extended = sandbox.json(&format!("{command} --chains 777 --backend cpu --out kept"));
        assert_eq!(
            extended["digest"],
            sandbox.digest(&format!("{command} --chains 777 --seed {seed}")),
            "{command}"
        );
        assert_eq!((&extended["chains"], &extended["backend"]), (&777.into(), &"cpu+reference".into()));
    }
}

#[test]
fn a_merge_refuses_strangers_duplicates_and_gaps() {
    let sandbox = Sandbox::new();
    let shard = |flags: &str, out: &str| sandbox.text(&format!("run --n 8 --chains 100 {flags} --out {out}"));
    for index in 0..4 {
        shard(&format!("--seed 1 --shard {index}/4"), &index.to_string());
    }
    shard("--seed 2 --shard 1/4", "seed");
    shard("--seed 1 --shard 1/5", "fifth");
    shard("--seed 1 --shard 1/4 --theta 2", "theta");
    sandbox.write(
        "stream/result.json",
        crate::durability::edited(
            &sandbox.read("1/result.json"),
            "\"stream_version\":1",
            "\"stream_version\":0",
        ),
    );
    for (folders, cause) in [
        ("0 seed", "its seed"),
        ("0 fifth", "number of shards"),
        ("0 theta", "its model"),
        ("0 stream", "stream version"),
        ("0 1 2 3 1", "shard 1 of 4 is a duplicate"),
        ("0 2", "missing shards: 1,3"),
        ("0 1 2 3 --out 0", "another result"),
    ] {
        sandbox.refuses(&format!("merge {folders}"), 2, cause);
    }
    let partial = sandbox.json("merge 0 2 --allow-missing --out some");
    assert_eq!((&partial["chains"], &partial["complete"]), (&50.into(), &false.into()));
    assert_eq!(
        sandbox.digest("merge 3 some 1 --out some"),
        sandbox.digest("run --n 8 --chains 100 --seed 1")
    );
    sandbox.refuses("merge 0 2 --allow-missing --out some", 2, "another result");
}
