//! All engines give the same states and records, however they are run.

use super::support::{CUBE_KERNELS, GRAPH_KERNELS, constant, ergm, levels, unnamed};
use crate::chain::{ChainIds, ChainSpec, Segment, Starts};
use crate::diagnostics::verify::{self, parity_cases, variants_to_check};
use crate::engine::gpu::{
    Layout, Multiply, SPREAD_SOURCE, SUMMARY_SOURCE, SUMS_SOURCE, Shader, Variant, statistics_shader,
};
use crate::engine::{Cpu, Engine, Gpu, Reference, Trace};
use crate::ensemble::{Backend, Ensemble, Execution, HeadStart, Runner};
use crate::graph::{Graph, NetworkKind};
use crate::model::hypercube::Cube;
use crate::model::{Kernel, Model, Start};
use crate::state::State;
use crate::{Simd, testing};

fn cube(model: &Model, start: u32) -> ChainSpec {
    Cube::new(model, start).single()
}

/// Compares every instruction set, and the GPU if there is one, with the reference engine.
pub fn assert_all_agree(gpu: &mut Option<Gpu>, segment: &Segment, label: &str) {
    let expected = Trace::of(&mut Reference, segment).unwrap();
    for (threads, simd) in (1..).zip(Simd::available()) {
        assert!(
            Trace::of(&mut Cpu::new(simd, threads).unwrap(), segment).unwrap() == expected,
            "{label} on {simd}"
        );
    }
    if let Some(gpu) = gpu.as_mut().filter(|_| segment.spec.shader().is_some()) {
        assert!(Trace::of(gpu, segment).unwrap() == expected, "{label} on the GPU");
    }
}

#[test]
fn engines_agree_at_awkward_sizes_and_counts() {
    let mut gpu = testing::gpu();
    for (index, n) in [1, 31, 32, 33, 1000, 1 << 20].into_iter().enumerate() {
        let spec = cube(&constant(n, [0.5, 3.0][index % 2], CUBE_KERNELS[index % 3]), n - n / 3);
        for chains in [1, if n > 1000 { 5 } else { 131 }] {
            assert_all_agree(
                &mut gpu,
                &Segment::whole(&spec, u64::MAX - 5, chains, &[0, 1, 127, 128, 129, 9001]),
                &format!("n = {n}"),
            );
        }
    }
    for (n, kernel) in [1, 33, 200].into_iter().zip(CUBE_KERNELS) {
        let ratios: Vec<_> = (0..n).map(|level| [0.3, 2.5, 1.0][level % 3]).collect();
        assert_all_agree(
            &mut gpu,
            &Segment::whole(&cube(&levels(&ratios, kernel), n as u32 / 2), 1, 50, &[3, 700, 2000]),
            "levels",
        );
    }
}

#[test]
fn engines_agree_over_long_stretches_and_at_the_largest_n() {
    let mut gpu = testing::gpu();
    for model in [
        constant(100, 0.5, Kernel::Lazy),
        constant(1 << 24, 0.3, Kernel::Glauber),
        levels(&[0.7; 40], Kernel::Metropolis),
    ] {
        assert_all_agree(
            &mut gpu,
            &Segment::whole(&cube(&model, model.n()), 2, 3, &[5, 230_007]),
            &model.to_string(),
        );
    }
}

/// Glauber moves set, clear, toggle or do nothing, and above 65,536 bits different sites share a mark.
#[test]
fn a_workgroup_that_shares_a_chain_keeps_the_order_of_moves_that_clash() {
    let Some(mut gpu) = testing::gpu() else { return };
    for (n, theta, kernel) in
        [(1025, 0.6, Kernel::Glauber), (4097, 1.7, Kernel::Metropolis), (150_001, 0.5, Kernel::Lazy)]
    {
        let spec = cube(&constant(n, theta, kernel), n / 3);
        let widest = gpu.variants(&spec).into_iter().rfind(|variant| variant.layout == Layout::Shared);
        gpu.set_variant(Some(widest.unwrap()));
        let segment = Segment::whole(&spec, 6, 5, &[0, 3, 1001, 60_002]);
        assert!(
            Trace::of(&mut gpu, &segment).unwrap() == Trace::of(&mut Reference, &segment).unwrap(),
            "n = {n}"
        );
    }
}

#[test]
fn engines_agree_on_graphs_of_every_size() {
    let mut gpu = testing::gpu();
    let all_terms = "edges + kstar(2) + gwesp(0.5, fixed=TRUE) + gwdegree(0, fixed=TRUE)";
    for (vertices, kernel, edges) in [
        (2, Kernel::Tnt, 0),
        (3, Kernel::Glauber, 3),
        (64, Kernel::Metropolis, 2016),
        (65, Kernel::Lazy, 1000),
        (150, Kernel::Tnt, 300),
        (300, Kernel::Tnt, 40_000),
        (2048, Kernel::Tnt, 900),
    ] {
        let dependent = ergm(&unnamed(vertices), all_terms, &[-1.0, -0.01, 0.3, 0.5], kernel);
        let clustered = ergm(&unnamed(vertices), "edges + triangle", &[-1.0, 0.02], kernel);
        for model in [dependent, clustered].iter().take(if vertices <= 64 { 2 } else { 1 }) {
            let spec = model.simulator().starting_at(&Start::Weight(edges)).unwrap();
            let chains = if vertices < 200 { 14 } else { 2 };
            assert_all_agree(&mut gpu, &Segment::whole(&spec, 3, chains, &[0, 33, 600]), &model.to_string());
        }
    }
}

/// The CPU keeps sparse graphs in another form under tnt and triadic. These chains outgrow it, and shrink into it.
#[test]
fn engines_agree_on_graphs_that_change_their_form() {
    let formula = "edges + gwesp(0.5, fixed=TRUE) + gwdegree(0.3, fixed=TRUE)";
    for (kernel, coefficients, start, steps) in [
        (Kernel::Tnt, [-1.9, 0.1, 0.5], Start::Zeros, 5000),
        (Kernel::Triadic, [-1.9, 0.1, 0.5], Start::Zeros, 2000),
        (Kernel::Tnt, [-4.5, -0.2, 0.5], Start::Ones, 70_000),
        (Kernel::Triadic, [-5.5, -0.2, 0.5], Start::Weight(300), 70_000),
    ] {
        let spec =
            ergm(&unnamed(70), formula, &coefficients, kernel).simulator().starting_at(&start).unwrap();
        let times = [0, 500, steps.min(1 << 16), steps + 1];
        assert_all_agree(&mut None, &Segment::whole(&spec, 7, 2, &times), &format!("{kernel} from {start}"));
    }
}

/// Large graphs that are not sparse go on in smaller groups, here from the middle of a segment.
#[test]
fn engines_agree_on_a_group_of_large_graphs_that_splits() {
    let model = ergm(&unnamed(400), "edges + triangle", &[0.0, 0.1], Kernel::Tnt);
    let spec = model.simulator().starting_at(&Start::Zeros).unwrap();
    assert_all_agree(&mut None, &Segment::whole(&spec, 3, 15, &[0, 3000, 9000]), "400 vertices");
}

/// A sparse row has blocks of 16 neighbours up to 255 vertices, and of 8 beyond. Here the rows of
/// three hubs take several, and then grow or shrink.
#[test]
fn engines_agree_on_sparse_graphs_with_hubs() {
    for (vertices, kind, terms, coefficients) in [
        (255, NetworkKind::Undirected, "gwesp(0.5, TRUE) + gwdegree(2, TRUE)", [0.8, -0.5]),
        (256, NetworkKind::Undirected, "gwdsp(0.5, TRUE) + kstar(2)", [-0.1, 0.15]),
        (250, NetworkKind::Directed, "mutual + gwesp(0.5, TRUE)", [1.0, 0.5]),
        (300, NetworkKind::Directed, "isolates + gwesp(0.5, TRUE, type='OSP')", [0.3, 0.5]),
        (300, NetworkKind::Bipartite(3), "gwb1dsp(0.5, TRUE) + b1star(2)", [0.1, 0.1]),
    ] {
        let spokes =
            (0..3).flat_map(|hub| (0..15 + hub).map(move |leaf| (hub, vertices - 1 - leaf * (hub + 1))));
        let start = Graph::of_kind(kind, vertices, spokes).pack();
        let network = unnamed(vertices).with_kind(kind).unwrap();
        for kernel in [Kernel::Tnt, Kernel::Triadic] {
            if kernel == Kernel::Triadic && kind.first_mode().is_some() {
                continue;
            }
            let model = ergm(
                &network,
                &format!("edges + {terms}"),
                &[-5.0, coefficients[0], coefficients[1]],
                kernel,
            );
            let spec = model.simulator().single(Starts::all_at(start.clone()), None);
            let label = format!("{vertices} vertices, {kind}, {kernel}");
            assert_all_agree(&mut None, &Segment::whole(&spec, 3, 17, &[1, 40, 600]), &label);
        }
    }
}

/// The CPU keeps a byte for each site where the observations are far enough apart, and otherwise bits.
#[test]
fn engines_agree_on_the_hypercube_however_often_it_is_observed() {
    for (index, n) in [1, 7, 130, 1 << 15].into_iter().enumerate() {
        let spec = cube(&constant(n, [3.0, 0.5][index % 2], CUBE_KERNELS[index % 3]), n / 3);
        for times in [vec![0, 1001, 3 * n + 2000], (0..30).collect()] {
            assert_all_agree(&mut None, &Segment::whole(&spec, 9, 3, &times), &format!("n = {n}"));
        }
    }
}

/// The CPU has code for rows of 1 to 4 words, and for any width. The shader's words are half as long.
#[test]
fn engines_agree_at_every_row_width_for_single_and_coupled_graphs() {
    let mut gpu = testing::gpu();
    let formula = "edges + triangle + gwesp(0.5, fixed=TRUE) + gwdegree(0.3, fixed=TRUE)";
    for (index, vertices) in [32, 64, 65, 128, 129, 192, 193, 256, 257, 321].into_iter().enumerate() {
        // The first edges make a clique on the low vertices. This start reaches every word of a row.
        let pairs = (0..vertices).flat_map(|i| [1, 2, vertices / 2 - 1].map(|gap| (i, (i + gap) % vertices)));
        let start = Graph::from_edges(vertices, pairs).pack();
        for (turn, kernel) in GRAPH_KERNELS.into_iter().enumerate() {
            let simulator = ergm(&unnamed(vertices), formula, &[-1.0, -0.1, 0.3, 0.5], kernel).simulator();
            let mut specs = vec![simulator.single(Starts::all_at(start.clone()), Some(&start))];
            specs.extend(
                kernel.can_be_coupled().then(|| simulator.lagged_pair(Starts::all_at(start.clone()), 200)),
            );
            // Compiling a shader is slow, so the GPU takes the kernels in turn.
            let gpu = if turn == index % GRAPH_KERNELS.len() { &mut gpu } else { &mut None };
            for spec in &specs {
                let label = format!("{vertices} vertices, {kernel}, {:?}", spec.copies);
                assert_all_agree(gpu, &Segment::whole(spec, 8, 3, &[0, 199, 700]), &label);
            }
        }
    }
}

#[test]
fn engines_agree_on_directed_and_bipartite_graphs() {
    let mut gpu = testing::gpu();
    let directed = "edges + mutual + gwesp(0.5, TRUE) + gwdsp(0.2, TRUE, type='ISP') + gwidegree(0.3, TRUE)";
    let bipartite = "edges + b1star(2) + gwb1dsp(0.5, TRUE) + gwb2dsp(0.2, TRUE) + gwb2degree(0.3, TRUE)";
    for (index, vertices) in [9, 65, 150, 270].into_iter().enumerate() {
        for (kind, formula) in
            [(NetworkKind::Directed, directed), (NetworkKind::Bipartite(vertices / 3), bipartite)]
        {
            let network = unnamed(vertices).with_kind(kind).unwrap();
            let start =
                Graph::from_pairs(network.dyads(), |i, j| (7 * i + 3 * j) % (vertices / 3) == 1).pack();
            for (turn, kernel) in GRAPH_KERNELS.into_iter().enumerate() {
                let model = ergm(&network, formula, &[-2.5, 0.2, 0.3, -0.05, 0.5], kernel);
                let model = model.with_max_degrees(Some(12), Some(20)).unwrap();
                let simulator = model.simulator();
                let mut specs = vec![simulator.single(Starts::all_at(start.clone()), Some(&start))];
                specs.extend(
                    kernel
                        .can_be_coupled()
                        .then(|| simulator.lagged_pair(Starts::all_at(start.clone()), 200)),
                );
                let gpu = if turn == index + 1 { &mut gpu } else { &mut None };
                for spec in &specs {
                    assert_all_agree(gpu, &Segment::whole(spec, 9, 3, &[0, 199, 900]), &model.to_string());
                }
            }
        }
    }
}

#[test]
fn a_segment_can_be_cut_anywhere_and_go_on_with_another_engine() {
    let mut engines: Vec<Box<dyn Engine>> =
        vec![Box::new(Cpu::new(Simd::best(), 2).unwrap()), Box::new(Reference)];
    engines.extend(testing::gpu().map(|gpu| Box::new(gpu) as _));
    let chains = ChainIds { first: 3_999_999_000, stride: 7, count: 13 };
    for case in parity_cases().unwrap() {
        let ends = if case.spec.kernel.is_sweep() { [1, 13, 25, 40] } else { [1, 130, 257, 1000] };
        let whole = Segment { chains, ..Segment::whole(&case.spec, 4, 13, &ends[3..]) };
        let mut states = None;
        let mut from = 0;
        for (index, to) in ends.into_iter().enumerate() {
            let segment = Segment { states: states.as_deref(), from, to, times: &[], ..whole };
            let turn = index % if case.spec.shader().is_some() { engines.len() } else { 2 };
            states = Some(Trace::of(engines[turn].as_mut(), &segment).unwrap().states);
            from = to;
        }
        assert!(states == Some(Trace::of(&mut Reference, &whole).unwrap().states), "{}", case.name);
    }
}

#[test]
fn verification_passes_on_every_path_and_variant() {
    let adapters = testing::gpu().map_or(Vec::new(), |_| crate::engine::gpu::Adapter::all());
    let checks = verify::verify(&adapters, &Cpu::new(Simd::best(), 2).unwrap(), &mut |_| ()).unwrap();
    assert!(checks.len() > 10 * (1 + adapters.len()));
    assert_eq!(checks.iter().find(|check| check.failure.is_some()).map(|check| format!("{check:?}")), None);
}

#[test]
fn shaders_give_the_same_with_bounds_checks_on() {
    let Some(mut gpu) = testing::gpu() else { return };
    gpu.set_checked(true);
    for case in parity_cases().unwrap().iter().filter(|case| case.spec.shader().is_some()) {
        let segment = Segment::whole(&case.spec, 5, 9, &[0, 300]);
        let variants = variants_to_check(&gpu, &case.spec, false);
        gpu.set_variant(
            variants.iter().find(|variant| variant.layout == Layout::Shared).or(variants.last()).copied(),
        );
        assert!(
            Trace::of(&mut gpu, &segment).unwrap() == Trace::of(&mut Reference, &segment).unwrap(),
            "{}",
            case.name
        );
    }
}

/// With `FLIPMIX_SHADERS` set to a folder, it also leaves there those that are plain WGSL, for `tests/tint.py`.
#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    use naga::back::{hlsl, msl, spv};
    let mut sources = vec![SPREAD_SOURCE.to_owned(), SUMMARY_SOURCE.to_owned(), SUMS_SOURCE.to_owned()];
    sources.extend(
        parity_cases().unwrap().iter().filter_map(|case| Some(statistics_shader(&case.spec)?.assemble())),
    );
    for multiply in [Multiply::Wide, Multiply::Split] {
        sources.push(multiply.probe_source());
        for layout in Layout::ALL {
            let variant = Variant { multiply, layout, workgroup_size: 64 };
            let bytes = |spec: &ChainSpec| variant.workgroup_bytes(spec, &spec.shader()?);
            let fits = |spec: &ChainSpec| bytes(spec).is_some_and(|bytes| bytes <= 64 << 10);
            sources.extend(
                parity_cases()
                    .unwrap()
                    .iter()
                    .filter(|case| fits(&case.spec))
                    .filter_map(|case| Some(Shader::new(&case.spec, variant)?.source)),
            );
        }
    }
    for (number, source) in sources.into_iter().enumerate() {
        if let Some(folder) = std::env::var_os("FLIPMIX_SHADERS").filter(|_| !source.contains("u64(")) {
            std::fs::write(std::path::Path::new(&folder).join(format!("{number}.wgsl")), &source).unwrap();
        }
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        // The split multiply is for adapters without 64-bit integers, so it must validate without them.
        let needs = if source.contains("u64(") {
            naga::valid::Capabilities::SHADER_INT64
        } else {
            naga::valid::Capabilities::empty()
        };
        let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), needs)
            .validate(&module)
            .unwrap();
        assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty());
        let options = msl::Options { lang_version: (2, 3), ..msl::Options::default() };
        let (metal, translation) =
            msl::write_string(&module, &info, &options, &msl::PipelineOptions::default()).unwrap();
        assert!(metal.contains("kernel void") && translation.entry_point_names.iter().all(Result::is_ok));
        let mut direct = String::new();
        let reflection =
            hlsl::Writer::new(&mut direct, &hlsl::Options::default(), &hlsl::PipelineOptions::default())
                .write(&module, &info, None);
        assert!(
            reflection.unwrap().entry_point_names.iter().all(Result::is_ok) && direct.contains("numthreads")
        );
    }
}

#[test]
fn a_head_start_changes_no_count_and_may_cover_only_the_first_chains() {
    for kernel in [Kernel::Lazy, Kernel::Scan, Kernel::Triadic] {
        let simulator = ergm(&unnamed(40), "edges + triangle", &[-3.0, 0.2], kernel).simulator();
        let ensemble = |chains, times: &[u32]| Ensemble {
            snapshot_by: Some(simulator.clone()),
            ..Ensemble::new(
                simulator.starting_at(&Start::Ones).unwrap(),
                3,
                ChainIds::first(chains),
                times.to_vec(),
            )
        };
        let execution = Execution { backend: Backend::Cpu, batch: Some(8), ..Execution::default() };
        let rows =
            |ensemble| Runner::new(&execution).unwrap().measure(&ensemble).unwrap().tally.rows().clone();
        let snapshot = rows(ensemble(20, &[1001])).snapshot.unwrap().into();
        let head_start = Some(HeadStart { simulator: simulator.clone(), snapshot });
        let whole = ensemble(30, &[1500, 9000]);
        assert!(rows(Ensemble { head_start, ..whole.clone() }) == rows(whole), "{kernel}");
    }
}
