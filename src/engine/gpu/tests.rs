//! The engine's own ways: what crosses the bus, flights, tuning, and the faults that tests can cause.

use super::batch::Dispatch;
use super::*;
use crate::chain::{ChainIds, Copies};
use crate::chain::{Further, Observable, Starts};
use crate::engine::{Observations, Trace};
use crate::ensemble::{Ensemble, Tally};
use crate::graph::{Interactions, Network, NetworkKind};
use crate::kernel::Pairing;
use crate::model::hypercube::Cube;
use crate::model::{Coding, Ergm, Kernel, MarkovChain, Model, SpinLaw, Spins, Start, Target};
use crate::progress::Meter;
use crate::simd::Simd;
use crate::testing;
use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering};

/// A fault for a test to cause, one list entry a dispatch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sabotage {
    Loss,
    Hang,
    OutOfMemory,
    ZeroedReadback,
    SkippedWorkgroups,
    ShortenedSteps,
    WrongKey,
}

/// Does to a real dispatch what a faulty driver would.
pub fn sabotage(
    gpu: &mut Gpu,
    mut dispatch: Dispatch,
    mut workgroups: [usize; 2],
    mut read: wgpu::Buffer,
) -> (Dispatch, [usize; 2], wgpu::Buffer) {
    match (!gpu.sabotage.is_empty()).then(|| gpu.sabotage.remove(0)).flatten() {
        Some(Sabotage::Loss) => gpu.context.device.destroy(),
        Some(Sabotage::Hang) => gpu.context.acts_hung = true,
        Some(Sabotage::OutOfMemory) => drop(gpu.context.storage(1 << 50)),
        Some(Sabotage::ZeroedReadback) => read = gpu.context.storage(read.size() as usize / 4),
        Some(Sabotage::SkippedWorkgroups) => workgroups[0] /= 2,
        Some(Sabotage::ShortenedSteps) => (dispatch.end, dispatch.observations) = (dispatch.end - 1, 0),
        Some(Sabotage::WrongKey) => dispatch.key[0] ^= 1,
        None => {}
    }
    (dispatch, workgroups, read)
}

impl context::Traffic {
    fn reads_of(&self, words: usize) -> usize {
        self.read.lock().unwrap().iter().filter(|&&size| size == words).count()
    }

    fn writes_of(&self, words: usize) -> usize {
        self.written.lock().unwrap().iter().filter(|&&size| size == words).count()
    }
}

fn cube(n: u32, theta: f64, start: u32) -> Arc<Cube> {
    Cube::new(&Model::new(n, Target::theta(theta), Kernel::Metropolis).unwrap(), start)
}

fn graphs(vertices: usize, kind: NetworkKind, formula: &str, kernel: Kernel) -> Ergm {
    let values =
        |count: usize| (0..count).map(|index| libm::sin(index as f64) * 10f64.powi(index as i32 % 5 - 2));
    let symmetric = values(vertices).flat_map(|first| values(vertices).map(move |second| first * second));
    let network = Network::unnamed(vertices)
        .unwrap()
        .with_kind(kind)
        .unwrap()
        .with_attribute("class", (0..vertices).map(|vertex| vertex % 3))
        .unwrap()
        .with_attribute("x", values(vertices))
        .unwrap()
        .with_covariate("w", symmetric.collect())
        .unwrap();
    let formula: crate::model::Formula = formula.parse().unwrap();
    let mut coefficients = vec![0.0; formula.statistics(&network).unwrap().names().len()];
    coefficients[0] = -2.0;
    Ergm::new(&formula, &coefficients, kernel, network).unwrap()
}

fn assert_like_the_cpu(gpu: &mut Gpu, segment: &Segment) {
    assert_eq!(Trace::of(gpu, segment).unwrap(), Trace::of(&mut gpu.host, segment).unwrap());
}

fn spec() -> ChainSpec {
    cube(64, 0.5, 64).single()
}

#[test]
fn the_host_and_the_shader_lay_out_a_dispatch_alike() {
    let variant = Variant { multiply: Multiply::Split, layout: Layout::Storage, workgroup_size: 64 };
    let module = naga::front::wgsl::parse_str(&Shader::new(&spec(), variant).unwrap().source).unwrap();
    let (_, dispatch) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Dispatch")).unwrap();
    let naga::TypeInner::Struct { members, span } = &dispatch.inner else { panic!("Dispatch is a struct") };
    let in_shader: Vec<_> =
        members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
    macro_rules! offsets {
            ($($field:ident),+) => { [$((stringify!($field), offset_of!(Dispatch, $field))),+] };
        }
    assert_eq!(in_shader, offsets!(parameters, key, lanes, nonce, begin, end, first_time, observations));
    assert_eq!(*span as usize, size_of::<Dispatch>());
}

#[test]
fn the_variant_that_timing_picks_is_kept_and_gives_the_same_states() {
    let Some(mut gpu) = testing::gpu() else { return };
    let spec = spec();
    *gpu.tuning(&spec).unwrap().1 = Tuning::Untimed(Duration::from_secs(60));
    assert_like_the_cpu(&mut gpu, &Segment::whole(&spec, 1, 70, &[500]));
    assert!(matches!(gpu.tuning(&spec).unwrap().1, Tuning::Timed(_)));
}

#[test]
fn a_long_slice_pauses_when_the_variants_are_worth_timing() {
    let Some(mut gpu) = testing::gpu() else { return };
    let spec = spec();
    let until_tuning = gpu.time_until_tuning(&spec).unwrap();
    *gpu.tuning(&spec).unwrap().1 = Tuning::Untimed(until_tuning - Duration::from_nanos(1));
    let segment = Segment::whole(&spec, 1, 8, &[100_000]);
    let reached = gpu.advance_for(&[segment], Duration::from_secs(3600), &mut |_, _| Ok(())).unwrap();
    assert!(reached[0].t < segment.to);
}

/// Only a driver with a loop budget, such as Mesa 22's lavapipe, takes the first branch.
#[test]
fn a_dispatch_past_the_loop_budget_is_refused_or_right() {
    let Some(mut gpu) = testing::gpu() else { return };
    let spec = spec();
    let segments = [Segment::whole(&spec, 1, 8, &[400_000])];
    let mut program = gpu.program(&segments[0]).unwrap();
    program.limits.steps = u32::MAX;
    gpu.sizer = Some((program.pipeline.clone(), DispatchSizer::new(0, 0)));
    match Flight::begin(&mut gpu, vec![program], &segments).unwrap().run(Duration::MAX, &mut |_, _| Ok(())) {
        Err(error) => assert!(error.to_string().contains("did not finish"), "{error}"),
        Ok(reached) => {
            assert_eq!(reached[0].states.0, Trace::of(&mut gpu.host, &segments[0]).unwrap().states)
        }
    }
}

/// The kept sizer would take all steps at once.
#[test]
fn dispatches_are_sized_anew_once_a_fault_is_forgiven() {
    let Some(mut gpu) = testing::gpu() else { return };
    let spec = spec();
    let segment = Segment::whole(&spec, 1, 8, &[2000]);
    gpu.sizer = Some((gpu.program(&segment).unwrap().pipeline, DispatchSizer::new(0, 1)));
    gpu.backoff = 1;
    let mut dispatches = 0;
    let count = &mut |_: &Observations| {
        dispatches += 1;
        Ok(())
    };
    gpu.advance(&segment, count).unwrap();
    assert!(dispatches > 1);
}

#[test]
fn a_dispatch_is_short_where_a_chain_could_turn_dense_however_fast_the_last_was() {
    let Some(mut gpu) = testing::gpu() else { return };
    let model = graphs(9, NetworkKind::Undirected, "edges + gwesp(0.3, TRUE)", Kernel::Tnt);
    let on_graphs = model.simulator().starting_at(&Start::Zeros).unwrap();
    let program = gpu.program(&Segment::whole(&on_graphs, 1, 8, &[1])).unwrap();
    assert!(program.limits.steps <= on_graphs.shader().unwrap().steady_steps);

    let spec = spec();
    let segments = [Segment::whole(&spec, 1, 8, &[200])];
    let mut program = gpu.program(&segments[0]).unwrap();
    program.limits.steps = 70;
    gpu.sizer = Some((program.pipeline.clone(), DispatchSizer::new(0, 0)));
    let mut ends = Vec::new();
    let note = &mut |_, seen: &Observations| {
        ends.push(seen.reached);
        Ok(())
    };
    Flight::begin(&mut gpu, vec![program], &segments).unwrap().run(Duration::MAX, note).unwrap();
    assert_eq!(ends[..2], [70, 140]);
}

#[test]
fn another_theta_or_lag_needs_no_new_pipeline() {
    let Some(mut gpu) = testing::gpu() else { return };
    let simulator = graphs(9, NetworkKind::Undirected, "edges + triangle", Kernel::Lazy).simulator();
    let start = simulator.initial(&Start::Ones).unwrap();
    for (theta, lag) in [(0.5, 10), (0.3, 77)] {
        for spec in [cube(64, theta, 20).single(), simulator.lagged_pair(Starts::all_at(start.clone()), lag)]
        {
            assert_like_the_cpu(&mut gpu, &Segment::whole(&spec, 1, 9, &[50, 200]));
        }
        assert_eq!(gpu.pipelines.len(), 2);
    }
}

#[test]
fn a_large_ensemble_on_the_hypercube_sends_few_bytes_for_each_chain() {
    const CHAINS: u32 = 1 << 15;
    let Some(mut gpu) = testing::gpu() else { return };
    let (spec, times) = (cube(1024, 0.5, 1024).single(), Vec::from_iter(0..=100));
    let segment =
        Segment { takes_counts: true, keep_states: false, ..Segment::whole(&spec, 1, CHAINS, &times) };
    crate::engine::advance_in_parts(&mut gpu, &segment, &mut |_, _| Ok(())).unwrap();
    let context::Traffic { read, written } = &gpu.context.traffic;
    let words: usize = read.lock().unwrap().iter().chain(&*written.lock().unwrap()).sum();
    assert!(4 * words <= 30 * CHAINS as usize, "{words}");
}

/// Each of these models has every shape of statistic that its kind of graph allows.
#[test]
fn statistics_are_counted_on_the_device_bit_for_bit() {
    let Some(mut gpu) = testing::gpu() else { return };
    let common = "edges + nodematch('class') + absdiff('x', pow=1.5) + edgecov('w') + nodemix('class')";
    let of_paths = ["OTP", "ITP", "OSP", "ISP"]
        .map(|path| format!("gwesp(0.3, TRUE, type='{path}') + gwnsp(0.7, TRUE, type='{path}')"));
    let directed =
        "mutual + isolates + twopath + triangle + ctriple + nodeicov('x') + gwodegree(0.4, TRUE) + dsp(0:1)";
    for (kind, terms) in [
        (
            NetworkKind::Undirected,
            "triangle + nodecov('x') + gwdegree(0.4, TRUE) + gwesp(0.3, TRUE) + gwdsp(0.2, TRUE) + nsp(0:1)",
        ),
        (NetworkKind::Directed, &format!("{directed} + {}", of_paths.join(" + "))),
        (NetworkKind::Bipartite(30), "b2cov('x') + gwb1degree(0.4, TRUE) + gwb1dsp(0.3, TRUE) + b2dsp(0:1)"),
    ] {
        let simulator = graphs(70, kind, &format!("{common} + {terms}"), Kernel::Lazy).simulator();
        let start = simulator.initial(&Start::Weight(20)).unwrap();
        let single = simulator.single(Starts::all_at(start.clone()), Some(&start));
        let pair = simulator.lagged_pair(Starts::all_at(start.clone()), 900);
        let observable = simulator.statistics_of_pair();
        for spec in [single, ChainSpec { observable, ..pair }] {
            let segment = Segment { keep_states: false, ..Segment::whole(&spec, 5, 3, &[0, 100, 1000]) };
            let counted_before = gpu.context.traffic.reads_of(3 * spec.state_words());
            assert_like_the_cpu(&mut gpu, &segment);
            assert_eq!(gpu.context.traffic.reads_of(3 * spec.state_words()), counted_before, "{kind}");
        }
    }
}

#[test]
fn the_host_counts_a_graph_that_is_too_dense_for_the_device() {
    let Some(mut gpu) = testing::gpu() else { return };
    let model = graphs(80, NetworkKind::Undirected, "edges + gwesp(0.3, TRUE)", Kernel::Tnt);
    let spec = model.simulator().starting_at(&Start::Ones).unwrap();
    assert_like_the_cpu(
        &mut gpu,
        &Segment { keep_states: false, ..Segment::whole(&spec, 5, 3, &[0, 10, 9000]) },
    );
    assert_eq!(gpu.context.traffic.reads_of(3 * spec.state_words()), 2);
}

#[test]
fn a_device_that_has_given_up_counting_seldom_tries_again() {
    let Some(mut gpu) = testing::gpu() else { return };
    let model = graphs(80, NetworkKind::Undirected, "edges + gwesp(0.3, TRUE)", Kernel::Tnt);
    let (spec, times) = (model.simulator().starting_at(&Start::Ones).unwrap(), Vec::from_iter(0..14));
    assert_like_the_cpu(&mut gpu, &Segment { keep_states: false, ..Segment::whole(&spec, 5, 3, &times) });
    let traffic = &gpu.context.traffic;
    // A try sends more than a bare summary, and less than the states.
    let with_counts =
        traffic.read.lock().unwrap().iter().copied().filter(|&words| words < spec.state_words()).max();
    assert_eq!([traffic.reads_of(with_counts.unwrap()), traffic.reads_of(3 * spec.state_words())], [3, 14]);
}

/// The segments differ in length, program and observable. With no time to spare, they pause after each dispatch.
#[test]
fn segments_in_flight_together_pause_on_the_device_and_end_as_they_would_alone() {
    let Some(mut gpu) = testing::gpu() else { return };
    let simulator = graphs(12, NetworkKind::Undirected, "edges + triangle", Kernel::Tnt).simulator();
    let specs =
        [spec(), cube(100, 2.0, 30).sites_pair(false), simulator.starting_at(&Start::Zeros).unwrap(), spec()];
    let times: [&[u32]; 4] = [&[0, 7, 1500], &[3, 4, 401], &[0, 1, 2, 30], &[0]];
    let wholes: Vec<_> =
        specs.iter().zip(times).map(|(spec, times)| Segment::whole(spec, 2, 41, times)).collect();
    let mut observations: Vec<Vec<Vec<u32>>> = vec![Vec::new(); 4];
    let mut reached: Vec<Option<Reached>> = specs.iter().map(|_| None).collect();
    let mut flights = 0;
    loop {
        let open: Vec<_> = (0..4)
            .filter(|&index| reached[index].as_ref().is_none_or(|reached| reached.t < wholes[index].to))
            .collect();
        if open.is_empty() {
            break;
        }
        let rest = |&index: &usize| Segment {
            from: reached[index].as_ref().map_or(0, |reached| reached.t),
            states: reached[index].as_ref().map(|reached| &reached.states[..]),
            times: &times[index][observations[index].len()..],
            ..wholes[index]
        };
        let segments: Vec<_> = open.iter().map(rest).collect();
        let paused = gpu.advance_for(&segments, Duration::ZERO, &mut |place, seen| {
            observations[open[place]]
                .extend(seen.times.clone().map(|time| seen.at(time).flatten().copied().collect()));
            Ok(())
        });
        open.iter().zip(paused.unwrap()).for_each(|(&index, paused)| reached[index] = Some(paused));
        flights += 1;
    }
    assert!(flights > 3);
    for ((whole, observations), reached) in wholes.iter().zip(observations).zip(reached) {
        let states = reached.unwrap().states.to_vec();
        let drawn_on_host = usize::from(matches!(whole.spec.starts, Starts::Random(_)));
        assert_eq!(gpu.context.traffic.writes_of(states.len()), drawn_on_host);
        assert_eq!(Trace { observations, states }, Trace::of(&mut gpu.host, whole).unwrap());
    }
}

#[test]
fn a_flight_that_is_told_to_stop_pauses_and_loses_nothing() {
    let Some(mut gpu) = testing::gpu() else { return };
    let spec = spec();
    let stop = Arc::new(AtomicBool::new(false));
    let meter = &Meter::new(Arc::clone(&stop));
    let segment = Segment { meter, ..Segment::whole(&spec, 1, 9, &[4_000_000_000]) };
    let paused = gpu.advance_for(&[segment], Duration::MAX, &mut |_, _| {
        stop.store(true, Ordering::Relaxed);
        Ok(())
    });
    let Reached { t, states } = paused.unwrap().remove(0);
    assert_eq!(states.0, Trace::of(&mut gpu.host, &Segment::whole(&spec, 1, 9, &[t])).unwrap().states);
    assert!(matches!(gpu.advance(&segment, &mut |_| Ok(())), Err(crate::Error::Interrupted)));
}

#[test]
fn the_device_counts_energies_and_weighted_sums_as_the_host_does() {
    let Some(mut gpu) = testing::gpu() else { return };
    let uneven = |index: usize| libm::sin(index as f64 + 1.0);
    let glass = |reach: usize| {
        let pairs = (0..37).flat_map(|i| (i..37.min(i + reach)).map(move |j| (i, j, uneven(37 * i + j))));
        Interactions::new(37, pairs).unwrap()
    };
    let spins = |interactions, coding| {
        Spins::new(interactions, SpinLaw::Ising { beta: 0.2, field: 0.1, coding }, Kernel::Glauber)
            .unwrap()
            .into()
    };
    let chains: [MarkovChain; 7] = [
        spins(Interactions::lattice(&[5, 9]).unwrap(), Coding::PlusMinus),
        spins(Interactions::random_regular(3, 40, 1).unwrap(), Coding::ZeroOne),
        spins(glass(3), Coding::PlusMinus),
        spins(glass(37), Coding::PlusMinus),
        spins(glass(37), Coding::ZeroOne),
        Model::new(70, Target::theta(0.4), Kernel::Lazy).unwrap().into(),
        graphs(9, NetworkKind::Directed, "edges + mutual", Kernel::Tnt).into(),
    ];
    for chain in chains {
        let simulator = &chain.simulator;
        let weighted = [1e-30, 1.0].map(|scale| {
            let weights: Vec<_> = (0..chain.sites() as usize).map(|site| scale * uneven(site)).collect();
            Further::Linear(simulator.model.weighted_sum(&weights, chain.site_values()))
        });
        let observable =
            Observable::Statistics { count: simulator.statistic_names.len(), further: weighted.into() };
        let spec = ChainSpec { observable, ..simulator.single(chain.starts(&Start::Random).unwrap(), None) };
        let segment = Segment { keep_states: false, ..Segment::whole(&spec, 5, 33, &[0, 100, 1000]) };
        let counted_before = gpu.context.traffic.reads_of(33 * spec.state_words());
        assert_like_the_cpu(&mut gpu, &segment);
        assert_eq!(gpu.context.traffic.reads_of(33 * spec.state_words()), counted_before, "{chain}");
    }
}

#[test]
fn the_device_adds_up_sites_as_the_host_does_and_sends_no_states() {
    let Some(mut gpu) = testing::gpu() else { return };
    let ring = Spins::new(Interactions::lattice(&[70]).unwrap(), SpinLaw::ising(0.2), Kernel::Scan).unwrap();
    let kinds = [NetworkKind::Undirected, NetworkKind::Directed, NetworkKind::Bipartite(5)];
    let of_graphs = kinds.map(|kind| graphs(35, kind, "edges + isolates", Kernel::Tnt).into());
    for chain in of_graphs.into_iter().chain([MarkovChain::from(ring)]) {
        let starts = chain.starts(&Start::Random).unwrap();
        let spec = chain.simulator.spec(Copies::Single, starts, Observable::Sites(chain.sites()));
        let ensemble = Ensemble::new(spec, 5, ChainIds { first: 2, stride: 3, count: 301 }, vec![0, 40, 500]);
        let sums = |engine: &mut dyn Engine| {
            let whole = Segment::whole(&ensemble.spec, ensemble.seed, 1, &ensemble.times);
            let segment =
                Segment { chains: ensemble.chains, keep_states: false, takes_counts: true, ..whole };
            let mut tally = Tally::empty(&ensemble);
            let mut absorb = |observations: &Observations| {
                tally.absorb(&ensemble, ensemble.chains, 0, observations);
                Ok(())
            };
            engine.advance(&segment, &mut absorb).unwrap();
            tally
        };
        let expected = sums(&mut Cpu::new(Simd::best(), 2).unwrap());
        assert!(expected.is_valid(&ensemble, 301, 3) && sums(&mut gpu) == expected, "{chain}");
        assert_eq!(gpu.context.traffic.reads_of(301 * ensemble.spec.state_words()), 0, "{chain}");
    }
}

/// What a shader's variables take by WebGPU's rule.
fn declared_workgroup_bytes(source: &str) -> usize {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let variables = module.global_variables.iter().map(|(_, variable)| variable);
    let shared = variables.filter(|variable| variable.space == naga::AddressSpace::WorkGroup);
    shared
        .map(|variable| module.types[variable.ty].inner.size(module.to_ctx()).next_multiple_of(16) as usize)
        .sum()
}

#[test]
fn every_variant_counts_the_workgroup_memory_that_its_shader_declares() {
    for n in [1, 64, 97, 1000, 4099, 180_000] {
        let spec = cube(n, 0.5, n).single();
        for layout in [Layout::Workgroup, Layout::Shared, Layout::Storage] {
            let variant = Variant { multiply: Multiply::Split, layout, workgroup_size: 32 };
            if let Some(bytes) = variant.workgroup_bytes(&spec, &spec.shader().unwrap()) {
                assert_eq!(
                    bytes,
                    declared_workgroup_bytes(&Shader::new(&spec, variant).unwrap().source),
                    "{n}"
                );
            }
        }
    }
}

#[test]
fn the_sizes_on_both_sides_of_a_limit_on_workgroup_memory_run() {
    let Some(Gpu { adapter, host, .. }) = testing::gpu() else { return };
    for (bytes, workgroup_size) in
        [(16 << 10, 32), (20_000, 64), (adapter.workgroup_bytes().min(32 << 10), 128)]
    {
        let limits =
            wgpu::Limits { max_compute_workgroup_storage_size: bytes as u32, ..adapter.raw.limits() };
        let mut gpu = Gpu::within(limits, &adapter, host.clone()).unwrap();
        for layout in [Layout::Workgroup, Layout::Shared] {
            let variant = Variant { multiply: gpu.multiplies()[0], layout, workgroup_size };
            let spec = |words: u32| cube(32 * words, 0.5, 0).single();
            let sizes = Vec::from_iter(if layout == Layout::Shared { 1024..8192 } else { 1..1024 });
            let past = sizes.partition_point(|&words| gpu.variants(&spec(words)).contains(&variant));
            for (words, variant) in [(sizes[past - 1], Some(variant)), (sizes[past], None)] {
                gpu.set_variant(variant);
                assert_like_the_cpu(&mut gpu, &Segment::whole(&spec(words), 1, 3, &[300]));
            }
        }
    }
}

/// A driver with a loop budget would fail the longest dispatch if a step were given too few iterations.
#[test]
fn the_longest_dispatch_of_a_coupling_is_finished() {
    let Some(mut gpu) = testing::gpu() else { return };
    let torus =
        Spins::new(Interactions::lattice(&[8, 8]).unwrap(), SpinLaw::ising(0.1), Kernel::Glauber).unwrap();
    let simulator = MarkovChain::from(torus).simulator;
    let starts = Starts::all_at(simulator.initial(&Start::Ones).unwrap());
    let lagged = simulator.lagged_pair(starts, 5);
    let Copies::Pair(pairing) = lagged.copies else { panic!("these are pairs") };
    let plain = ChainSpec { copies: Copies::Pair(Pairing { redraws: false, ..pairing }), ..lagged.clone() };
    for spec in [plain, lagged] {
        let program = gpu.program(&Segment::whole(&spec, 1, 3, &[1])).unwrap();
        let times = [program.limits.steps.min(50_000)];
        gpu.sizer = Some((program.pipeline, DispatchSizer::new(0, 0)));
        assert_like_the_cpu(&mut gpu, &Segment::whole(&spec, 1, 3, &times));
    }
}

#[test]
fn after_a_fault_a_dispatch_has_half_the_steps_that_failed() {
    let Some(mut gpu) = testing::gpu() else { return };
    let spec = spec();
    let segment = Segment::whole(&spec, 1, 8, &[6000]);
    gpu.sizer = Some((gpu.program(&segment).unwrap().pipeline, DispatchSizer::new(0, 0)));
    gpu.sabotage = vec![Some(Sabotage::ShortenedSteps)];
    assert!(Trace::of(&mut gpu, &segment).is_err());
    gpu.recover().unwrap();
    assert_eq!(gpu.program(&segment).unwrap().limits.steps, 3000);
}

fn lattices(side: u32) -> ChainSpec {
    let torus =
        Spins::new(Interactions::lattice(&[side, side]).unwrap(), SpinLaw::ising(0.3), Kernel::Checkerboard);
    MarkovChain::from(torus.unwrap()).plain_chains(side * side).unwrap()
}

/// The first has more workgroups than one dimension holds, and the second is replayed only at first.
#[test]
fn many_small_lattices_and_a_few_large_ones_are_swept_as_on_the_cpu() {
    let Some(mut gpu) = testing::gpu() else { return };
    gpu.set_variant(Some(Variant {
        multiply: gpu.multiplies()[0],
        layout: Layout::Words,
        workgroup_size: 32,
    }));
    assert_like_the_cpu(&mut gpu, &Segment::whole(&lattices(64), 1, 17_000, &[2]));
    assert_like_the_cpu(&mut gpu, &Segment::whole(&lattices(1030), 1, 3, &[0, 1, 5]));
}

#[test]
fn sweeps_that_a_device_drops_or_gets_wrong_are_found_out() {
    let spec = lattices(256);
    for (chains, sabotage) in [
        (2, vec![Some(Sabotage::WrongKey)]),
        (2, vec![None, Some(Sabotage::ShortenedSteps)]),
        (256, vec![None, Some(Sabotage::WrongKey)]),
    ] {
        let Some(mut gpu) = testing::gpu() else { return };
        gpu.sabotage = sabotage;
        assert!(matches!(
            Trace::of(&mut gpu, &Segment::whole(&spec, 1, chains, &[4])),
            Err(Error::Device(_))
        ));
    }
}
