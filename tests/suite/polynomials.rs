//! Polynomials from files.

use super::support::Sandbox;

const SAMPLE: &str = "sample --ising 0.7 --polynomial terms --steps 50 --chains 20 --seed 1";

#[test]
fn every_spelling_gives_the_same_model() {
    let sandbox = Sandbox::new();
    let digests = [
        "1 2 3 0.5\n4 -1\n2 4 0.25\n",
        "i,j,k,coefficient\r\n1,2,3,0.5\r\n4,,,-1\r\n\r\n2,4,,0.25\r\n",
        "My model\ni;j;k;J\n1;2;3;0,5\n4;;;-1\n2;4;;0,25\n",
        "# From 0.\n2\t1\t0\t0.25\n3\t-1\n1\t3\t0.25\n0\t1\t2\t0.25\n",
        "\"i\" \"j\" \"k\" \"c\"\n\"1\" 1 2 3 0.5\n\"2\" 4 NA NA -1\n\"3\" 2 4 NA 0.25\n",
        "index,site1,site2,site3,c\n0,1,2,3,0.5\n1,4,,,-1\n2,2,4,,0.25\n",
        "a b c 0.5\nd -1\nb d 0.25\n",
        "1,2,3,0.5,\n4,-1,,,\n2,4,0.25,,\n",
    ]
    .map(|text| {
        sandbox.write("terms", text);
        sandbox.digest(SAMPLE)
    });
    assert!(digests.iter().all(|digest| *digest == digests[0]), "{digests:?}");
}

#[test]
fn whole_coefficients_are_read_where_they_cannot_be_sites_or_a_header_names_them() {
    let sandbox = Sandbox::new();
    let digest = |text: &str| {
        sandbox.write("terms", text);
        sandbox.digest(SAMPLE)
    };
    let named = |rows: &str| digest(&format!("i j coefficient\n{rows}"));
    // They are all equal, one is negative, one repeats a site of its row, and they are small beside the sites.
    for rows in ["0 1 3\n1 2 3\n", "0 1 2\n1 2 -3\n", "0 1 1\n1 2 3\n", "2 3 1\n4 5 2\n0 1 2\n"] {
        assert_eq!(digest(rows), named(rows), "{rows}");
    }
    let ambiguous = "0 1 2\n1 2 3\n";
    assert_eq!(digest(&format!("sites coefficient\n{ambiguous}")), named(ambiguous));
}

#[test]
fn a_polynomial_of_pairs_is_the_ising_model_and_is_stored() {
    let sandbox = Sandbox::new();
    sandbox.write("ring", (1..=9).map(|site| format!("{site} {} 1\n", site % 9 + 1)).collect::<String>());
    let distance = |sites| {
        sandbox.json(&format!("exact --ising 0.4 {sites} --times 30"))["curve"][0]["tv"].as_f64().unwrap()
    };
    assert!((distance("--polynomial ring") - distance("--lattice 9")).abs() < 1e-9);
    let run = "run --ising 0.4 --polynomial ring --seed 1 --chains";
    sandbox.text(&format!("{run} 100 --out kept"));
    assert_eq!(sandbox.digest(&format!("{run} 300 --out kept")), sandbox.digest(&format!("{run} 300")));
}

#[test]
fn a_mistake_is_named() {
    let sandbox = Sandbox::new();
    let long = format!("{} 1\n", (1..=17).map(|site| site.to_string()).collect::<Vec<_>>().join(" "));
    for (text, cause) in [
        ("1 2 3 0.5\n2 2 1\n", "twice"),
        ("1 2 3 0.5\n7\n", "line 2: a row needs one or more sites"),
        ("1 2 3 0.5\n1 2 x\n", "line 2: a row must end with its coefficient"),
        ("0.5 1 2 3\n", "the coefficient last"),
        ("coefficient,i,j\n1,1,2\n", "the coefficient last"),
        ("1,2,3,0.5\n1,,3,\n", "line 2"),
        ("# vartype=BINARY\n0 1 1\n1 2 -1\n", "--couplings"),
        ("term,coef\n\"(0, 1, 2)\",1\n\"(1, 2, 3)\",-1\n", "a whole term"),
        ("i,j,k,c\n0,1,2,1\n1,2,3,\n", "line 3"),
        ("i j k\n0 1 2\n1 2 3\n", "looks like a site"),
        ("0 1 2\n1 2 3\n2 3 0\n", "looks like a site"),
        ("Triples\n3,2,1\n4,3,2\n", "looks like a site"),
        ("i,j,k,beta,se\n0,1,2,4,0.1\n", "look like sites"),
        ("b c d 1/2\nb c d 1\nb d e 1\n", "--header"),
        ("4 2\n1 2 3 1\n2 3 4 -1\n", "--header"),
        ("a b c + 1\nb d - 0.5\n", "does not look like a site"),
        ("a b c: 1\nb c: -0.5\n", "does not look like a site"),
        ("a,b,c,1\nb,d,None,2\n", "does not look like a site"),
        ("01 02 03 1\n2 4 -0.5\n", "leading zeros"),
        ("UK FR DE 1\nUK NA DE 1\n", "in quotes"),
        (&long, "from 1 to 16 sites"),
    ] {
        sandbox.write("terms", text);
        sandbox.refuses(SAMPLE, 2, cause);
    }
}
