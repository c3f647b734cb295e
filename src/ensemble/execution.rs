//! How chains are run. None of this can change a result.

#[cfg(feature = "gpu")]
use crate::engine::gpu::{Adapter, Gpu};
use crate::engine::{Cpu, Engine, Reference};
use crate::error::{Error, Result, invalid, require};
use crate::simd::Simd;

const MAX_THREADS: usize = 4096;

/// Opens the GPU that may join the CPU, if there is one.
pub(super) type OpenGuest = Box<dyn Fn() -> Result<Option<Box<dyn Engine>>> + Send>;

/// Which engine to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The CPU at once. A hardware GPU joins it wherever the work is long enough and a trial shows that
    /// this pays. If a device is named, that starts at once, and the CPU only takes over if it fails.
    #[default]
    Auto,
    /// Any adapter, a software one included.
    Gpu,
    /// SIMD on all cores.
    Cpu,
    /// The plain engine.
    Reference,
}

/// The choices of device, threads and batch.
#[derive(Clone, Debug, Default)]
pub struct Execution {
    /// Which engine.
    pub backend: Backend,
    /// Which adapter: an index, a PCI address, part of a name, or `all`.
    pub device: Option<String>,
    /// How many threads; by default, one for each core that the process was given.
    pub threads: Option<usize>,
    /// The most chains in a batch; by default, chosen from the engine's measured speed.
    pub batch: Option<u32>,
    /// The instruction set; by default, the fastest.
    pub simd: Option<Simd>,
}

impl Execution {
    /// The CPU engine with the threads and the instruction set asked for.
    pub(crate) fn host(&self) -> Result<Cpu> {
        let threads = self.threads.unwrap_or_else(granted_cores);
        require!(
            (1..=MAX_THREADS).contains(&threads),
            "`threads` must be from 1 to {MAX_THREADS}, not {threads}"
        );
        Cpu::new(self.simd.unwrap_or_else(Simd::best), threads)
    }

    /// Opens the engines that start at once.
    pub(super) fn engines(&self, host: &Cpu) -> Result<Vec<Box<dyn Engine>>> {
        require!(self.batch != Some(0), "`batch` must be at least 1");
        let gpus = self.gpus(host)?;
        Ok(match self.backend {
            _ if !gpus.is_empty() => gpus,
            Backend::Reference => vec![Box::new(Reference)],
            _ => vec![Box::new(host.clone())],
        })
    }

    #[cfg(not(feature = "gpu"))]
    fn gpus(&self, _host: &Cpu) -> Result<Vec<Box<dyn Engine>>> {
        require!(
            self.backend != Backend::Gpu && self.device.is_none(),
            "flipmix was built without its gpu feature"
        );
        Ok(Vec::new())
    }

    #[cfg(feature = "gpu")]
    fn gpus(&self, host: &Cpu) -> Result<Vec<Box<dyn Engine>>> {
        self.adapters()?.iter().map(|adapter| open(adapter, host)).collect()
    }

    #[cfg(not(feature = "gpu"))]
    pub(super) fn guest(&self, _host: &Cpu) -> Option<OpenGuest> {
        None
    }

    /// Even looking for adapters loads their drivers, so that too waits for a job that is long enough.
    #[cfg(feature = "gpu")]
    pub(super) fn guest(&self, host: &Cpu) -> Option<OpenGuest> {
        let host = host.clone();
        let open_first = move || {
            let hardware = Adapter::all().into_iter().find(|adapter| !adapter.is_software());
            hardware.map(|adapter| open(&adapter, &host)).transpose()
        };
        (self.backend == Backend::Auto && self.device.is_none()).then(|| Box::new(open_first) as OpenGuest)
    }

    /// The adapters that were asked for by name or by back end. `auto` asks for none.
    #[cfg(feature = "gpu")]
    pub(crate) fn adapters(&self) -> Result<Vec<Adapter>> {
        match (self.backend, &self.device) {
            (Backend::Auto | Backend::Gpu, Some(wanted)) => Adapter::select(&Adapter::all(), wanted),
            (_, Some(_)) => Err(invalid!("`device` chooses a GPU, so it needs `backend = gpu` or auto")),
            (Backend::Gpu, None) => match Adapter::all().into_iter().next() {
                Some(first) => Ok(vec![first]),
                None => Err(Error::Device(
                    "no GPU adapter was found; install a Vulkan driver, or use `backend = cpu`".into(),
                )),
            },
            _ => Ok(Vec::new()),
        }
    }
}

#[cfg(feature = "gpu")]
fn open(adapter: &Adapter, host: &Cpu) -> Result<Box<dyn Engine>> {
    Ok(Box::new(Gpu::new(adapter, host.clone())?))
}

/// The cores that the system shows, or fewer if Slurm granted fewer: a cluster need not bind a task to its cores.
fn granted_cores() -> usize {
    let visible = std::thread::available_parallelism().map_or(1, usize::from);
    let mut grants = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"].into_iter();
    let granted = grants.find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
    granted.map_or(visible, |granted| granted.clamp(1, visible))
}
