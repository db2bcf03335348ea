//! Which registers a function may use.

use wavec_isa::{Bank, Feature, OpFlags, Reg};
use wavec_mir::{Function, RegSet};

use crate::Options;
use crate::abi::convention::{self, SCRATCH_SGPRS};

/// The convention may take more registers than a caller asks for, and reloads need this many beside those.
const RELOAD_ROOM: u16 = 8;

/// How many registers of each bank a function may take and still run the waves that it asks for.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
}

impl Budget {
    pub fn new(function: &Function, options: &Options) -> Budget {
        let target = function.target;
        let file = target.vgprs_for_waves(function.waves.0.into()) as u16;
        let least = if function.callees.is_empty() { 0 } else { passed_vgprs(function) + RELOAD_ROOM };
        let file = file.min(options.max_vgprs.unwrap_or(u16::MAX)).max(least);
        // LLVM's callees save some of the VGPRs past 256 and wavec's use none, so either may call the other.
        let file = if function.is_kernel() { file } else { file.min(Reg::PER_BANK) };
        let vgprs = file.min(function.max_vgprs).max(least).min(target.register_count(Bank::Vgpr));
        let sgprs = target.register_count(Bank::Sgpr);
        let sgprs = options.max_sgprs.map_or(sgprs, |limit| limit.min(sgprs)).min(function.max_sgprs);
        // A callee's AGPRs would count against every kernel that reaches it.
        let agprs = if function.is_kernel() {
            file.saturating_sub(if target.has_separate_agprs() { 0 } else { vgprs.next_multiple_of(4) })
                .min(function.max_agprs)
                .min(target.register_count(Bank::Agpr))
        } else {
            0
        };
        Budget { sgprs, vgprs, agprs }
    }

    /// Among the first 256.
    pub fn allocatable(self, function: &Function, bank: Bank) -> RegSet {
        match bank {
            Bank::Vgpr => {
                RegSet::range(0..self.vgprs)
                    & !function.whole_wave_registers.iter().map(|reg| reg.index()).collect::<RegSet>()
                    & !convention::agpr_gateway(function.target).iter().map(|reg| reg.index()).collect::<RegSet>()
            }
            Bank::Agpr => RegSet::range(0..self.agprs),
            Bank::Sgpr => {
                let vcc = Reg::VCC_LO.0..Reg::VCC_LO.0 + u16::from(function.target.mask_dwords());
                let mut reserved = RegSet::range(SCRATCH_SGPRS.0..SCRATCH_SGPRS.0 + 2);
                if !function.target.has_feature(Feature::ArchitectedScratch) {
                    reserved |= RegSet::range(0..4);
                }
                if convention::has_stack_pointer(function) {
                    reserved |= RegSet::range(convention::STACK_POINTER.0..convention::FRAME_POINTER.0 + 1);
                }
                (RegSet::range(0..self.sgprs) | RegSet::range(vcc)) & !reserved
            }
        }
    }
}

fn passed_vgprs(function: &Function) -> u16 {
    let calls = function.insts().filter(|inst| inst.is(OpFlags::CALL));
    let passed = calls.flat_map(|call| &call.operands).filter_map(|operand| operand.physical());
    passed.filter(|(first, _)| first.bank() == Bank::Vgpr).map(|(first, _)| first.index() + 1).max().unwrap_or(0)
}
