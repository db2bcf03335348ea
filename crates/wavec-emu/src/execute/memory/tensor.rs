//! The tensor data mover: one instruction copies a tile of up to five dimensions to or from LDS, whatever `exec` is.

use wavec_isa::{Bank, Operation};

use super::Port;
use super::arrival::arrive;
use super::port::{Data, Space};
use crate::check::{AccessKind, Accessor, Copier};
use crate::fault::{FaultKind, Outcome, Stop};
use crate::state::SHARED_APERTURE;
use crate::state::operands::Operands;

/// Where each group of the descriptor starts, in dwords, and where the last ends.
const GROUPS: [usize; 5] = [0, 4, 12, 16, 20];

pub struct TensorCopy {
    /// The first SGPR of each group that is given. The others are zero.
    groups: Vec<usize>,
    is_load: bool,
}

struct Descriptor([u32; 20]);

/// In elements.
#[derive(Clone, Copy)]
struct Dimension {
    /// From the tile's start to the tensor's end.
    extent: u64,
    tile: u64,
    stride: u64,
}

impl Descriptor {
    fn field(&self, group: usize, first: usize, bits: u32) -> u64 {
        let dwords = self.0[GROUPS[group] + first / 32..].iter().take(3);
        (dwords.rfold(0, |all, &dword| all << 32 | u128::from(dword)) >> (first % 32)) as u64 & ((1 << bits) - 1)
    }

    fn has(&self, group: usize, bit: usize) -> bool {
        self.field(group, bit, 1) != 0
    }

    /// The innermost first. A tile of zero marks one that is not used.
    fn dimensions(&self) -> [Dimension; 5] {
        let dimension = |(group, extent), (tile_group, tile), stride| Dimension {
            extent: self.field(group, extent, 32),
            tile: self.field(tile_group, tile, 16),
            stride,
        };
        [
            dimension((1, 48), (1, 112), 1),
            dimension((1, 80), (1, 128), self.field(1, 160, 48)),
            dimension((2, 0), (1, 144), self.field(1, 208, 48)),
            dimension((2, 32), (2, 112), self.field(2, 64, 48)),
            dimension((3, 48), (3, 80), self.field(3, 0, 48)),
        ]
    }

    /// For each row of the tile, the elements from the tile's address to it, unless it is outside the tensor.
    fn rows(&self) -> Box<dyn Iterator<Item = Option<u64>> + '_> {
        let [_, outer @ ..] = self.dimensions();
        let step = |Dimension { extent, stride, .. }, index: u64| (index < extent).then(|| index.wrapping_mul(stride));
        if self.has(0, 31) {
            // A gather lists its rows in the last two groups.
            let bits = if self.has(0, 30) { 32 } else { 16 };
            let listed = (0..256).step_by(bits).take(outer[0].tile as usize);
            return Box::new(listed.map(move |first| step(outer[0], self.field(2, first, bits as u32))));
        }
        let used = move || outer.into_iter().filter(|dimension| dimension.tile > 0);
        Box::new((0..used().fold(1u64, |rows, it| rows.saturating_mul(it.tile))).map(move |mut row| {
            used().try_fold(0u64, |distance, dimension| {
                let index = row % dimension.tile;
                row /= dimension.tile;
                Some(distance.wrapping_add(step(dimension, index)?))
            })
        }))
    }

    /// In bytes: how much is written between two gaps, and the size of each.
    fn padding(&self) -> Option<(u64, u64)> {
        self.has(1, 20).then(|| (8 << self.field(1, 22, 3), 4 * (self.field(1, 25, 7) + 1)))
    }
}

impl TensorCopy {
    pub fn of(operands: Operands) -> Option<TensorCopy> {
        use Operation::*;
        let is_load = match operands.operation() {
            TENSOR_LOAD_TO_LDS | TENSOR_LOAD_TO_LDS_D2 => true,
            TENSOR_STORE_FROM_LDS | TENSOR_STORE_FROM_LDS_D2 => false,
            _ => return None,
        };
        let registers = operands.instruction.operands().iter().filter_map(|operand| operand.reg());
        let groups = registers.take_while(|&reg| reg.bank() == Bank::Sgpr && reg < wavec_isa::Reg::M0);
        Some(TensorCopy { groups: groups.map(|reg| reg.0.into()).collect(), is_load })
    }

    pub fn execute(&self, port: &mut Port) -> Outcome {
        let mut descriptor = Descriptor([0; _]);
        for (&first, bounds) in self.groups.iter().zip(GROUPS.windows(2)) {
            for (register, dword) in (first..).zip(&mut descriptor.0[bounds[0]..bounds[1]]) {
                port.wave.shadow.require_scalar(
                    register,
                    "a tensor's descriptor",
                    &port.dispatch.program.allocation,
                )?;
                *dword = port.wave.registers.scalar[register];
            }
        }
        // A count of zero turns the instruction off.
        let is_on = descriptor.field(0, 0, 2) != 0;
        if is_on {
            self.copy(port, &descriptor)?;
        }
        port.wave.flights.start_copy(Copier::Tensors);
        if is_on && descriptor.has(1, 18) {
            port.wave.flights.wait_for_copies(Copier::Tensors, 0);
            arrive(port, SHARED_APERTURE | (8 * descriptor.field(1, 32, 16)), 1, 0)?;
        }
        Ok(())
    }

    /// Outside the tensor, a load gives zeros and a store does nothing.
    fn copy(&self, port: &mut Port, descriptor: &Descriptor) -> Outcome {
        if descriptor.has(1, 19) {
            return Err(Stop::new(FaultKind::Unsupported, "the emulator does not model a tensor copy that iterates"));
        }
        let (element, [Dimension { extent, tile, .. }, ..]) =
            (1 << descriptor.field(1, 16, 2), descriptor.dimensions());
        let (interval, gap) = descriptor.padding().filter(|_| self.is_load).unwrap_or((u64::MAX, 0));
        let (start, base, row_bytes) = (descriptor.field(0, 32, 32), descriptor.field(0, 64, 57), tile * element);
        let by = Accessor::new(port.wave.progress(), AccessKind::FromMemory(Copier::Tensors), &port.dispatch.races);
        for (index, distance) in (0..).zip(descriptor.rows()).take_while(|_| row_bytes > 0) {
            if index * row_bytes > port.dispatch.kernel.target.max_lds_bytes().into() {
                return Err(Stop::new(FaultKind::OutOfBounds, "a tensor's tile is larger than any LDS"));
            }
            let (inside, mut done) = (distance.map_or(0, |_| extent.min(tile) * element), 0);
            let row = base.wrapping_add(distance.unwrap_or(0).wrapping_mul(element));
            while done < if self.is_load { row_bytes } else { inside } {
                let position = index * row_bytes + done;
                let run = (if done < inside { inside } else { row_bytes } - done).min(interval - position % interval);
                let bytes = 1 << run.min(16).ilog2();
                let local = SHARED_APERTURE | (start + position + position / interval * gap) & 0xffff_ffff;
                let global = row.wrapping_add(done);
                if done < inside && Space::of(global) != Space::Global {
                    return Err(Stop::new(
                        FaultKind::OutOfBounds,
                        format!("the tensor at {global:#x} is not in global memory"),
                    ));
                }
                let (from, to) = if self.is_load { (global, local) } else { (local, global) };
                let data = if done < inside { port.read(from, bytes, 0, &by)? } else { Data::default() };
                port.write(to, bytes, &data, 0, &by)?;
                done += bytes as u64;
            }
        }
        Ok(())
    }
}
