//! Every fast path and shader of the spin systems gives the states of the reference engine.

use super::super::engines::assert_all_agree;
use super::{KERNELS, glass, hard_core, on_lattice};
use crate::chain::{ChainSpec, Segment, Starts};
use crate::experiment::sample::perfect;
use crate::graph::{Boundary, Interactions};
use crate::model::{Coding, Family, Kernel, SpinLaw, Spins, Start};
use crate::testing;

fn specs(model: &Spins) -> Vec<ChainSpec> {
    let simulator = model.simulator();
    let start = simulator.initial(&Start::Weight(2)).unwrap();
    let lagged = simulator.lagged_pair(Starts::all_at(start.clone()), simulator.period());
    let specs = [
        model.counted_from(model.sites() / 3).unwrap(),
        simulator.single(Starts::all_at(start.clone()), Some(&start)),
        lagged,
    ];
    specs.into_iter().chain(simulator.enclosing_pair()).chain(perfect::pairs(&simulator).ok()).collect()
}

#[test]
fn engines_agree_on_every_kind_of_spin_system() {
    let mut gpu = testing::gpu();
    let lattice = |sides: &[u32]| Interactions::lattice(sides).unwrap();
    let regular = |degree| Interactions::random_regular(degree, 34, 1).unwrap();
    let binary = SpinLaw::Ising { beta: 0.4, field: -0.3, coding: Coding::ZeroOne };
    let systems = [
        (lattice(&[33]), SpinLaw::ising(0.4)),
        (lattice(&[5, 7]), SpinLaw::ising(-0.3)),
        (lattice(&[3, 3, 3, 4]), binary),
        (Interactions::lattice_with(&[5, 4], Boundary::Free).unwrap(), SpinLaw::ising(0.3)),
        (Interactions::lattice_with(&[2, 2, 2], Boundary::Plus).unwrap(), SpinLaw::ising(0.3)),
        (regular(3), hard_core(1.5)),
        (regular(5), SpinLaw::ising(0.0)),
        (regular(7), SpinLaw::ising(0.1)),
        (regular(0), binary),
        (glass(37, 1.0), SpinLaw::ising(0.1)),
        (glass(300, 0.01), binary),
    ];
    for (index, (interactions, law)) in systems.into_iter().enumerate() {
        for (turn, kernel) in KERNELS.into_iter().enumerate() {
            let model = Spins::new(interactions.clone(), law, kernel).unwrap();
            for (kind, spec) in specs(&model).iter().enumerate() {
                // Compiling a shader is slow, so the GPU takes the cases in turn.
                let gpu = if (index + turn + 2 * kind) % 7 == 0 { &mut gpu } else { &mut None };
                assert_all_agree(
                    gpu,
                    &Segment::whole(spec, 9, 5, &[0, 1, 77, 1500]),
                    &format!("{model}, case {kind}"),
                );
            }
        }
    }
}

/// With this many sites, about one move in two thousand needs the low word of its uniform.
#[test]
fn engines_agree_on_the_largest_lattice() {
    let ring =
        (0..1 << 20).map(|site| (site, (site + 1) % (1 << 20), if site % 3 == 0 { -1.0 } else { 0.5 }));
    let ring =
        Spins::new(Interactions::new(1 << 20, ring).unwrap(), SpinLaw::ising(0.3), Kernel::Glauber).unwrap();
    let torus = |kernel| on_lattice(&[1024, 1024], SpinLaw::ising(0.2), kernel);
    for model in [torus(Kernel::Lazy), torus(Kernel::Glauber), ring] {
        for spec in [model.counted_from(1000).unwrap(), model.simulator().enclosing_pair().unwrap()] {
            assert_all_agree(&mut None, &Segment::whole(&spec, 2, 1, &[400_000]), &model.to_string());
        }
    }
}
