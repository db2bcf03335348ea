//! What a runtime sets up for one launch, and what its waves share.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use wavec_object::Kernel;

use super::Program;
use super::arguments::{Segment, Services};
use crate::check::Races;
use crate::fault::Error;
use crate::launch::{Argument, Launch, Observer};
use crate::state::barriers::{Barrier, ClusterBarriers};
use crate::state::global::Global;
use crate::state::global_sync::GlobalSync;
use crate::state::{PRIVATE_APERTURE, SHARED_APERTURE};

/// The most scratch that the hardware can give a lane.
const MAX_SCRATCH: u64 = 1 << 18;

/// What a launch has put in memory, and the sizes of its segments.
#[derive(Default)]
pub struct Setup {
    pub kernarg: Vec<u8>,
    pub kernarg_address: u64,
    pub packet_address: u64,
    pub queue_address: u64,
    pub lds_bytes: u32,
    /// In workgroups. One of each without clusters.
    pub cluster: [u32; 3],
    /// For each lane.
    pub scratch_bytes: u32,
    /// For each argument, where its buffer lies.
    pub buffers: Vec<Option<u64>>,
    /// All that is to be freed after the launch, even if setting up fails.
    pub allocations: Vec<u64>,
}

impl Setup {
    pub fn fill(
        &mut self,
        (kernel, program): (&Kernel, &Program),
        launch: &Launch,
        arguments: &[Argument],
        services: Services,
        memory: &mut Global,
    ) -> Result<(), Error> {
        check_shape(kernel, launch)?;
        self.cluster = cluster_of(kernel, launch)?;
        let descriptor = kernel.descriptor;
        let stack = if descriptor.uses_dynamic_stack { launch.dynamic_stack } else { 0 };
        let scratch = u64::from(descriptor.private_segment_size) + u64::from(stack);
        let scratch = if descriptor.enable_private_segment { scratch } else { 0 };
        if scratch > MAX_SCRATCH {
            return Err(Error::Invalid(format!(
                "each lane needs {scratch} bytes of scratch, and can have {MAX_SCRATCH}"
            )));
        }
        self.scratch_bytes = scratch.next_multiple_of(4) as u32;
        self.queue_address = self.add(memory, "the queue", &queue(), u64::MAX)?;
        let grid_barrier = match launch.is_cooperative {
            true => self.add(memory, "the grid's barrier", &grid_barrier(launch), GRID_BARRIER_COUNTER)?,
            false => 0,
        };
        let mut segment = Segment::new(kernel, launch, arguments)?;
        self.buffers = segment.place_buffers(memory, &mut self.allocations)?;
        segment.fill_explicit(&self.buffers)?;
        segment.fill_hidden(services, self.queue_address, grid_barrier);
        (self.kernarg, self.lds_bytes) = (segment.bytes, segment.lds_bytes);
        self.kernarg_address = self.add(memory, "the kernel's arguments", &self.kernarg.clone(), u64::MAX)?;
        let packet = self.packet(launch, program.base + kernel.descriptor_address);
        self.packet_address = self.add(memory, "the dispatch packet", &packet, u64::MAX)?;
        Ok(())
    }

    fn add(&mut self, memory: &mut Global, name: &str, bytes: &[u8], writable_from: u64) -> Result<u64, Error> {
        memory.add(name, bytes, writable_from).inspect(|&address| self.allocations.push(address))
    }

    fn packet(&self, launch: &Launch, kernel_object: u64) -> Vec<u8> {
        const KERNEL_DISPATCH: u32 = 2;
        let Launch { grid, block, .. } = launch;
        let mut dwords = vec![KERNEL_DISPATCH | launch.dimensions() << 16, block[0] | block[1] << 16, block[2]];
        dwords.extend((0..3).map(|axis| grid[axis] * block[axis]));
        dwords.extend([self.scratch_bytes, self.lds_bytes]);
        dwords.extend(
            [kernel_object, self.kernarg_address, 0, 0].iter().flat_map(|&value| [value as u32, (value >> 32) as u32]),
        );
        dwords.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}

/// Of the queue, code reads only the apertures.
fn queue() -> [u8; 256] {
    let mut queue = [0; 256];
    queue[0x40..0x44].copy_from_slice(&SHARED_APERTURE.to_le_bytes()[4..]);
    queue[0x44..0x48].copy_from_slice(&PRIVATE_APERTURE.to_le_bytes()[4..]);
    queue
}

const GRID_BARRIER_COUNTER: u64 = 32;

/// As ROCm's device library reads it: no barrier between devices, grid 0 of 1, no work-items before this grid's, the
/// work-items of all, the counter, and the workgroups.
fn grid_barrier(launch: &Launch) -> Vec<u8> {
    let items = launch.workgroups().saturating_mul(launch.block.iter().product::<u32>().into());
    [0, 1 << 32, 0, items, 0, launch.workgroups()].into_iter().flat_map(u64::to_le_bytes).collect()
}

fn check_shape(kernel: &Kernel, launch: &Launch) -> Result<(), Error> {
    let refuse = |message: String| Err(Error::Invalid(message));
    let items = launch.block.iter().fold(1u64, |count, &length| count.saturating_mul(length.into()));
    let most = match kernel.metadata.max_flat_workgroup_size {
        0 => 1024,
        most => most.min(1024),
    };
    let waves = items.div_ceil(kernel.target.wave_size.into()).saturating_mul(launch.workgroups());
    if items == 0 || launch.grid.contains(&0) {
        return refuse("the grid and the block must be at least 1 in each dimension".into());
    } else if items > most.into() {
        return refuse(format!("the block has {items} work-items, and the kernel was compiled for at most {most}"));
    } else if (0..3).any(|axis| launch.grid[axis].checked_mul(launch.block[axis]).is_none()) {
        return refuse("the grid has 2^32 work-items or more in one dimension".into());
    } else if launch.is_cooperative && waves > Launch::MOST_RESIDENT_WAVES as u64 {
        return refuse(format!("a cooperative launch has {waves} waves, and can have {}", Launch::MOST_RESIDENT_WAVES));
    }
    match kernel.metadata.reqd_workgroup_size {
        Some([x, y, z]) if [x, y, z] != launch.block => refuse(format!("the kernel requires a block of {x},{y},{z}")),
        _ => Ok(()),
    }
}

fn cluster_of(kernel: &Kernel, launch: &Launch) -> Result<[u32; 3], Error> {
    let required = kernel.metadata.cluster_dims;
    let sizes @ [x, y, z] = launch.cluster.or(required).unwrap_or([1; 3]);
    let most = if kernel.target.has_feature(wavec_isa::Feature::Clusters) { 16 } else { 1 };
    Err(Error::Invalid(match required {
        Some(required @ [x, y, z]) if required != sizes => format!("the kernel requires clusters of {x},{y},{z}"),
        _ if !(1..=most).contains(&x.saturating_mul(y).saturating_mul(z)) => {
            format!("a cluster of {x},{y},{z} must have from 1 to {most} workgroups on this processor")
        }
        _ if (0..3).any(|axis| !launch.grid[axis].is_multiple_of(sizes[axis])) => {
            format!("the grid must be made of whole clusters of {x},{y},{z} workgroups")
        }
        _ => return Ok(sizes),
    }))
}

/// One run of a launch.
pub struct Dispatch<'a> {
    pub launch: &'a Launch,
    pub observer: &'a dyn Observer,
    pub races: Races<'a>,
    pub kernel: &'a Kernel,
    pub program: &'a Program,
    pub setup: &'a Setup,
    /// A wave holds it for a turn. Only the device's `malloc` and `free` change it.
    pub memory: &'a RwLock<Global>,
    pub global_sync: GlobalSync,
    pub cluster_barriers: ClusterBarriers,
}

impl Dispatch<'_> {
    pub fn memory(&self) -> RwLockReadGuard<'_, Global> {
        self.memory.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Firmware that preloads arguments skips the code that would load them.
    pub fn first_pc(&self) -> u32 {
        let has_fallback = self.kernel.target.has_feature(wavec_isa::Feature::PreloadFallback);
        let skipped = if has_fallback && self.kernel.descriptor.user_sgprs.preload_length > 0 { 256 } else { 0 };
        (self.kernel.entry_address as u32).wrapping_add(skipped)
    }

    pub fn workgroups(&self) -> u64 {
        self.launch.workgroups()
    }

    pub fn cluster_size(&self) -> u32 {
        self.setup.cluster.iter().product()
    }

    /// The id of a workgroup's cluster, and its place in that.
    pub fn position_of(&self, workgroup: u64) -> [[u32; 3]; 2] {
        let id = |number: u64, [x, y]: [u64; 2]| [number % x, number / x % y, number / x / y].map(|index| index as u32);
        let (sizes, size) = (self.setup.cluster, u64::from(self.cluster_size()));
        let clusters = [0, 1].map(|axis| (self.launch.grid[axis] / sizes[axis]).into());
        [id(workgroup / size, clusters), id(workgroup % size, [sizes[0].into(), sizes[1].into()])]
    }

    /// `None` without clusters.
    pub fn with_cluster_barrier<T>(&self, workgroup: u64, act: impl FnOnce(&mut Barrier) -> T) -> Option<T> {
        let size = self.cluster_size();
        (size > 1).then(|| self.cluster_barriers.with(workgroup / u64::from(size), size, act))
    }

    pub fn waves_in_workgroup(&self) -> usize {
        self.launch.block.iter().product::<u32>().div_ceil(self.kernel.target.wave_size.into()) as usize
    }
}
