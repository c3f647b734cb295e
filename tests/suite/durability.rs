//! Stored results outlive kills, signals, rivals, damage, full disks and new releases.

use crate::support::{Sandbox, has_gpu, repository};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};
use std::process::{Child, Stdio};
use std::time::Duration;

/// The reference engine needs several slices for one of these chains, so saves hold states on their way.
const LONG_RUN: &str = "run --n 100 --start 70 --steps 2e7 --points 40 --chains 64 --seed 1";

fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    sandbox.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Waits until the stored result holds some text.
fn wait_for(sandbox: &Sandbox, text: &str) {
    for _ in 0..6000 {
        if std::fs::read_to_string(sandbox.path("kept/result.json")).is_ok_and(|stored| stored.contains(text))
        {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("{text} was never stored");
}

/// A stored result with one change to its content, and a checksum to match.
pub fn edited(stored: &str, from: &str, to: &str) -> String {
    let checksum = |stored: &str| {
        let content = &stored[stored.find("{\"job\"").unwrap()..stored.len() - 1];
        Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    };
    let changed = stored.replace(from, to);
    changed.replace(&checksum(stored), &checksum(&changed))
}

#[test]
fn twenty_kills_leave_the_digest_of_one_whole_run() {
    let sandbox = Sandbox::new();
    for kill in 0..20 {
        let mut child = start(&sandbox, &format!("{LONG_RUN} --backend reference --out kept"));
        if kill == 0 {
            wait_for(&sandbox, "\"states\":\"");
        }
        // Multiples of a prime spread the kills over the start-up, and over the first saves.
        let milliseconds = 7919 * kill % if kill % 2 == 0 { 1600 } else { 40 };
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success(), "the run ended before its kill");
    }
    let resumed = sandbox.json(&format!("{LONG_RUN} --backend cpu --out kept"));
    assert_eq!(
        (&resumed["digest"], &resumed["backend"]),
        (&sandbox.digest(LONG_RUN).into(), &"cpu+reference".into())
    );
}

#[test]
fn a_fit_resumes_from_an_iteration_and_from_its_check() {
    let fit = "fit --vertices 8 --formula edges+triangle --target-stats 10,3 --seed 1";
    let whole = Sandbox::new().json(fit);
    for stage in ["\"iterating\"", "\"check\":{"] {
        let sandbox = Sandbox::new();
        let mut child = start(&sandbox, &format!("{fit} --backend reference --out kept"));
        wait_for(&sandbox, stage);
        child.kill().unwrap();
        child.wait().unwrap();
        let resumed = sandbox.json(&format!("{fit} --out kept"));
        assert!(["coefficients", "burnin"].iter().all(|field| resumed[field] == whole[field]), "{stage}");
    }
}

#[test]
fn a_burnin_resumes_from_a_round_and_from_its_long_runs() {
    let search = "burnin --vertices 10 --formula edges+triangle --coef -1,0.1 --seed 1";
    for stage in ["\"is_full\":true", "\"chains_from_starts\""] {
        let sandbox = Sandbox::new();
        let mut child = start(&sandbox, &format!("{search} --backend reference --out kept"));
        wait_for(&sandbox, stage);
        child.kill().unwrap();
        child.wait().unwrap();
        let [resumed, whole] =
            [format!("{search} --out kept"), search.into()].map(|command| sandbox.json(&command));
        assert_eq!((&resumed["digest"], &resumed["burnin"]), (&whole["digest"], &whole["burnin"]));
    }
}

/// The summaries are those that the release itself wrote.
#[test]
fn old_searches_open_with_their_curves_and_ask_for_a_new_verdict() {
    for name in ["v1-burnin", "v1-burnin-monotone", "v1-burnin-tnt", "v2-burnin"] {
        let sandbox = Sandbox::new();
        let stored =
            |suffix: &str| std::fs::read(repository(&format!("tests/stored/{name}{suffix}.json"))).unwrap();
        sandbox.write("kept/result.json", stored(""));
        let released: serde_json::Value = serde_json::from_slice(&stored("-summary")).unwrap();
        let opened = sandbox.json("plot kept");
        for field in ["digest", "basis", "start", "statistics"] {
            assert_eq!(opened[field], released[field], "{name}: {field}");
        }
        let [ours, theirs] = [&opened, &released].map(|summary| summary["curve"].as_array().unwrap());
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.iter().zip(theirs) {
            // Format 1's upper bound left out the rounding of the tables.
            let gap =
                |field: &str| ours[field].as_f64().unwrap_or(1.0) - theirs[field].as_f64().unwrap_or(1.0);
            assert!(
                ["t", "tv_lo", "tv_statistics"].map(gap) == [0.0; 3] && (0.0..1e-4).contains(&gap("tv_hi")),
                "{name}: {ours}"
            );
        }
        assert!(opened["verdict"] == "unknown" && opened["burnin"].is_null(), "{name}");
        assert!(sandbox.text("plot kept").contains("its verdict must be found anew"), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn signals_save_and_report_the_true_number_of_chains_and_a_rival_is_refused() {
    for signal in ["-INT", "-TERM"] {
        let sandbox = Sandbox::new();
        let run = "run --n 64 --steps 1000 --points 4 --seed 1";
        let child = start(&sandbox, &format!("{run} --chains 4e9 --backend reference --out kept --json"));
        wait_for(&sandbox, "\"backend\"");
        sandbox.refuses(&format!("{run} --chains 4e9 --out kept"), 1, "in use by another flipmix process");
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", child.id())])
            .status()
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("interrupted with"),
            "{output:?}"
        );
        let partial: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(partial["complete"], false);
        assert_eq!(partial["digest"], sandbox.digest(&format!("{run} --chains {}", partial["chains"])));
        assert_eq!(partial["digest"], sandbox.digest("plot kept"));
    }
}

#[cfg(unix)]
#[test]
fn a_spin_run_that_is_stopped_before_its_pairs_gives_one_count() {
    let sandbox = Sandbox::new();
    let child = start(&sandbox, "run --ising 0.2 --lattice 4x4 --chains 4e9 --seed 1 --out kept");
    wait_for(&sandbox, "\"survey\":{\"over\"");
    wait_for(&sandbox, "\"backend\"");
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let count = text.split("interrupted with ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(
        text.contains(&format!("; {count} chains")) && text.contains(&format!("Only {count} of")),
        "{text}"
    );
    assert!(text.contains("No coupled pair is done yet") && !text.contains("No coupling closes"), "{text}");
}

#[cfg(unix)]
#[test]
fn a_run_that_ignores_hang_ups_as_under_nohup_outlives_one() {
    let sandbox = Sandbox::new();
    let script = r#"trap '' HUP; (until [ -e kept/result.json ]; do sleep 0.01; done; kill -HUP $$) &
        exec "$0" run --n 64 --chains 1e5 --backend reference --seed 1 --out kept"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", script, env!("CARGO_BIN_EXE_flipmix")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.success() && sandbox.read("kept/summary.json").contains("\"complete\": true"),
        "{output:?}"
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_last_good_state() {
    let sandbox = Sandbox::new();
    sandbox.text("run --n 8 --chains 100 --seed 1 --out kept");
    let stored = sandbox.read("kept/result.json");
    // Past this limit on a file's size, writes fail as on a full disk.
    let limited = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run --n 8 --chains 200 --out kept";
    let output = std::process::Command::new("sh")
        .args(["-c", limited, env!("CARGO_BIN_EXE_flipmix")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("result.json: File too large"), "{output:?}");
    assert_eq!(sandbox.read("kept/result.json"), stored);
    assert_eq!(
        sandbox.digest("run --n 8 --chains 200 --out kept"),
        sandbox.digest("run --n 8 --chains 200 --seed 1")
    );
}

/// A folder in the place of the file refuses a save, as Windows does while the file is open.
#[test]
fn a_run_outlives_saves_that_fail() {
    use std::io::BufRead;
    let sandbox = Sandbox::new();
    let mut child = start(&sandbox, &format!("{LONG_RUN} --backend reference --out kept"));
    wait_for(&sandbox, "\"job\"");
    let path = sandbox.path("kept/result.json");
    while std::fs::create_dir(&path).is_err() {
        std::fs::remove_file(&path).unwrap();
    }
    let mut notes = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|note| note.starts_with("warning: a save failed")));
    std::fs::remove_dir(&path).unwrap();
    wait_for(&sandbox, "\"states\":\"");
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn damaged_truncated_and_newer_files_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.text("run --n 8 --chains 100 --times 3,9 --out good");
    let good = sandbox.read("good/result.json");
    for (content, cause) in [
        (good[..good.len() / 2].to_owned(), "the file is damaged or truncated"),
        (String::new(), "the file is damaged or truncated"),
        (good.replace("\"issued\":100", "\"issued\":101"), "the file is damaged or truncated: its checksum"),
        (edited(&good, "[3,9]", "[3,5,9]"), "the file is damaged or truncated: its counts do not fit"),
        (good.replace("\"version\":3", "\"version\":4"), "a newer flipmix wrote this file"),
    ] {
        sandbox.write("bad/result.json", &content);
        for command in ["plot bad", "merge bad", "run --n 8 --chains 100 --times 3,9 --out bad"] {
            sandbox.refuses(command, 1, &format!("result.json: {cause}"));
        }
        assert_eq!(sandbox.read("bad/result.json"), content);
    }
}

/// Changes one word of the first array of states in a stored result.
fn with_state_word(stored: &str, index: usize, change: impl Fn(u32) -> u32) -> String {
    let states = stored.split("\"states\":\"").nth(1).unwrap().split('"').next().unwrap();
    let mut bytes = BASE64_STANDARD.decode(states).unwrap();
    let word = &mut bytes.as_chunks_mut::<4>().0[index];
    *word = change(u32::from_le_bytes(*word)).to_le_bytes();
    edited(stored, states, &BASE64_STANDARD.encode(bytes))
}

/// Fast paths and shaders index by a state's counters unchecked, so a right checksum is not enough.
#[test]
fn invalid_states_and_requests_are_refused_although_their_checksum_matches() {
    let stored =
        |name: &str| std::fs::read_to_string(repository(&format!("tests/stored/v1-{name}.json"))).unwrap();
    let [bits, graph, pair, run, sweep, terms] =
        ["interrupted", "interrupted-sample", "interrupted-couple", "run", "sweep", "terms"].map(stored);
    let mut damaged = Vec::new();
    for (stored, words) in [(&bits, 6), (&graph, 45), (&pair, 10)] {
        // The id, a counter or a bit: each word of a state is checked by some other.
        damaged.extend((0..words).map(|index| with_state_word(stored, index, |word| word ^ 1 << 31)));
    }
    damaged.extend([
        // A loop, and an edge in one direction only.
        with_state_word(&graph, 25, |row| row ^ 1),
        with_state_word(&graph, 25, |row| row ^ 2),
        edited(&bits, "\"n\":40", "\"n\":0"),
        edited(&bits, "\"start\":40", "\"start\":41"),
        edited(&bits, "\"first\":2", "\"first\":3"),
        edited(&bits, "\"t\":6015294", "\"t\":40000000"),
        edited(&bits, "[40,0,1,1]", "[41,0,1,1]"),
        edited(&bits, "[12,28,0,1]", "[12,26,0,1]"),
        edited(&bits, "\"target\":\"constant\",\"theta\":0.5", "\"target\":\"levels\",\"ratios\":[1.0]"),
        edited(&run, "[0,9,40]", "[9,0,40]"),
        edited(&run, "\"count\":1", "\"count\":0"),
        edited(&sweep, "[0.25,0.9,0.1]", "[0.25]"),
        edited(&terms, "\"same_class\":[0,0,1,1,", "\"same_class\":["),
        edited(&terms, "[12,15]", "[12,16]"),
        edited(&terms, "\"coefficients\":[-2.0,", "\"coefficients\":["),
    ]);
    let sandbox = Sandbox::new();
    for content in damaged {
        assert!(![&bits, &graph, &pair, &run, &sweep, &terms].contains(&&content));
        sandbox.write("bad/result.json", content);
        sandbox.refuses("plot bad", 1, "result.json: the file is damaged");
    }
}

/// Each line of the index names a stored sample, its digest as stored, and the command that made it.
#[test]
fn results_stored_by_earlier_releases_open_and_go_on() {
    let index = std::fs::read_to_string(repository("tests/stored/index.txt")).unwrap();
    for line in index.lines().filter(|line| !line.starts_with('#')) {
        let [name, digest, command] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let sandbox = Sandbox::with_examples();
        sandbox
            .write("kept/result.json", std::fs::read(repository(&format!("tests/stored/{name}"))).unwrap());
        let opened = sandbox.json("plot kept");
        assert!(opened["digest"].as_str().unwrap_or("none").starts_with(digest), "{name}");
        if command.starts_with("merge") {
            continue;
        }
        // A finished search is kept as it is, although today's would take other steps. So are the starts of a sweep.
        let has_searched = name.contains("-burnin")
            || ["v1-sample.json", "v2-spin-searched.json", "v2-spin-sweep.json"].contains(&name);
        let resumed = sandbox.json(&format!("{command} --out kept"));
        // A sample of spins keeps its kernel, although another is now cheaper.
        let kernel = opened["kernel"].as_str().filter(|_| command.starts_with("sample --ising"));
        let kernel = kernel.map_or(String::new(), |kernel| format!("--kernel {kernel}"));
        let expected = if has_searched { opened } else { sandbox.json(&format!("{command} {kernel}")) };
        assert_eq!(resumed["digest"], expected["digest"], "{name}");
        assert_eq!(
            resumed["is_outdated"] == true,
            name.starts_with("v2") && command.starts_with("run --ising"),
            "{name}"
        );
    }
}

#[test]
fn released_digests_stand_on_every_engine() {
    let sandbox = Sandbox::with_examples();
    let pinned = std::fs::read_to_string(repository("tests/stored/digests.txt")).unwrap();
    let mut backends = vec!["cpu", "reference"];
    backends.extend(has_gpu().then_some("gpu"));
    for line in pinned.lines().filter(|line| !line.starts_with('#')) {
        let (digest, command) = line.split_once(' ').unwrap();
        for backend in &backends {
            let command = format!("{command} --backend {backend}");
            assert!(sandbox.digest(&command).starts_with(digest), "{command}");
        }
    }
}
