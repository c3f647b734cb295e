//! Runs the program as a user would.

use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether there is an adapter. Without one, the test says that its GPU part did not run; or it
/// fails, if `FLIPMIX_REQUIRE_GPU` is set.
pub fn has_gpu() -> bool {
    let has_gpu = Sandbox::new().json("devices")["adapters"][0].is_object();
    if !has_gpu {
        assert!(std::env::var_os("FLIPMIX_REQUIRE_GPU").is_none(), "no GPU adapter was found");
        // The test harness would capture `eprintln!`.
        std::io::stderr().write_all(b"GPU TEST DID NOT RUN, as there is no adapter\n").unwrap();
    }
    has_gpu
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
