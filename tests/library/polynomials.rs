//! Polynomial models, against their definition.

use super::engines::assert_all_agree;
use super::enumeration::Enumerated;
use super::random_models::fault;
use super::solved::{LogWeight, Solvable};
use super::spins::KERNELS;
use super::support::{cpu, misfit};
use crate::chain::{FlipTable, Segment, Starts};
use crate::experiment::{
    Basis, Burnin, BurninOptions, CurveOptions, Exact, ExactOptions, Run, Sample, Steps, Times,
};
use crate::graph::Polynomial;
use crate::model::{Bits, Coding, Kernel, MarkovChain, PolynomialModel, SpinLaw, State};
use crate::rng::{ChainRng, split};
use crate::testing;

/// Terms of up to four random sites, with coefficients from −1 to 1.
fn random_terms(sites: u32, terms: usize, seed: u64) -> Polynomial {
    let mut uniforms = ChainRng::new(seed, 0).start_uniforms();
    let mut below = |range| split(uniforms.next().unwrap(), range).0 as usize;
    let term = |_| {
        let factors: std::collections::BTreeSet<_> = (0..4).map(|_| below(sites)).collect();
        (factors.into_iter().take(1 + below(4)).collect(), below(201) as f64 / 100.0 - 1.0)
    };
    Polynomial::new(sites as usize, (0..terms).map(term).collect::<Vec<_>>()).unwrap()
}

/// Every site begins one term of so many sites in a row.
fn ring(sites: usize, order: usize, coefficient: f64) -> Polynomial {
    Polynomial::new(
        sites,
        (0..sites).map(|first| ((first..first + order).map(|site| site % sites).collect(), coefficient)),
    )
    .unwrap()
}

fn model(polynomial: Polynomial, beta: f64, coding: Coding, kernel: Kernel) -> PolynomialModel {
    PolynomialModel::new(polynomial, SpinLaw::Ising { beta, field: 0.1, coding }, kernel).unwrap()
}

fn weight(model: &PolynomialModel) -> LogWeight {
    let model = model.clone();
    let SpinLaw::Ising { beta, field, coding } = model.law() else { unreachable!() };
    Box::new(move |state| {
        let spin = |site: u32| f64::from(coding.spin(state.get(site as usize)));
        let term = |(factors, coefficient): (&[u32], f64)| {
            coefficient * factors.iter().map(|&site| spin(site)).product::<f64>()
        };
        beta * model.polynomial().terms().map(term).sum::<f64>()
            + field * (0..state.sites() as u32).map(spin).sum::<f64>()
    })
}

fn enumerated(model: &PolynomialModel) -> Enumerated {
    let (weight, sites) = (weight(model), model.polynomial().sites());
    Enumerated::new(sites, model.kernel(), |state| {
        weight(&Bits::from_fn(sites as u32, |site| state >> site & 1 == 1))
    })
}

/// Whether a band and an exact curve agree with the enumeration of a model.
fn agrees(model: &PolynomialModel, truth: &PolynomialModel) -> [bool; 2] {
    let curve = CurveOptions { times: Times::List(vec![4, 8, 16, 32, 64]), ..CurveOptions::default() };
    let distances: Vec<_> = enumerated(truth).distances(255).take(65).collect();
    let measured = Run::of(model.clone(), &curve).unwrap().measure(&mut cpu(), 16_384, 1).unwrap();
    let solved = Exact::of(model.clone(), &ExactOptions { curve, ..ExactOptions::default() })
        .unwrap()
        .solve(&mut cpu())
        .unwrap();
    let is_held = |point: &crate::estimate::CurvePoint| {
        point.tv_lo <= distances[point.t as usize]
            && (point.tv_hi.is_nan() || point.tv_hi >= distances[point.t as usize])
    };
    [
        measured.curve.iter().all(|point| is_held(&point.estimate)),
        solved.curve.iter().all(|point| (point.tv - distances[point.t as usize]).abs() < 1e-8),
    ]
}

#[test]
fn curves_agree_with_the_definition_and_those_of_another_temperature_do_not() {
    for (seed, kernel) in (0..).zip(KERNELS) {
        for coding in Coding::ALL {
            let model = model(random_terms(8, 12, seed), 0.5, coding, kernel);
            assert_eq!(agrees(&model, &model), [true; 2], "{model}");
        }
    }
    let [ours, theirs] =
        [0.6, 0.2].map(|beta| model(ring(8, 3, 1.0), beta, Coding::PlusMinus, Kernel::Glauber));
    assert_eq!(agrees(&ours, &theirs), [false; 2]);
}

#[test]
fn perfect_samples_have_the_enumerated_law_and_their_energies() {
    for model in [
        model(ring(7, 3, 1.0), 0.1, Coding::PlusMinus, Kernel::Glauber),
        model(ring(6, 4, 1.0), 1.0, Coding::ZeroOne, Kernel::Lazy),
        model(random_terms(7, 10, 1), 0.8, Coding::ZeroOne, Kernel::Scan),
    ] {
        let steps = Steps::Enough { eps: 0.05, max_steps: None, any_kernel: false };
        let report =
            Sample::new(model.clone(), None, steps, 50_000).unwrap().measure(&mut cpu(), 50_000, 1).unwrap();
        let (stationary, weight) = (enumerated(&model).stationary, weight(&model));
        let SpinLaw::Ising { beta, field, coding } = model.law() else { unreachable!() };
        let mut counts = vec![0.0; stationary.len()];
        for ((_, state), energy) in report.states.iter().zip(&report.statistics[1].values) {
            counts[FlipTable::number_of(state)] += 1.0;
            let sum: f64 =
                (0..state.sites() as usize).map(|site| f64::from(coding.spin(state.get(site)))).sum();
            assert!((field * sum - beta * energy - weight(state)).abs() < 1e-9, "{model}");
        }
        assert!(
            report.measured.unwrap().basis == Basis::Perfect && misfit(&counts, &stationary) < 4.0,
            "{model}"
        );
    }
}

#[test]
fn a_burn_in_is_true_and_near_the_mixing_time() {
    for seed in 0..8 {
        let model = model(
            random_terms(7, 10, seed),
            0.3 + 0.15 * seed as f64,
            Coding::ALL[seed as usize % 2],
            KERNELS[seed as usize / 2],
        );
        let solved = Solvable::small(model.clone(), weight(&model)).solve(128).unwrap();
        let report = Burnin::new(model.clone(), &BurninOptions::default())
            .unwrap()
            .measure(&mut cpu(), 4096, seed)
            .unwrap();
        assert_eq!(fault(&report, &solved), None, "{model}, seed {seed}: {report}");
    }
}

/// Each of nine cells has two spins, whose products interact as an Ising model with mixed signs. Its two phases have the
/// same energy and the same mean at every site.
#[test]
fn phases_that_differ_only_in_products_of_spins_are_found() {
    let sign = |cell: usize| if cell.is_multiple_of(2) { 1.0 } else { -1.0 };
    let bonds = (0..9).flat_map(|first| (0..first).map(move |second| (first, second)));
    let terms = bonds.map(|(i, j)| (vec![2 * i, 2 * i + 1, 2 * j, 2 * j + 1], sign(i) * sign(j)));
    let polynomial = Polynomial::new(18, terms).unwrap();
    let search = |beta| {
        let law = SpinLaw::Ising { beta, field: 0.0, coding: Coding::PlusMinus };
        let model = PolynomialModel::new(polynomial.clone(), law, Kernel::Glauber).unwrap();
        let options = BurninOptions { max_steps: Some(1 << 16), ..BurninOptions::default() };
        Burnin::new(model, &options).unwrap().measure(&mut cpu(), 4096, 1).unwrap()
    };
    let [hot, cold] = [0.05, 0.35].map(search);
    assert!(hot.burnin.is_some(), "{hot}");
    assert!(cold.burnin.is_none() && cold.to_string().contains("changed the product of"), "{cold}");
}

#[test]
fn engines_agree_on_every_kind_of_polynomial() {
    let mut gpu = testing::gpu();
    let triangles =
        (0..30).flat_map(|site| [5, 29].map(|third| (vec![site, (site + 3) % 30, (site + third) % 30], 1.0)));
    let triangles = Polynomial::new(30, triangles).unwrap();
    let polynomials =
        [triangles, ring(40, 3, 1.0), ring(40, 4, -1.0), ring(20, 16, 1.0), random_terms(70, 90, 1)];
    for (index, polynomial) in polynomials.into_iter().enumerate() {
        for (turn, (kernel, coding)) in
            KERNELS.into_iter().flat_map(|kernel| Coding::ALL.map(|coding| (kernel, coding))).enumerate()
        {
            let chain = MarkovChain::from(model(polynomial.clone(), 0.3, coding, kernel));
            let lagged = chain
                .simulator
                .lagged_pair(Starts::all_at(chain.simulator.model.with_ones(3)), chain.simulator.period());
            for (kind, spec) in [chain.plain_chains(5).unwrap(), lagged]
                .into_iter()
                .chain(chain.simulator.enclosing_pair())
                .enumerate()
            {
                // Compiling a shader is slow, so the GPU takes the cases in turn.
                let gpu = if (index + 3 * turn + kind) % 13 == 0 { &mut gpu } else { &mut None };
                assert_all_agree(
                    gpu,
                    &Segment::whole(&spec, 9, 3, &[0, 1, 77, 1500]),
                    &format!("{chain}, case {kind}"),
                );
            }
        }
    }
}
