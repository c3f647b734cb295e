//! The commands, each with its examples.

use super::frontend::Console;
use super::{Reply, curves, graphs, machine, stored, view};
use crate::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// How long until this Markov chain has mixed?
///
/// flipmix runs huge ensembles of single-flip chains, on the hypercube, on spin systems and on graphs,
/// on the GPU or the CPU, and measures their total-variation distance to stationarity.
#[derive(Parser)]
#[command(name = "flipmix", version, max_term_width = 110, after_help = "Example:\n  flipmix run")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Measure the distance to stationarity over time, from an ensemble of chains
    #[command(after_help = "Examples:
  flipmix run --n 1024 --theta 0.5 --out first-run
  flipmix run --n 200 --curie-weiss 0.5 --kernel glauber --eps 0.25,0.05
  flipmix run --ising 0.2 --lattice 16x16")]
    Run(curves::RunFlags),

    /// Compute that distance exactly, from one start or from the worst
    #[command(after_help = "Examples:
  flipmix exact --n 1000 --theta 0.5 --bounds
  flipmix exact --n 64 --theta 0.3 --start worst
  flipmix exact --hardcore 1 --lattice 12")]
    Exact(curves::ExactFlags),

    /// Follow the mixing time as n grows, and test for cutoff
    #[command(after_help = "Examples:
  flipmix sweep --n 128,256,512 --theta 0.5,1
  flipmix sweep --n 256,1024 --curie-weiss 0.5,1 --kernel glauber --exact
  flipmix sweep --ising 0.2 --lattice 32,64,128")]
    Sweep(curves::SweepFlags),

    /// Bound the distance from above, by the meeting times of coupled chains
    #[command(after_help = "Example:\n  flipmix couple --n 256 --theta 0.5 --coupling two-stage")]
    Couple(curves::CoupleFlags),

    /// Count the statistics of your graph
    #[command(
        after_help = "Example:\n  flipmix stats --graph edges.csv --attributes vertices.csv \\\n    --formula 'edges + nodecov(\"wealth\")'"
    )]
    Stats(graphs::StatsFlags),

    /// Draw independent graphs from a graph model, or states from a spin system
    #[command(after_help = "Examples:
  flipmix sample --vertices 20 --penalty 1
  flipmix sample --vertices 30 --formula 'edges + gwesp(0.5, fixed=TRUE)' \\
    --coef -2.5,0.4 --out draws
  flipmix sample --ising 0.3 --lattice 8x8 --out spins")]
    Sample(graphs::SampleFlags),

    /// Find how many steps a graph model or a spin system needs, or that it does not mix
    #[command(
        after_help = "Example:\n  flipmix burnin --vertices 32 --formula 'edges + triangle' --coef -1.5,0.1"
    )]
    Burnin(graphs::BurninFlags),

    /// Check a fitted graph model against independent draws, as ergm's gof does
    #[command(
        after_help = "Example:\n  flipmix gof --graph edges.csv --formula 'edges + triangle' \\\n    --coef -1.7,0.2 --out fit"
    )]
    Gof(graphs::DrawFlags),

    /// Write a web page that plays a chain step by step
    #[command(after_help = "Example:\n  flipmix view --vertices 20 --penalty 0,1,-1 --out movie")]
    View(view::ViewFlags),

    /// Join the results of --shard
    #[command(after_help = "Example:
  flipmix run --seed 1 --shard 0/2 --out part-0
  flipmix run --seed 1 --shard 1/2 --out part-1
  flipmix merge part-0 part-1 --out whole")]
    Merge(stored::MergeFlags),

    /// Report a stored result, and write nothing
    #[command(after_help = "Example:\n  flipmix run --n 256 --out kept\n  flipmix show kept --json")]
    Show(stored::ShowFlags),

    /// Report and draw a stored result again
    #[command(after_help = "Example:\n  flipmix run --n 256 --out kept\n  flipmix plot kept")]
    Plot(stored::PlotFlags),

    /// List the GPU adapters and CPU paths
    #[command(after_help = "Example:\n  flipmix devices --json")]
    Devices(machine::DevicesFlags),

    /// Check this machine's devices against known answers
    #[command(after_help = "Example:\n  flipmix verify")]
    Verify(machine::VerifyFlags),

    /// Compare the speed of the CPU and the GPU, in about a minute
    #[command(after_help = "Example:\n  flipmix bench --out speed")]
    Bench(machine::BenchFlags),

    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  flipmix completions bash > flipmix.bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn execute(self, console: &Console) -> Result<()> {
        match self {
            Self::Run(flags) => flags.execute(console),
            Self::Exact(flags) => flags.execute(console),
            Self::Sweep(flags) => flags.execute(console),
            Self::Couple(flags) => flags.execute(console),
            Self::Stats(flags) => flags.execute(console),
            Self::Sample(flags) => flags.execute(console),
            Self::Burnin(flags) => flags.execute(console),
            Self::Gof(flags) => flags.execute_gof(console),
            Self::View(flags) => flags.execute(console),
            Self::Merge(flags) => flags.execute(console),
            Self::Show(flags) => flags.execute(console),
            Self::Plot(flags) => flags.execute(console),
            Self::Devices(flags) => flags.execute(console),
            Self::Verify(flags) => flags.execute(console),
            Self::Bench(flags) => flags.execute(console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "flipmix", &mut script);
                console.reply(
                    Reply::plain(serde_json::Value::Null, String::from_utf8_lossy(&script).into()),
                    false,
                )
            }
        }
    }
}
