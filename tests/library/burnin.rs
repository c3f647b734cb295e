//! Burn-ins against enumeration, against ergm's means, and on models that do not mix.

use super::enumeration::{Enumerated, state_of};
use super::ergm_values::references;
use super::support::{ergm, sample, unnamed};
use crate::experiment::burnin::{Basis, NotMixedReason, Verdict};
use crate::experiment::{Burnin, BurninOptions, BurninReport};
use crate::graph::Graph;
use crate::model::{Ergm, Kernel};
use crate::tests::support::cpu;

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
    ] {
        let model = ergm(&network, formula, &coefficients, kernel);
        let report = search(&model, 4096, None);
        let chain = Enumerated::of_graphs(&model);
        let mut exact = vec![0.0; report.steps as usize + 1];
        for &start in &report.request.starts {
            let distances =
                chain.distances(state_of(&model.unpack(&model.simulator().initial(start).unwrap())));
            exact.iter_mut().zip(distances).for_each(|(worst, tv)| *worst = tv.max(*worst));
        }
        let burnin = report.burnin.unwrap() as usize;
        let mixing_time = exact.iter().position(|&tv| tv <= 0.05).unwrap();
        assert_eq!(report.basis, basis, "{model}");
        for point in &report.curve {
            assert!(
                (point.tv_lo..=point.tv_hi.unwrap_or(1.0)).contains(&exact[point.t as usize]),
                "{model}: {point:?}"
            );
            assert_eq!(point.tv_hi.is_none(), basis == Basis::Statistics);
        }
        assert!(report.curve[0].tv_lo > 0.45);
        assert!(
            basis == Basis::Statistics || (mixing_time..=4 * mixing_time).contains(&burnin),
            "{model}: {burnin} for {mixing_time}"
        );
    }
}

#[test]
fn a_model_with_two_phases_is_not_mixed_under_any_kernel() {
    for kernel in Kernel::ALL {
        let report = search(&ergm(&unnamed(32), "edges + triangle", &[-3.0, 0.3], kernel), 4096, None);
        assert_eq!(
            (report.verdict, report.burnin, report.reason),
            (Verdict::NotMixed, None, Some(NotMixedReason::TwoPhases)),
            "{kernel}"
        );
        for (track, edges) in report.statistics.iter().zip([24.0, 494.7]) {
            assert!(
                (track.end().moments.mean - edges).abs() < 0.2 + 4.0 * track.end().moments.se,
                "{kernel}: {report}"
            );
        }
        assert!(
            report
                .curve
                .iter()
                .all(|point| point.tv_lo > 0.35 && point.tv_hi.is_none_or(|bound| bound == 1.0)),
            "{kernel}"
        );
    }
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
            let reports = report.request.starts.iter().map(|&start| sample(&model, start, steps, CHAINS, 0));
            let biases = reports
                .flat_map(|report| report.statistics.into_iter().zip(reference.mean).zip(reference.sd));
            biases.map(|((ours, mean), sd)| (ours.moments.mean - mean).abs() / sd).fold(0.0, f64::max)
        };
        assert!(worst_bias(burnin) < 0.15 && worst_bias(burnin / 5) > 0.15, "{model}");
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
    for kernel in Kernel::ALL {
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
    // The edge count of 45 independent dyads has the autocorrelation (1 − 1/45)^lag, which is 0.1 at 102.
    let thinning =
        search(&ergm(&unnamed(10), "edges", &[-1.0], Kernel::Glauber), 4096, None).thinning.unwrap();
    assert!((85..=135).contains(&thinning), "{thinning}");
}
