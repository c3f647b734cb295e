//! `fit`, and the commands that go on from it.

use super::support::Sandbox;

const FAMILIES: &str = "--graph examples/florentine/edges.csv --attributes examples/florentine/vertices.csv";
const FORMULA: &str = "--formula edges+triangle+nodecov(wealth)";

#[test]
fn a_fit_is_near_ergms_and_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::with_examples();
    let [one, two] = [1, 2].map(|threads| {
        sandbox.json(&format!("fit {FAMILIES} {FORMULA} --no-check --seed 1 --threads {threads}"))
    });
    assert!(
        one["coefficients"] == two["coefficients"] && one["converged"] == true && one["verdict"].is_null()
    );
    for (place, (estimate, se)) in
        [(-2.565, 0.538), (-0.005, 0.684), (0.0107, 0.0049)].into_iter().enumerate()
    {
        let ours = |field: &str| one["coefficients"][place][field].as_f64().unwrap();
        assert!((ours("estimate") - estimate).abs() < 0.3 * se && (ours("se") / se - 1.0).abs() < 0.15);
        assert!(ours("mc_se") < 0.1 * se);
    }
}

#[test]
fn a_fit_goes_on_to_draws_with_its_own_search() {
    let sandbox = Sandbox::with_examples();
    let unchecked = sandbox.json(&format!("fit {FAMILIES} {FORMULA} --no-check --seed 1 --out fitted"));
    let checked = sandbox.json(&format!("fit {FAMILIES} {FORMULA} --out fitted"));
    assert!(checked["coefficients"] == unchecked["coefficients"] && checked["verdict"] == "mixed");
    assert_eq!(sandbox.json("show fitted")["coefficients"], checked["coefficients"]);
    assert_eq!(sandbox.json("burnin --fit fitted")["burnin"], checked["burnin"]);
    let steps = 2 * checked["burnin"].as_u64().unwrap();
    assert_eq!(sandbox.json("gof --fit fitted --distributions degree")["steps"], steps);
    let drawn = sandbox.json("sample --fit fitted --monitor isolates --chains 4000 --seed 1");
    assert!(drawn["steps"] == steps && drawn["statistics"][3]["name"] == "isolates");
    // The means miss by the noise of these draws, and by that of the estimates.
    assert!((0..3).all(|place| drawn["statistics"][place]["z"].as_f64().unwrap().abs() < 0.1), "{drawn}");
    let from_table =
        format!("sample {FAMILIES} {FORMULA} --coef-file fitted/coefficients.csv --steps 0 --chains 1");
    assert_eq!(sandbox.json(&from_table)["model"]["coef"], drawn["model"]["coef"]);
    sandbox.refuses("sample --fit fitted --vertices 16 --p 0.1", 2, "another model");
    sandbox.refuses(&format!("fit {FAMILIES} --formula edges+triangle --out fitted"), 2, "model");
}

#[test]
fn a_dependent_fit_with_missing_pairs_says_that_its_maximum_may_be_local() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("missing.csv", "from,to\nPucci,Medici\n");
    let says_so = |flags: &str| {
        sandbox.text(&format!("fit {FAMILIES} {flags} --no-check --seed 1")).contains("several maxima")
    };
    assert!(says_so(&format!("{FORMULA} --missing missing.csv")));
    assert!(!says_so(FORMULA) && !says_so("--formula edges --missing missing.csv"));
}

#[test]
fn what_a_fit_cannot_use_is_refused() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("missing.csv", "from,to\nPucci,Medici\n");
    sandbox.text(&format!("fit {FAMILIES} --formula edges --missing missing.csv --out partly"));
    let no_isolates = "--formula edges+offset(isolates) --coef=-Inf";
    for (arguments, cause) in [
        ("gof --fit partly".into(), "missing pairs"),
        (format!("fit {FAMILIES} {no_isolates} --missing missing.csv"), "other values of the missing pairs"),
        ("sample --burnin partly".into(), "give it as --fit"),
        ("fit --vertices 10 --formula edges".into(), "--target-stats"),
        ("fit --vertices 10 --formula edges --target-stats 3,4".into(), "a number for each statistic"),
        (format!("fit {FAMILIES} --formula edges+offset(triangle)"), "a number for each term in offset()"),
        (format!("fit {FAMILIES} --formula edges+triangle --coef edges=1"), "only for terms in offset()"),
        (format!("fit {FAMILIES} --formula edges+cycle(4)"), "not supported"),
    ] {
        sandbox.refuses(&arguments, 2, cause);
    }
}
