//! Burn-ins against enumeration, against ergm's means, and on models that do not mix.

use super::enumeration::{Enumerated, state_of};
use super::ergm_values::references;
use super::spins::glass;
use super::support::{GRAPH_KERNELS, ergm, sample, unnamed};
use crate::ensemble::EnsembleProgress;
use crate::experiment::burnin::{Basis, NotMixedReason, Verdict};
use crate::experiment::{Burnin, BurninOptions, BurninReport, Next, Part, Record, Report, Request, Study};
use crate::graph::Graph;
use crate::model::{Ergm, Kernel, MarkovChain, SpinLaw, Spins, Start, State};
use crate::progress::Meter;
use crate::store::Folder;
use crate::tests::support::{cpu, florentine};

fn search(model: &Ergm, chains: u32, max_steps: Option<u32>) -> BurninReport {
    let options = BurninOptions { max_steps, ..BurninOptions::default() };
    Burnin::new(model.clone(), &options).unwrap().measure(&mut cpu(), chains, 9).unwrap()
}

#[test]
fn on_six_vertices_the_bracket_holds_and_the_burnin_is_near_the_mixing_time() {
    let network = unnamed(6).with_graph(Graph::from_edges(6, [(0, 1), (1, 2), (0, 2), (3, 4)])).unwrap();
    let gwesp = "edges + gwesp(0.5, fixed=TRUE)";
    for (formula, coefficients, kernel, basis) in [
        ("edges + triangle", [-1.0, 0.4], Kernel::Lazy, Basis::Monotone),
        ("edges + kstar(2)", [-1.2, 0.25], Kernel::Glauber, Basis::Monotone),
        ("edges + triangle", [0.3, -0.6], Kernel::Lazy, Basis::Lagged),
        (gwesp, [-1.2, 0.5], Kernel::Glauber, Basis::Lagged),
        (gwesp, [-1.2, 0.5], Kernel::Lazy, Basis::Lagged),
        (gwesp, [-1.2, 0.5], Kernel::Metropolis, Basis::Lagged),
        ("edges + triangle", [-1.0, 0.4], Kernel::Metropolis, Basis::Lagged),
        ("edges + triangle", [0.3, -0.6], Kernel::Metropolis, Basis::Lagged),
        ("edges + triangle", [-0.5, -0.3], Kernel::Metropolis, Basis::Lagged),
        (gwesp, [-1.2, 0.5], Kernel::Tnt, Basis::Statistics),
        (gwesp, [-1.2, 0.5], Kernel::Scan, Basis::Lagged),
        ("edges + triangle", [-1.0, 0.4], Kernel::Scan, Basis::Monotone),
    ] {
        let model = ergm(&network, formula, &coefficients, kernel);
        let report = search(&model, 4096, None);
        let chain = Enumerated::of_graphs(&model);
        let mut exact = vec![0.0; report.steps as usize + 1];
        let starts = [Start::Ones].into_iter().filter(|_| report.is_proved).chain(report.starts.clone());
        for start in starts {
            let distances = chain
                .distances(state_of(&Graph::empty(6).unpack(&model.simulator().initial(&start).unwrap())));
            exact.iter_mut().zip(distances).for_each(|(worst, tv)| *worst = tv.max(*worst));
        }
        let burnin = report.burnin.unwrap() as usize;
        let mixing_time = exact.iter().position(|&tv| tv <= 0.05).unwrap();
        assert!(report.basis == basis || kernel == Kernel::Metropolis, "{model}: {:?}", report.basis);
        assert_eq!(report.is_proved, basis == Basis::Monotone);
        for point in &report.curve {
            assert!(
                (point.tv_lo..=point.tv_hi.unwrap_or(1.0)).contains(&exact[point.t as usize]),
                "{model}: {point:?}"
            );
            assert_eq!(point.tv_hi.is_none(), report.basis == Basis::Statistics);
        }
        assert!(report.curve[0].tv_lo > 0.45);
        assert!((mixing_time..=4 * mixing_time).contains(&burnin), "{model}: {burnin} for {mixing_time}");
    }
}

#[test]
fn a_model_with_two_phases_is_not_mixed_under_any_kernel() {
    for kernel in GRAPH_KERNELS {
        let model = ergm(&unnamed(32), "edges + triangle", &[-3.0, 0.3], kernel);
        let probed = search(&model, 1024, None);
        assert_eq!(
            (probed.verdict, probed.burnin, probed.reason),
            (Verdict::NotMixed, None, Some(NotMixedReason::TwoPhases)),
            "{kernel}"
        );
        assert!(
            probed.settles.is_some()
                && probed.probes.iter().any(|probe| probe.start == "complete" && !probe.joined)
        );

        let starts = Some(vec![Start::Zeros, Start::Ones]);
        let both = Burnin::new(model, &BurninOptions { starts, ..BurninOptions::default() }).unwrap();
        let both = both.measure(&mut cpu(), 4096, 9).unwrap();
        assert_eq!(both.reason, Some(NotMixedReason::TwoPhases), "{kernel}");
        for (track, edges) in both.statistics.iter().zip([24.0, 494.7]) {
            assert!(
                (track.end().moments.mean - edges).abs() < 0.2 + 4.0 * track.end().moments.se,
                "{kernel}: {both}"
            );
        }
        assert!(both.curve.iter().all(|point| point.tv_lo > 2.0 * 0.05), "{kernel}");
        assert!(
            probed.curve.iter().chain(&both.curve).all(|point| point.tv_hi.is_none_or(|upper| upper == 1.0)),
            "{kernel}"
        );
    }
}

/// In each of these the starts settle and agree, far from the law. The true mixing times are over 10⁶.
/// In the first, some chains from the start reach the other phase within the budget.
#[test]
fn wells_that_the_starts_miss_are_found() {
    use NotMixedReason::{Plateau, TwoPhases};
    let matching = unnamed(6).with_graph(Graph::from_edges(6, [(0, 1), (2, 3), (4, 5)])).unwrap();
    let stars = "edges + kstar(2) + triangle";
    for (model, reason) in [
        (ergm(&unnamed(40), stars, &[-4.5, 0.26, -2.0], Kernel::Lazy), Plateau),
        (ergm(&unnamed(7), "edges + kstar(6) + triangle", &[-3.0, 25.0, -30.0], Kernel::Lazy), TwoPhases),
        (ergm(&matching, "edges + kstar(2)", &[8.0, -16.0], Kernel::Lazy), TwoPhases),
    ] {
        let report = search(&model, 2048, None);
        assert_eq!((report.burnin, report.reason), (None, Some(reason)), "{model}: {report}");
        assert!(report.curve.iter().all(|point| point.tv_hi.is_none_or(|upper| upper == 1.0)), "{model}");
        assert!(!report.is_proved && report.thinning.is_none() && report.settles.is_some(), "{model}");
    }
}

/// The statistics seem to settle within hundreds of steps, and the true mixing time is 55,516.
#[test]
fn a_plateau_is_followed_to_its_end_or_reported() {
    let model = ergm(&unnamed(6), "edges + kstar(2) + triangle", &[-0.6, 1.8, -8.5], Kernel::Tnt);
    assert!(search(&model, 2048, None).burnin.is_none_or(|burnin| burnin >= 55_516));
    let report = search(&model, 2048, Some(20_000));
    assert_eq!((report.burnin, report.reason), (None, Some(NotMixedReason::TwoPhases)), "{report}");
}

/// Nearly every step toggles an edge, and the true mixing time is 23,030.
#[test]
fn a_remembered_parity_is_waited_out_or_reported() {
    let model = ergm(&unnamed(5), "edges", &[0.9999_f64.ln()], Kernel::Metropolis);
    assert!(search(&model, 2048, None).burnin.is_some_and(|burnin| (23_030..4 * 23_030).contains(&burnin)));
    assert_eq!(search(&model, 2048, Some(5000)).reason, Some(NotMixedReason::NearlyPeriodic));
}

#[test]
fn an_observed_graph_far_outside_the_law_is_called_degenerate() {
    let is_degenerate =
        |edges| search(&ergm(&florentine(), "edges", &[edges], Kernel::Scan), 1024, None).is_degenerate;
    assert_eq!([-1.6, 1.0].map(is_degenerate), [Some(false), Some(true)]);
    assert_eq!(search(&ergm(&unnamed(5), "edges", &[1.0], Kernel::Scan), 1024, None).is_degenerate, None);
}

#[test]
fn ergms_models_mix_and_their_means_are_right_at_the_burnin() {
    const CHAINS: u32 = 4096;
    let kernels = [Kernel::Lazy, Kernel::Glauber, Kernel::Tnt, Kernel::Lazy, Kernel::Tnt, Kernel::Glauber];
    for (reference, kernel) in references().into_iter().zip(kernels) {
        let model = ergm(&reference.network, reference.formula, reference.coefficients, kernel);
        let report = search(&model, 2048, None);
        let burnin = report.burnin.unwrap_or_else(|| panic!("{model}: {report}"));
        let worst_bias = |steps| {
            let reports = report.starts.iter().map(|start| sample(&model, start.clone(), steps, CHAINS, 0));
            let biases = reports
                .flat_map(|report| report.statistics.into_iter().zip(reference.mean).zip(reference.sd));
            biases.map(|((ours, mean), sd)| (ours.moments.mean - mean).abs() / sd).fold(0.0, f64::max)
        };
        assert!(worst_bias(burnin) < 0.15 && worst_bias(burnin / 6) > 0.15, "{model}");
    }
}

#[test]
fn each_other_failure_has_its_reason() {
    let reason = |coefficients: [f64; 2], kernel, chains, max_steps| {
        search(&ergm(&unnamed(20), "edges + triangle", &coefficients, kernel), chains, max_steps).reason
    };
    assert_eq!(reason([-1.5, 0.1], Kernel::Lazy, 4096, Some(400)), Some(NotMixedReason::Drifting));
    assert_eq!(reason([-1.5, 0.1], Kernel::Lazy, 4096, Some(1)), Some(NotMixedReason::Drifting));
    assert_eq!(reason([0.0, 0.0], Kernel::Metropolis, 4096, None), Some(NotMixedReason::Periodic));
    for kernel in GRAPH_KERNELS {
        for chains in [1, 2, 16, 100] {
            assert_eq!(
                reason([-1.5, 0.1], kernel, chains, None),
                Some(NotMixedReason::TooFewChains),
                "{chains} chains under {kernel}"
            );
        }
    }
}

#[test]
fn copies_that_fail_to_meet_leave_the_answer_to_the_statistics() {
    let report = search(&ergm(&unnamed(12), "edges + triangle", &[1.0, -4.0], Kernel::Glauber), 4096, None);
    assert_eq!((report.verdict, report.basis), (Verdict::Mixed, Basis::Statistics));
    assert!(report.curve.iter().all(|point| point.tv_hi.is_none()));
}

#[test]
fn thinning_follows_the_known_autocorrelation() {
    // The edge count of 45 independent dyads has the autocorrelation (1 − 1/45)^lag.
    let exact = |lag: u32| (1.0 - 1.0 / 45.0_f64).powi(lag as i32);
    let report = search(&ergm(&unnamed(10), "edges", &[-1.0], Kernel::Glauber), 4096, None);
    let thinning = report.thinning.unwrap();
    let lag_before = thinning - report.steps / 32;
    let tolerance = 4.0 / 4096_f64.sqrt();
    assert!(exact(thinning) < 0.1 + tolerance && exact(lag_before) > 0.1 - tolerance, "{thinning}");
}

#[test]
fn a_search_that_is_stored_and_opened_after_every_stage_ends_as_one_that_is_not() {
    let glass = Spins::new(glass(8, 1.0), SpinLaw::ising(0.9), Kernel::Glauber).unwrap();
    let monotone = ergm(&unnamed(5), "edges + triangle", &[-1.0, 0.3], Kernel::Lazy);
    for chain in [MarkovChain::from(glass), monotone.into()] {
        let request = Request::Burnin(
            Burnin::new(chain, &BurninOptions { eps: 0.2, ..BurninOptions::default() }).unwrap(),
        );
        let mut whole = Record::new(request, 4, 256, Part::WHOLE).unwrap();
        let mut record = whole.clone();
        whole.complete(&mut cpu()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let folder = Folder::open(folder.path()).unwrap();
        while !record.is_complete() {
            let Record { request, job, progress } = &mut record;
            cpu().fill(&request.ensembles(job).unwrap(), progress, None).unwrap();
            let Next::Stage { kept } = request.next(job, progress, &Meter::default()).unwrap() else {
                panic!()
            };
            progress.truncate(kept);
            progress.extend(request.ensembles(job).unwrap()[kept..].iter().map(EnsembleProgress::new));
            folder.save(&record).unwrap();
            record = folder.stored().unwrap().unwrap();
        }
        let [ours, theirs] = [record, whole].map(|record| match record.report(&mut cpu()).unwrap() {
            Some(Report::Burnin(report)) if report.burnin.is_some() => {
                serde_json::to_string(&report).unwrap()
            }
            _ => panic!("there is no burn-in"),
        });
        assert!(ours == theirs);
    }
}
