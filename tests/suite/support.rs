//! Short ways to build models, to run them, and to run the program.

use flipmix::ensemble::{Backend, Execution, Runner};
use flipmix::experiment::sample::Steps;
use flipmix::experiment::{Part, Record, Report, Request, Sample, sample};
use flipmix::graph::{Network, NetworkFiles};
use flipmix::model::{Ergm, GraphStart, Kernel, Model, Target};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const CUBE_KERNELS: [Kernel; 3] = [Kernel::Lazy, Kernel::Metropolis, Kernel::Glauber];

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn constant(n: u32, theta: f64, kernel: Kernel) -> Model {
    Model::new(n, Target::theta(theta), kernel).unwrap()
}

pub fn levels(ratios: &[f64], kernel: Kernel) -> Model {
    Model::new(ratios.len() as u32, Target::Levels { ratios: ratios.to_vec() }, kernel).unwrap()
}

pub fn magnet(n: u32, beta: f64) -> Model {
    Model::new(n, Target::CurieWeiss { beta, field: 0.0 }, Kernel::Glauber).unwrap()
}

pub fn unnamed(vertices: usize) -> Network {
    Network::unnamed(vertices).unwrap()
}

pub fn florentine() -> Network {
    let [graph, attributes] =
        ["edges", "vertices"].map(|name| Some(repository(&format!("examples/florentine/{name}.csv"))));
    NetworkFiles { graph, attributes, ..NetworkFiles::default() }.read().unwrap().0
}

pub fn ergm(network: &Network, formula: &str, coefficients: &[f64], kernel: Kernel) -> Ergm {
    Ergm::new(&formula.parse().unwrap(), coefficients, kernel, network.clone()).unwrap()
}

pub fn cpu() -> Runner {
    Runner::new(&Execution { backend: Backend::Cpu, ..Execution::default() }).unwrap()
}

pub fn answer(request: Request, chains: u32, seed: u64) -> Report {
    let mut record = Record::new(request, seed, chains, Part::WHOLE).unwrap();
    record.complete(&mut cpu(), None).unwrap();
    record.report().unwrap().unwrap()
}

pub fn sample(model: &Ergm, start: GraphStart, steps: u32, chains: u32, graphs: u32) -> sample::Report {
    let request = Sample::new(model.clone(), Some(start), Steps::Given(steps), graphs).unwrap();
    let Report::Sample(report) = answer(Request::Sample(request), chains, 11) else { panic!("not a sample") };
    report
}

/// How many standard deviations Pearson's χ² lies above its mean, by Wilson and Hilferty's cube
/// root. Cells that expect fewer than ten counts are pooled.
pub fn misfit(counts: &[f64], law: &[f64]) -> f64 {
    let total: f64 = counts.iter().sum();
    let (mut cells, rare): (Vec<_>, Vec<_>) =
        counts.iter().zip(law).map(|(&seen, mass)| (seen, mass * total)).partition(|cell| cell.1 >= 10.0);
    cells.push(rare.iter().fold((0.0, 1e-9), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1)));
    let freedom = (cells.len() - 1) as f64;
    let chi_squared: f64 = cells.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    ((chi_squared / freedom).cbrt() - 1.0 + 2.0 / (9.0 * freedom)) / (2.0 / (9.0 * freedom)).sqrt()
}

/// An empty folder in which to run the program.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds the Florentine network where the repository does.
    pub fn with_examples() -> Self {
        let sandbox = Self::new();
        for name in ["examples/florentine/edges.csv", "examples/florentine/vertices.csv"] {
            sandbox.write(name, std::fs::read(repository(name)).unwrap());
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The program, with arguments that are split at blanks.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flipmix"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The output of a command that must succeed.
    pub fn text(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    pub fn digest(&self, arguments: &str) -> String {
        self.json(arguments)["digest"].as_str().unwrap().to_owned()
    }

    /// Asserts that a command fails with this status, and ends with an error that holds `cause`.
    /// Bad arguments must give that line alone.
    pub fn refuses(&self, arguments: &str, status: i32, cause: &str) {
        let output = self.run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert!(
            message.lines().last().is_some_and(|line| line.starts_with("error: ") && line.contains(cause)),
            "{arguments}: {message}"
        );
        assert!(
            output.stdout.is_empty() && (status != 2 || message.lines().count() == 1),
            "{arguments}: {message}"
        );
    }
}
