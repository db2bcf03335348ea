//! Instructions that steer a wave, and compute nothing.

use wavec_isa::{Feature, OpFlags, Operation, Role, Waits};

use super::meeting::Meeting;
use crate::check::Copier;
use crate::state::operands::{Operands, Uniform};
use crate::state::registers::{EXEC, SCC, VCC};
use crate::table::one_of;

#[derive(Clone, Copy, Debug)]
pub enum Control {
    /// Also hints, and cache control: there are no caches here.
    Nothing,
    /// Taken if the condition's being nonzero is as `when` says.
    Branch {
        condition: Uniform,
        when: bool,
        target: u32,
        link: Option<usize>,
    },
    Jump {
        address: Uniform,
        link: Option<usize>,
    },
    Wait(Waits),
    /// Until only so many asynchronous copies are in flight.
    WaitForCopies(Copier, u32),
    Meeting(Meeting),
    Barrier {
        signal: bool,
        wait: bool,
        tells_first: bool,
    },
    /// Reads a clock into that register.
    Clock {
        result: usize,
        /// The clock's dwords to read.
        first: usize,
        dwords: usize,
    },
    /// An instruction of the global wave sync, with its offset and the register of its count.
    GlobalSync {
        offset: u32,
        row: Option<usize>,
    },
    Sleep,
    Trap,
    End,
}

impl Control {
    pub fn of(operands: Operands, next_pc: u32) -> Option<Control> {
        use Operation::*;
        let immediate = operands.constant(Role::Simm16).unwrap_or(0) as u16;
        let (target, link) =
            (next_pc.wrapping_add_signed(4 * i32::from(immediate as i16)), operands.scalar(Role::Sdst));
        let branch = |condition: Uniform, when: bool| Control::Branch { condition, when, target, link };
        let clock = |first| Some(Control::Clock { result: link?, first, dwords: operands.dwords(Role::Sdst) });
        let is_workgroup_barrier = operands.constant(Role::Src0).map_or(immediate, |id| id as u16) == u16::MAX;
        let has = |feature| operands.target().has_feature(feature);
        Some(match operands.operation() {
            S_BRANCH | S_CALL_B64 => branch(Uniform::Constant(1), true),
            S_CBRANCH_SCC0 => branch(Uniform::Dword(SCC), false),
            S_CBRANCH_SCC1 => branch(Uniform::Dword(SCC), true),
            S_CBRANCH_VCCZ => branch(Uniform::IsZero(VCC), true),
            S_CBRANCH_VCCNZ => branch(Uniform::IsZero(VCC), false),
            S_CBRANCH_EXECZ => branch(Uniform::IsZero(EXEC), true),
            S_CBRANCH_EXECNZ => branch(Uniform::IsZero(EXEC), false),
            S_SETPC_B64 | S_SWAPPC_B64 | SI_CALL | SI_TCRETURN | SI_TCRETURN_GFX => {
                Control::Jump { address: operands.uniform(Role::Src0)?, link }
            }
            S_BARRIER => Control::Barrier { signal: true, wait: true, tells_first: false },
            S_BARRIER_SIGNAL_IMM if is_workgroup_barrier => {
                Control::Barrier { signal: true, wait: false, tells_first: false }
            }
            S_BARRIER_SIGNAL_ISFIRST_IMM if is_workgroup_barrier => {
                Control::Barrier { signal: true, wait: false, tells_first: true }
            }
            S_BARRIER_WAIT if is_workgroup_barrier => {
                Control::Barrier { signal: false, wait: true, tells_first: false }
            }
            S_MEMTIME | S_MEMREALTIME | S_GET_SHADER_CYCLES_U64 => clock(0)?,
            // The message that asks for the time, and the registers that count cycles.
            S_SENDMSG_RTN_B32 | S_SENDMSG_RTN_B64 if operands.constant(Role::Src0) == Some(0x83) => clock(0)?,
            S_GETREG_B32 if has(Feature::CycleRegister) && immediate & 63 == 29 => clock(0)?,
            S_GETREG_B32 if has(Feature::WideCycleRegister) && immediate & 63 == 30 => clock(1)?,
            S_WAIT_ASYNCCNT => Control::WaitForCopies(Copier::Lanes, (immediate & 63).into()),
            S_WAIT_TENSORCNT => Control::WaitForCopies(Copier::Tensors, (immediate & 63).into()),
            _ if let Some(meeting) = Meeting::of(operands) => Control::Meeting(meeting),
            // The check of hazards follows `xcnt`.
            S_WAIT_XCNT | S_SETPRIO_INC_WG => Control::Nothing,
            S_ADD_PC_I64 => {
                let target = next_pc.wrapping_add(operands.constant(Role::Src0)? as u32);
                Control::Branch { condition: Uniform::Constant(1), when: true, target, link: None }
            }
            S_SLEEP | S_SLEEP_VAR => Control::Sleep,
            // Trap 3 is for a debugger, and goes on without one.
            S_TRAP if immediate == 3 => Control::Nothing,
            S_TRAP | S_SETHALT | S_SENDMSGHALT | S_CODE_END => Control::Trap,
            S_ENDPGM | S_ENDPGM_SAVED => Control::End,
            S_WAIT_IDLE => {
                let mut waits = Waits::NONE;
                wavec_isa::Counter::ALL.into_iter().for_each(|counter| waits.require(counter, 0));
                Control::Wait(waits)
            }
            S_NOP | S_VERSION | V_NOP | DS_NOP | S_CLAUSE | S_DELAY_ALU | S_WAITCNT_DEPCTR | S_SETPRIO | S_SENDMSG
            | S_WAKEUP | S_ICACHE_INV | S_INST_PREFETCH | S_INCPERFLEVEL | S_DECPERFLEVEL | S_TTRACEDATA
            | S_TTRACEDATA_IMM | S_WAIT_EVENT | V_PIPEFLUSH | V_CLREXCP => Control::Nothing,
            _ if operands.is(OpFlags::GWS) => {
                Control::GlobalSync { offset: operands.offset() as u32, row: operands.row(Role::Data0) }
            }
            _ if operands.is(OpFlags::MEMORY) && is_cache_control(operands.operation()) => Control::Nothing,
            operation => Control::Wait(Waits::of(operation, immediate, operands.target())?),
        })
    }
}

fn is_cache_control(operation: Operation) -> bool {
    one_of! { operation;
        BUFFER_GL0_INV | BUFFER_GL1_INV | BUFFER_INV | BUFFER_INVL2 | BUFFER_WBINVL1 | BUFFER_WBINVL1_VOL | BUFFER_WBL2
        | GLOBAL_INV | GLOBAL_WB | GLOBAL_WBINV | S_ATC_PROBE | S_ATC_PROBE_BUFFER | S_ATC_PROBE_BUFFER_OPT
        | S_ATC_PROBE_OPT | S_BUFFER_PREFETCH_DATA | S_DCACHE_DISCARD | S_DCACHE_DISCARD_X2 | S_DCACHE_INV
        | S_DCACHE_INV_VOL | S_DCACHE_WB | S_DCACHE_WB_VOL | S_GL1_INV | S_PREFETCH_DATA | S_PREFETCH_DATA_PC_REL
        | S_PREFETCH_INST | S_PREFETCH_INST_PC_REL | FLAT_PREFETCH_B8 | GLOBAL_PREFETCH_B8
    }
}
