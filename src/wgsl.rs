//! The source of a shader, put together from the fragments in `shaders/`.
//!
//! A fragment declares each value that it takes from the host, as in `override N: u32;`. The value
//! is written into the source as a constant, so that the driver's compiler can fold it. Values that change
//! from one ensemble to the next are [`Parameters`] or tables instead, so that they need no new pipeline.

use std::collections::BTreeMap;

/// The text of a file in `shaders/`.
macro_rules! fragment {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))
    };
}
pub(crate) use fragment;

/// With more entries, making the tables of statistics for each batch would cost more than it saves.
pub const MOST_STATISTICS_ENTRIES: usize = 1 << 21;

/// The bits of some doubles, if no sum of them can overflow or be subnormal, as `shaders/engine/double.wgsl` needs.
pub fn bits_of(values: &[f64]) -> Option<Vec<u64>> {
    let is_moderate = |value: f64| value == 0.0 || (1e-270..1e270).contains(&value.abs());
    values.iter().map(|&value| is_moderate(value).then(|| value.to_bits())).collect()
}

/// The workgroup memory of variables with so many words. WebGPU rounds each up to 16 bytes.
pub fn workgroup_words(variables: &[usize]) -> usize {
    variables.iter().map(|words| words.next_multiple_of(4)).sum()
}

/// The twin of `Parameters` in `shaders/engine/dispatch.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Parameters {
    /// Under constant θ, the thresholds for a zero and for a one.
    pub thresholds: [u64; 2],

    /// The steps that the first copy of a pair takes alone.
    pub lag: u32,
    /// Uniform buffers come in multiples of 16 bytes on some back ends.
    padding: [u32; 3],
}

/// Fragments, the values of their inputs, and the tables that they read.
#[derive(Debug)]
pub struct ShaderSource {
    fragments: Vec<&'static str>,
    inputs: BTreeMap<&'static str, String>,
    pub parameters: Parameters,
    /// All tables, end to end.
    pub tables: Vec<u64>,
    /// The most loop iterations of one step. Some drivers have a budget for them.
    pub iterations_per_step: usize,
    /// Within this many steps, a step cannot become so much dearer that a dispatch would be killed.
    pub steady_steps: u32,
    /// For a chain that a whole workgroup can share, the fragments that depend on whether it does.
    pub sharing: Option<WorkgroupForms>,
    /// If a step is a sweep: the words of each colour. Each gets a thread.
    pub swept_words: Option<usize>,
}

/// The two forms of a chain that a workgroup can share.
#[derive(Clone, Copy, Debug)]
pub struct WorkgroupForms {
    pub per_thread: &'static str,
    pub per_workgroup: &'static str,
    /// The workgroup memory of the shared form, in words: in any case, and for each thread.
    pub words: [usize; 2],
    /// More threads than this would get in each other's way.
    pub most_threads: usize,
}

impl ShaderSource {
    pub fn new() -> Self {
        // No table starts at 0, which a shader takes for "absent".
        Self {
            fragments: Vec::new(),
            inputs: BTreeMap::new(),
            parameters: Parameters::default(),
            tables: vec![0],
            iterations_per_step: 0,
            steady_steps: u32::MAX,
            sharing: None,
            swept_words: None,
        }
    }

    pub fn include(&mut self, fragment: &'static str) {
        self.fragments.push(fragment);
    }

    /// Gives a `bool` input its value.
    pub fn flag(&mut self, name: &'static str, value: bool) {
        self.inputs.insert(name, value.to_string());
    }

    /// Gives a `u32` input its value.
    pub fn number(&mut self, name: &'static str, value: usize) {
        self.inputs.insert(name, format!("{value}u"));
    }

    /// Gives a `vec2<u32>` input its value, the low word first.
    pub fn wide_number(&mut self, name: &'static str, value: u64) {
        self.inputs.insert(name, format!("vec2({}u, {}u)", value as u32, value >> 32));
    }

    /// Says where the sites begin in a packed copy. All later words hold sites too, each in so many bits.
    pub fn place_of_sites(&mut self, first_word: usize, bits_per_site: usize) {
        self.number("FIRST_SITE_WORD", first_word);
        self.number("BITS_PER_SITE", bits_per_site);
    }

    /// Appends a table. The input `name` gets the place of its first entry, or 0 if it is empty.
    pub fn table(&mut self, name: &'static str, entries: impl IntoIterator<Item = u64>) {
        let place = self.append_table(entries);
        self.number(name, place);
    }

    /// The same for a table that no input names. It returns the place.
    pub fn append_table(&mut self, entries: impl IntoIterator<Item = u64>) -> usize {
        let first = self.tables.len();
        self.tables.extend(entries);
        if self.tables.len() == first { 0 } else { first }
    }

    /// The complete WGSL.
    ///
    /// # Panics
    /// If an input was given no value.
    pub fn assemble(&self) -> String {
        let fill_in = |line: &str| {
            let Some((name, rest)) = line.strip_prefix("override ").and_then(|rest| rest.split_once(':'))
            else {
                return format!("{line}\n");
            };
            let value = self.inputs.get(name).unwrap_or_else(|| panic!("the input {name} has no value"));
            format!("const {name}:{} = {value};\n", rest.trim_end().trim_end_matches(';'))
        };
        self.fragments.iter().flat_map(|fragment| fragment.lines()).map(fill_in).collect()
    }
}
