//! An open device, wrapped so that every failure of wgpu comes back as an error.

use super::Adapter;
use crate::error::{Error, Result};
use crate::progress::Meter;
use std::cell::Cell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Once, OnceLock, mpsc};
use std::time::{Duration, Instant};
use wgpu::{BufferBindingType, BufferUsages};

/// A dispatch lasts about 50 ms, so one that takes this long has hung.
const TIMEOUT: Duration = Duration::from_secs(20);
/// Work that should stop is still waited for this long, so that a pause can keep it.
const PATIENCE: Duration = Duration::from_millis(500);
/// A wait for the device looks this often at whether the work should stop.
const WAIT: Duration = Duration::from_millis(100);

pub const UNIFORM: BufferBindingType = BufferBindingType::Uniform;
pub const READ: BufferBindingType = BufferBindingType::Storage { read_only: true };
pub const WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };

/// The bytes from one run's uniform to the next. Every device accepts such offsets.
pub const UNIFORM_STRIDE: usize = 256;

#[derive(Debug)]
pub struct Context {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first error or loss. No error scope is ever pushed, so every error arrives here.
    failure: Arc<OnceLock<String>>,
    /// Whether a test has the device act as if it never answered.
    #[cfg(test)]
    pub acts_hung: bool,
    #[cfg(test)]
    pub traffic: Traffic,
}

/// The sizes in words of all that has crossed the bus.
#[cfg(test)]
#[derive(Debug, Default)]
pub struct Traffic {
    pub written: std::sync::Mutex<Vec<usize>>,
    pub read: std::sync::Mutex<Vec<usize>>,
}

/// One run of a shader, or several in turn, with its buffers in the order of their bindings.
pub struct Pass {
    pipeline: wgpu::ComputePipeline,
    buffers: Vec<wgpu::Buffer>,
    /// For each run.
    workgroups: Vec<[usize; 2]>,
}

impl Pass {
    pub fn new(pipeline: &wgpu::ComputePipeline, buffers: &[&wgpu::Buffer], workgroups: [usize; 2]) -> Self {
        Self::repeated(pipeline, buffers, vec![workgroups])
    }

    /// Each run has its own part of the uniform buffer, and sees all that the earlier ones wrote.
    pub fn repeated(
        pipeline: &wgpu::ComputePipeline,
        buffers: &[&wgpu::Buffer],
        workgroups: Vec<[usize; 2]>,
    ) -> Self {
        Self { pipeline: pipeline.clone(), buffers: buffers.iter().copied().cloned().collect(), workgroups }
    }
}

/// Work for the device, in the order of these fields.
#[derive(Default)]
pub struct Submission {
    /// Buffers to set to zero.
    pub cleared: Vec<wgpu::Buffer>,
    /// Passes that write to no buffer of each other's, and then passes that read what those wrote. wgpu puts no
    /// barrier within such a stage, so under Vulkan and DX12 its passes run side by side. Metal takes them in turn.
    pub stages: [Vec<Pass>; 2],
    /// Words to send to the host, end to end.
    pub results: Vec<(wgpu::Buffer, Range<usize>)>,
}

impl Submission {
    /// One stage and one result.
    pub fn of(passes: Vec<Pass>, buffer: &wgpu::Buffer, words: Range<usize>) -> Self {
        Self { cleared: Vec::new(), stages: [passes, Vec::new()], results: vec![(buffer.clone(), words)] }
    }

    /// How many words it sends to the host.
    pub fn words(&self) -> usize {
        self.results.iter().map(|(_, words)| words.len()).sum()
    }
}

/// Work that was submitted, and the buffer in which its results will appear.
pub struct Pending {
    submission: Option<wgpu::SubmissionIndex>,
    staging: wgpu::Buffer,
    bytes: u64,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Context {
    pub fn open(adapter: &Adapter, limits: wgpu::Limits) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.raw.features() & wgpu::Features::SHADER_INT64,
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.raw.request_device(&descriptor)).map_err(fault)?;
        let failure = Arc::new(OnceLock::new());
        let on_error = Arc::clone(&failure);
        let on_loss = Arc::clone(&failure);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, reason| {
            drop(on_loss.set(format!("the device was lost {reason}")))
        });
        Ok(Self {
            device,
            queue,
            failure,
            #[cfg(test)]
            acts_hung: false,
            #[cfg(test)]
            traffic: Traffic::default(),
        })
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(fault(failure)))
    }

    /// Compiles a shader whose buffers are bound in order. With `checked`, naga guards every index and loop.
    pub fn pipeline(
        &self,
        source: &str,
        bindings: &[BufferBindingType],
        checked: bool,
    ) -> Result<wgpu::ComputePipeline> {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = if checked {
            wgpu::ShaderRuntimeChecks::checked()
        } else {
            wgpu::ShaderRuntimeChecks::unchecked()
        };
        // SAFETY: the sources are this crate's own. Their loops are counted, they divide only by
        // nonzero sizes, and they index by sites below n and by counts of the states' own bits.
        let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
        let messages = pollster::block_on(module.get_compilation_info()).messages;
        if let Some(error) =
            messages.iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error)
        {
            return Err(fault(&error.message));
        }
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: ty == UNIFORM, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
        let group = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group)],
            immediate_size: 0,
        };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: Some("main"),
            // The shaders fill workgroup memory themselves; on Metal one thread would zero it all.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        self.check().map(|()| pipeline)
    }

    fn buffer(&self, words: usize, usage: BufferUsages) -> wgpu::Buffer {
        let size = 4 * words.max(1) as u64;
        let usage = usage | BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn storage(&self, words: usize) -> wgpu::Buffer {
        self.buffer(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub fn staging(&self, words: usize) -> wgpu::Buffer {
        self.buffer(words, BufferUsages::MAP_READ)
    }

    pub fn uniform<T: bytemuck::Pod>(&self, value: T) -> wgpu::Buffer {
        self.uniforms(&[value])
    }

    pub fn uniforms<T: bytemuck::Pod>(&self, values: &[T]) -> wgpu::Buffer {
        let buffer = self.buffer(size_of_val(values) / 4, BufferUsages::UNIFORM);
        self.write(&buffer, values);
        buffer
    }

    /// The arguments of a small shader. If they were uniform, Mesa 22's lavapipe would compile it anew for each
    /// dispatch, and never free it.
    pub fn request<T: bytemuck::Pod>(&self, value: T) -> wgpu::Buffer {
        self.upload(&[value])
    }

    pub fn upload<T: bytemuck::Pod>(&self, values: &[T]) -> wgpu::Buffer {
        let buffer = self.storage(size_of_val(values) / 4);
        self.write(&buffer, values);
        buffer
    }

    fn write<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, values: &[T]) {
        #[cfg(test)]
        self.traffic.written.lock().unwrap().push(size_of_val(values) / 4);
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
    }

    /// Does some work, and returns its results.
    pub fn run(&self, work: &Submission, meter: &Meter) -> Result<Vec<u32>> {
        self.finish(self.submit(work, &self.staging(work.words()))?, meter)
    }

    /// Starts some work, whose results go to `staging`.
    pub fn submit(&self, work: &Submission, staging: &wgpu::Buffer) -> Result<Pending> {
        self.check()?;
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        work.cleared.iter().for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
        for stage in work.stages.iter().filter(|stage| !stage.is_empty()) {
            let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            for pass in stage {
                compute.set_pipeline(&pass.pipeline);
                let group = self.bind_group(pass);
                for (offset, &[columns, rows]) in (0..).step_by(UNIFORM_STRIDE).zip(&pass.workgroups) {
                    let offset = pass.buffers.iter().any(is_uniform).then_some(offset);
                    compute.set_bind_group(0, &group, offset.as_slice());
                    compute.dispatch_workgroups(columns as u32, rows as u32, 1);
                }
            }
        }
        #[cfg(test)]
        self.traffic.read.lock().unwrap().push(work.words());
        let mut bytes = 0;
        for (buffer, words) in work.results.iter().filter(|(_, words)| !words.is_empty()) {
            let length = 4 * words.len() as u64;
            encoder.copy_buffer_to_buffer(buffer, 4 * words.start as u64, staging, bytes, length);
            bytes += length;
        }
        let submission = unpanicked(|| self.queue.submit([encoder.finish()]))?;
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, ..bytes, move |outcome| drop(sender.send(outcome)));
        self.check().map(|()| Pending { submission, staging: staging.clone(), bytes, mapped })
    }

    fn bind_group(&self, pass: &Pass) -> wgpu::BindGroup {
        let resources = (0..).zip(pass.buffers.iter().map(binding_of));
        let entries: Vec<_> =
            resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pass.pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Waits for submitted work, and returns its results. They are copied, since wgpu frees a mapped buffer
    /// when any later call finds the device lost.
    pub fn finish(&self, pending: Pending, meter: &Meter) -> Result<Vec<u32>> {
        let began = Instant::now();
        while !self.wait(pending.submission.clone())? {
            if began.elapsed() > PATIENCE {
                meter.check()?;
            }
            // A driver may report a timeout without having waited.
            std::thread::sleep(Duration::from_millis(1));
            if began.elapsed() > TIMEOUT || self.acts_hung() {
                return Err(fault(format!("it gave no answer within {} s", TIMEOUT.as_secs())));
            }
        }
        self.check()?;
        pending.mapped.recv_timeout(TIMEOUT).map_err(fault)?.map_err(fault)?;
        let view = pending.staging.get_mapped_range(..pending.bytes).map_err(fault)?;
        let words = bytemuck::cast_slice(&view).to_vec();
        drop(view);
        pending.staging.unmap();
        Ok(words)
    }

    /// Waits a moment, and tells whether a submission, or else the latest, is done.
    fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<bool> {
        match unpanicked(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(WAIT) }))?
        {
            Ok(_) => Ok(!self.acts_hung()),
            Err(wgpu::PollError::Timeout) => Ok(false),
            Err(error) => Err(fault(error)),
        }
    }

    fn acts_hung(&self) -> bool {
        #[cfg(test)]
        return self.acts_hung;
        #[cfg(not(test))]
        false
    }
}

fn is_uniform(buffer: &wgpu::Buffer) -> bool {
    buffer.usage().contains(BufferUsages::UNIFORM)
}

/// A whole buffer, or as much of a uniform one as one run reads.
fn binding_of(buffer: &wgpu::Buffer) -> wgpu::BindingResource<'_> {
    let size = if is_uniform(buffer) {
        wgpu::BufferSize::new(buffer.size().min(UNIFORM_STRIDE as u64))
    } else {
        None
    };
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
}

impl Drop for Context {
    /// Dropping a queue waits for its work with no timeout, so one that is busy or lost is leaked.
    fn drop(&mut self) {
        if !matches!(self.wait(None), Ok(true)) {
            std::mem::forget((self.device.clone(), self.queue.clone()));
        }
    }
}

/// wgpu panics when it meets a device that was really lost. That is recovered from, so it is not printed.
fn unpanicked<T>(call: impl FnOnce() -> T) -> Result<T> {
    thread_local!(static EXPECTS_PANIC: Cell<bool> = const { Cell::new(false) });
    static QUIET_HOOK: Once = Once::new();
    if !std::thread::panicking() {
        QUIET_HOOK.call_once(|| {
            let usual = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                if !EXPECTS_PANIC.get() {
                    usual(panic);
                }
            }));
        });
    }
    EXPECTS_PANIC.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(call));
    EXPECTS_PANIC.set(false);
    outcome.map_err(|_| fault("the device was lost"))
}

/// A device error on one line.
pub fn fault(cause: impl ToString) -> Error {
    Error::Device(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}
