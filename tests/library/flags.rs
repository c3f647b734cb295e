//! Every option, beside every command and family: it changes the answer, is named as unused, or is refused.

use crate::request::{Call, Command, Kind, Parameter, Update, Value};
use crate::{Error, Result};
use std::ops::ControlFlow;
use std::path::Path;

const FILES: [(&str, &str); 11] = [
    ("kite", "from,to\na,b\nb,c\na,c\nc,d\n"),
    ("terms", "1 2 3 0.5\n2 3 4 0.25\n"),
    ("path", "from,to\na,b\nb,c\n"),
    ("cycle", "from,to\n1,2\n2,3\n3,4\n4,5\n5,1\n"),
    ("glass", "i,j,J\n1,2,0.5\n2,3,0.25\n3,4,1\n"),
    ("people", "name,age\nc,1\na,2\nb,3\nd,4\ne,5\n"),
    ("levels", "1\n2\n3\n4\n"),
    ("coefficients", "name,value\nedges,0.7\n"),
    ("state", "1,0,1,0\n"),
    ("numbers", "0.5,0.25,2,4\n"),
    ("distances", "from,to,km\na,b,2\nb,c,3\n"),
];

const MODELS: [&str; 16] = [
    "n=4 theta=0.5",
    "vertices=3 p=0.4",
    "graph=@path formula=edges+triangle coef=-1,0.2",
    "ising=0.1 lattice=4",
    "ising=0.1 regular=2 n=5",
    "ising=0.1 couplings=@glass",
    "hardcore=0.5 graph=@path",
    "ising=0.1 polynomial=@terms",
    "density=0.75 n=4",
    "density=0.75 lattice=4",
    "density=0.75 drift=0.7 n=4",
    "density=0.75 ising=0.1 couplings=@glass",
    "east=0.5 n=4",
    "graph=@kite constraint=edges monitor=kstar(2)",
    "graph=@kite formula=edges+triangle",
    "graph=@kite formula=edges",
];

const COMMANDS: [(Command, &str); 10] = [
    (Command::Run, "chains=16 seed=1 steps=8"),
    (Command::Exact, ""),
    (Command::Sweep, "chains=16 seed=1 steps=8"),
    (Command::Couple, "chains=16 seed=1"),
    (Command::Sample, "chains=16 seed=1 steps=8"),
    (Command::Sample, "chains=16 seed=1"),
    (Command::Burnin, "chains=64 seed=1 eps=0.4"),
    (Command::Gof, "chains=16 seed=1 steps=8"),
    (Command::Fit, "chains=16 seed=1 no_check="),
    (Command::Stats, ""),
];

/// A value that no request above has, or has by default. A switch needs none.
const VALUES: &str = "n=6 theta=3 p=0.9 penalty=2 curie_weiss=0.3 levels=@levels ising=0.05 field=0.3 spins=01 hardcore=0.2 \
    lattice=5 boundary=free regular=4 graph_seed=3 couplings=@cycle fields=@numbers pairs=twice formula=kstar(2) coef=0.4,0.1 coef_file=@coefficients max_degree=1 \
    max_out_degree=1 max_in_degree=1 constraints=edges vertices=6 graph=@cycle attributes=@people format=gml header=no \
    first_index=0 weight=km relation=kin bipartite=1 dyadic=km=@distances encoding=utf-16le kernel=metropolis start=2 start_file=@state steps=5 points=3 \
    times=1,2 eps=0.3 max_steps=2 burnin=@absent fit=@absent target_stats=3.5,0.8 distributions=degree graphs=2 coupling=two-stage observe=distance weights=@numbers monitor=isolates \
    constraint=degrees fixed=@path missing=@path fixed_blocks=edges() free_blocks=nodematch(name) polynomial=@glass density=0.25 drift=0.4 east=0.3 fa=0.6 traces=2 chains=70 seed=2 shard=0/2";

/// These change no answer here, and are used all the same.
fn is_exempt(parameter: &Parameter) -> bool {
    let allows_what_is_absent = ["simplify", "undirected"].contains(&parameter.name);
    allows_what_is_absent
        || ["Execution", "Output"].iter().any(|heading| parameter.heading.starts_with(heading))
}

/// The value of an option above is what these requests have by default.
const RESTATED: [(&str, &str); 4] =
    [("no_check=", "no_check"), ("drift=", "boundary"), ("east=", "boundary"), ("polynomial=", "header")];

/// All that the user gets: the JSON, the kept states, and the notes.
fn outcome(command: Command, options: &str, folder: &Path) -> Result<(String, String)> {
    let mut call = Call::new(command);
    for option in options.split_whitespace() {
        let (name, value) = option.split_once('=').unwrap();
        let value = value.replace('@', &format!("{}/", folder.display()));
        if command.parameters().any(|parameter| parameter.name == name) {
            call.set(name, if value.is_empty() { Value::Truth(true) } else { Value::Text(value) })?;
        }
    }
    let mut notes = String::new();
    let reply = call.answer(|update| {
        if let Update::Note(note) = update {
            notes += &note;
        }
        ControlFlow::Continue(())
    })?;
    let kept = match reply.report() {
        Some(crate::experiment::Report::Sample(sample)) => sample.graphs.len() + sample.states.len(),
        _ => 0,
    };
    Ok((format!("{} {kept}", reply.json()), notes))
}

#[test]
fn no_option_is_ignored() {
    let folder = tempfile::tempdir().unwrap();
    FILES.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut ignored = Vec::new();
    let mut tried = 0;
    for ((command, settings), model) in
        COMMANDS.iter().flat_map(|&command| MODELS.map(|model| (command, model)))
    {
        let request = format!("{model} {settings} backend=cpu threads=1");
        let Ok((usual, _)) = outcome(command, &request, folder.path()) else { continue };
        for parameter in command.parameters().filter(|parameter| !is_exempt(parameter)) {
            if RESTATED.iter().any(|&(target, name)| request.contains(target) && name == parameter.name) {
                continue;
            }
            let switch = format!("{}=", parameter.name);
            let valued = VALUES.split_whitespace().find(|option| option.starts_with(&switch));
            let option =
                if parameter.kind() == Kind::Switch { &switch } else { valued.expect(parameter.name) };
            let is_heeded = match outcome(command, &format!("{request} {option}"), folder.path()) {
                Ok((answer, notes)) => answer != usual || notes.contains(&format!("`{}`", parameter.name)),
                Err(error) => matches!(error, Error::Invalid(_) | Error::Io { .. } | Error::NoAnswer(_)),
            };
            tried += 1;
            if !is_heeded {
                ignored.push(format!("{} {request} {option}", command.name()));
            }
        }
    }
    assert!(ignored.is_empty() && tried > 2000, "of {tried}: {ignored:#?}");
}

#[test]
fn a_setting_that_no_file_needs_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let gml = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] ]";
    for (name, text) in FILES.into_iter().chain([("gml", gml), ("matrix", "0 1\n1 0\n")]) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    for (options, cause) in [
        ("graph=@gml header=yes", "`header` fits none"),
        ("graph=@matrix header=yes format=matrix", "`header` fits none"),
        ("graph=@gml first_index=0", "`first_index` fits none"),
        ("graph=@path first_index=1", "`first_index` fits none"),
        ("graph=@path dyadic=km=@distances", "no term uses the covariate \"km\""),
    ] {
        let message = outcome(Command::Stats, options, folder.path()).unwrap_err().to_string();
        assert!(message.contains(cause), "{options}: {message}");
    }
}

#[test]
fn the_refusal_of_an_unused_option_names_it() {
    for parameter in Command::Sample.parameters().filter(|parameter| !parameter.heading.is_empty()) {
        let name = format!("`{}`", parameter.name);
        assert!(parameter.if_unused.is_none_or(|message| message.contains(&name)), "{name}");
    }
}
