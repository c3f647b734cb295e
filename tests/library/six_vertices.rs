//! Burn-ins of random six-vertex models, against their exact distances.

use super::enumeration::Enumerated;
use super::solved::multiply;
use super::support::{cpu, ergm, unnamed};
use crate::experiment::{Burnin, BurninOptions};
use crate::model::{Ergm, Kernel};
use crate::rng::ChainRng;
use std::collections::BTreeMap;

const EPS: f64 = 0.05;
const TERMS: [&str; 6] =
    ["kstar(2)", "triangle", "kstar(3)", "kstar(5)", "gwesp(0.5, fixed=TRUE)", "gwdegree(0.5, fixed=TRUE)"];
/// Under `scan` the law from the empty graph is not uniform within each shape, so it is left out.
const KERNELS: [Kernel; 4] = [Kernel::Lazy, Kernel::Metropolis, Kernel::Glauber, Kernel::Tnt];

/// Edges and two other terms. Even seeds give coefficients of up to 1, and odd ones of 5 to 30.
fn random_model(seed: u64) -> Ergm {
    let rng = ChainRng::new(seed, 0);
    let uniform = |index| rng.uniform(index) as f64 / 2_f64.powi(64);
    let choice = |index, options: usize| (uniform(index) * options as f64) as usize;
    let first = choice(0, TERMS.len());
    let second = (first + 1 + choice(1, TERMS.len() - 1)) % TERMS.len();
    let coefficient = |index| {
        let size = if seed.is_multiple_of(2) { uniform(index) } else { 5.0 + 25.0 * uniform(index) };
        if uniform(index + 10) < 0.5 { size } else { -size }
    };
    let formula = format!("edges + {} + {}", TERMS[first], TERMS[second]);
    ergm(&unnamed(6), &formula, &[2, 3, 4].map(coefficient), KERNELS[choice(5, KERNELS.len())])
}

/// The chain on the 156 shapes of graphs. From the empty graph, its distance is that of the full chain.
struct Shapes {
    stationary: Vec<f64>,
    /// The transition matrices of 1, 2, 4 … steps.
    powers: Vec<Vec<Vec<f64>>>,
}

/// The shape of each graph, numbered from 0 for the empty one, and one graph of each shape.
fn shapes_of_graphs() -> (Vec<usize>, Vec<usize>) {
    let pairs: Vec<_> = (0..6).flat_map(|j| (0..j).map(move |i| (i, j))).collect();
    let swapped = |graph: usize, vertex: usize| -> usize {
        let renamed = |i| {
            if i == vertex {
                i + 1
            } else if i == vertex + 1 {
                vertex
            } else {
                i
            }
        };
        let bit_of =
            |i: usize, j: usize| pairs.iter().position(|&pair| pair == (i.min(j), i.max(j))).unwrap();
        pairs
            .iter()
            .enumerate()
            .map(|(bit, &(i, j))| (graph >> bit & 1) << bit_of(renamed(i), renamed(j)))
            .sum()
    };
    let mut shapes = vec![usize::MAX; 1 << 15];
    let mut examples = Vec::new();
    for graph in 0..shapes.len() {
        let mut reached = vec![graph];
        while let Some(other) = reached.pop() {
            if shapes[other] == usize::MAX {
                shapes[other] = examples.len();
                reached.extend((0..5).map(|vertex| swapped(other, vertex)));
            }
        }
        examples.extend((shapes[graph] == examples.len()).then_some(graph));
    }
    (shapes, examples)
}

impl Shapes {
    fn new(model: &Ergm, (shapes, examples): &(Vec<usize>, Vec<usize>)) -> Self {
        let full = Enumerated::of_graphs(model);
        let mut stationary = vec![0.0; examples.len()];
        shapes.iter().zip(&full.stationary).for_each(|(&shape, mass)| stationary[shape] += mass);
        let row = |&graph: &usize| {
            let mut row = vec![0.0; examples.len()];
            row[shapes[graph]] = 1.0;
            for (bit, chance) in full.flip_chances(graph).iter().enumerate() {
                row[shapes[graph]] -= chance;
                row[shapes[graph ^ 1 << bit]] += chance;
            }
            row
        };
        let square = |matrix: &Vec<Vec<f64>>| Some(matrix.iter().map(|row| multiply(row, matrix)).collect());
        Self {
            stationary,
            powers: std::iter::successors(Some(examples.iter().map(row).collect()), square)
                .take(24)
                .collect(),
        }
    }

    fn distance(&self, shape: usize, steps: u32) -> f64 {
        let start = (0..self.stationary.len()).map(|other| f64::from(other == shape)).collect();
        let used = self.powers.iter().enumerate().filter(|(power, _)| steps >> power & 1 == 1);
        let law: Vec<_> = used.fold(start, |law, (_, matrix)| multiply(&law, matrix));
        law.iter().zip(&self.stationary).map(|(ours, theirs)| (ours - theirs).abs()).sum::<f64>() / 2.0
    }

    fn mixing_time(&self) -> u32 {
        let too_few = (0..24).rev().fold(0, |steps, power| {
            if self.distance(0, steps | 1 << power) > EPS { steps | 1 << power } else { steps }
        });
        too_few + 1
    }
}

fn check(seeds: impl Iterator<Item = u64>) {
    let shapes = shapes_of_graphs();
    let mut counts = BTreeMap::<String, u32>::new();
    let mut faults = Vec::new();
    let mut ratios = Vec::new();
    let mut worst_distance: f64 = 0.0;
    for seed in seeds {
        let model = random_model(seed);
        let is_moderate = seed.is_multiple_of(2);
        let exact = Shapes::new(&model, &shapes);
        let report = Burnin::new(model.clone(), &BurninOptions::default())
            .unwrap()
            .measure(&mut cpu(), 4096, seed)
            .unwrap();
        let kind = if is_moderate { "moderate" } else { "large" };
        *counts
            .entry(
                report.reason.map_or(format!("{kind}: mixed, {:?}", report.basis), |reason| {
                    format!("{kind}: {reason:?}")
                }),
            )
            .or_default() += 1;
        let mixing_time = exact.mixing_time();
        let is_right = report.burnin.map_or(!is_moderate, |burnin| {
            let starts = if report.is_proved { exact.stationary.len() } else { 1 };
            let distance = (0..starts).map(|shape| exact.distance(shape, burnin)).fold(0.0, f64::max);
            worst_distance = worst_distance.max(distance);
            ratios.extend(is_moderate.then(|| f64::from(burnin) / f64::from(mixing_time)));
            distance <= (if report.is_proved { 1.0 } else { 1.2 }) * EPS
                && (!is_moderate || burnin <= 4 * mixing_time)
        });
        faults.extend(
            (!is_right).then(|| {
                format!("seed {seed}, {model}: {mixing_time} steps, but {:?}, {report}", report.basis)
            }),
        );
    }
    ratios.sort_by(f64::total_cmp);
    let ratios = [0, ratios.len() / 2, ratios.len() - 1].map(|rank| ratios[rank]);
    println!("{counts:#?}\nworst distance {worst_distance:.3}; burn-in over mixing time {ratios:.2?}");
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn mixed_is_true_and_near_the_mixing_time() {
    // In the models 1137 and 1443, a slow process is still at work when the statistics seem to settle.
    check((0..8).chain([1137, 1174, 1206, 1443]));
}
