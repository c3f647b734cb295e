//! Finding and choosing adapters.

use crate::engine::Device;
use crate::error::{Result, invalid, require};
use wgpu::DeviceType;

/// A GPU, or a driver that imitates one, as one graphics API shows it.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub(super) raw: wgpu::Adapter,
    info: wgpu::AdapterInfo,
    /// How many adapters before it look the same. Some drivers give no PCI address, or one for all equal cards.
    twins_before: usize,
}

impl Adapter {
    /// All adapters, the likely fastest first.
    pub fn all() -> Vec<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor.with_env());
        let found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
        let mut adapters: Vec<Self> = Vec::new();
        for raw in found {
            let info = raw.get_info();
            let twins_before = adapters.iter().filter(|other| other.info == info).count();
            adapters.push(Self { raw, info, twins_before });
        }
        adapters.sort_by_key(|adapter| match adapter.info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        adapters
    }

    /// The adapters that `wanted` means: an index, a PCI address, part of a name, or `all`.
    pub fn select(adapters: &[Self], wanted: &str) -> Result<Vec<Self>> {
        if wanted.eq_ignore_ascii_case("all") {
            // One card may appear under both Vulkan and DX12, so keep to one API.
            let hardware: Vec<_> = adapters.iter().filter(|adapter| !adapter.is_software()).collect();
            require!(!hardware.is_empty(), "`device = all` found no hardware GPU; see `devices()`");
            return Ok(hardware
                .iter()
                .filter(|adapter| adapter.info.backend == hardware[0].info.backend)
                .copied()
                .cloned()
                .collect());
        }
        let by_index =
            wanted.parse().ok().filter(|_| wanted.len() <= 2).map(|index: usize| adapters.get(index));
        let is_meant = |adapter: &&Self| {
            adapter.name().to_lowercase().contains(&wanted.to_lowercase())
                || pci_address(wanted)
                    .is_some_and(|address| pci_address(adapter.pci_address()) == Some(address))
        };
        let found = by_index.unwrap_or_else(|| adapters.iter().find(is_meant));
        Ok(vec![found.ok_or_else(|| invalid!("no such device: {wanted:?}; see `devices()`"))?.clone()])
    }

    /// Whether two searches for adapters have found the same one.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.info == other.info && self.twins_before == other.twins_before
    }

    /// The most chains of this size that one batch should have.
    pub(super) fn most_chains(&self, chain_bytes: usize) -> usize {
        most_chains(self.info.device_type, &self.raw.limits(), chain_bytes)
    }

    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Its place on the PCI bus, or nothing if the driver does not say.
    pub fn pci_address(&self) -> &str {
        &self.info.device_pci_bus_id
    }

    /// The graphics API, and the driver with its version.
    pub fn driver(&self) -> String {
        format!("{:?}, {} {}", self.info.backend, self.info.driver, self.info.driver_info).trim().to_owned()
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Whether it is a card with memory of its own.
    pub(super) fn is_discrete(&self) -> bool {
        self.info.device_type == DeviceType::DiscreteGpu
    }

    /// Whether its shaders can use 64-bit integers.
    pub fn has_u64(&self) -> bool {
        self.raw.features().contains(wgpu::Features::SHADER_INT64)
    }

    /// The workgroup memory that one workgroup may use.
    pub fn workgroup_bytes(&self) -> usize {
        self.raw.limits().max_compute_workgroup_storage_size as usize
    }

    /// How results name it.
    pub fn device(&self) -> Device {
        let kind = if self.is_software() { ", a software adapter" } else { "" };
        let twin = if self.twins_before > 0 { format!(" #{}", self.twins_before + 1) } else { String::new() };
        Device {
            backend: "gpu".into(),
            name: format!("{}{twin}{kind}", self.name()),
            software: self.is_software(),
        }
    }
}

/// wgpu does not tell how much memory a device has, and the host keeps and saves a copy of the states. So a batch takes
/// a modest size, unless a card with memory of its own would then have too few chains to be full.
fn most_chains(kind: DeviceType, limits: &wgpu::Limits, chain_bytes: usize) -> usize {
    const FILLING_CHAINS: usize = 1 << 15;
    let (bytes, chains) = match kind {
        DeviceType::Cpu => (16 << 20, 1 << 15),
        DeviceType::DiscreteGpu => ((FILLING_CHAINS * chain_bytes).clamp(256 << 20, 512 << 20), 1 << 20),
        _ => (256 << 20, 1 << 19),
    };
    // The results of a submission may have a few words more than its observations.
    let allowed = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size / 2) as usize;
    let in_one_dispatch = 32 * limits.max_compute_workgroups_per_dimension as usize;
    (bytes.min(allowed) / chain_bytes).min(chains).min(in_one_dispatch)
}

/// Domain, bus, device and function, as numbers: nvidia-smi pads them more than wgpu does.
fn pci_address(text: &str) -> Option<[u32; 4]> {
    let parts: Option<Vec<_>> =
        text.split([':', '.']).map(|part| u32::from_str_radix(part.trim(), 16).ok()).collect();
    parts?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_follows_the_kind_of_device_and_stays_within_its_limits() {
        let card = wgpu::Limits {
            max_storage_buffer_binding_size: 1 << 31,
            max_buffer_size: 1 << 32,
            ..Default::default()
        };
        let on = |kind, limits: &wgpu::Limits| {
            [128, 8 << 10, 256 << 10].map(|bytes| most_chains(kind, limits, bytes))
        };
        assert_eq!(on(DeviceType::DiscreteGpu, &card), [1 << 20, 1 << 15, 2048]);
        assert_eq!(on(DeviceType::IntegratedGpu, &card), [1 << 19, 1 << 15, 1024]);
        assert_eq!(on(DeviceType::DiscreteGpu, &wgpu::Limits::default()), [1 << 20, 1 << 14, 512]);
    }

    #[test]
    fn pci_addresses_match_across_spellings() {
        assert_eq!(pci_address("00000000:3B:00.0"), Some([0, 0x3b, 0, 0]));
        assert_eq!(pci_address("0000:3b:00.0"), Some([0, 0x3b, 0, 0]));
        assert_eq!(pci_address("H100"), None);
    }
}
