//! What kind of instruction an opcode is.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct OpFlags: u64 {
        const SALU = 1 << 0;
        const VALU = 1 << 1;
        const SOP1 = 1 << 2;
        const SOP2 = 1 << 3;
        const SOPC = 1 << 4;
        const SOPK = 1 << 5;
        const SOPP = 1 << 6;
        const VOP1 = 1 << 7;
        const VOP2 = 1 << 8;
        /// A compare in a 32-bit, DPP or SDWA form. `COMPARE` covers every form.
        const VOPC = 1 << 9;
        /// Also set for `VOP3P`.
        const VOP3 = 1 << 10;
        const VOP3P = 1 << 11;
        const VOPD = 1 << 12;
        const SDWA = 1 << 13;
        const DPP = 1 << 14;
        const TRANS = 1 << 15;
        const SMEM = 1 << 16;
        const DS = 1 << 17;
        const BUFFER = 1 << 18;
        const TYPED_BUFFER = 1 << 19;
        /// An access through a flat pointer. `GLOBAL` and `SCRATCH` opcodes do not have it.
        const FLAT = 1 << 20;
        const GLOBAL = 1 << 21;
        const SCRATCH = 1 << 22;
        const GWS = 1 << 23;
        const SPILL = 1 << 24;
        const VM_CNT = 1 << 25;
        const LGKM_CNT = 1 << 26;
        const VOP3_OPSEL = 1 << 27;
        const PACKED = 1 << 28;
        /// Rounds by the mode for doubles and halves.
        const DOUBLE_ROUNDING = 1 << 29;
        /// An MFMA, or a move to or from an AGPR.
        const MAI = 1 << 30;
        /// Includes the sparse ones.
        const MFMA = 1 << 31;
        /// An MFMA on doubles.
        const DGEMM = 1 << 32;
        /// An MFMA that gfx942 and gfx950 run on their XDL unit.
        const XDL = 1 << 33;
        const WMMA = 1 << 34;
        const SWMMAC = 1 << 35;
        const DOT = 1 << 36;
        /// Some operands are halves of VGPRs.
        const TRUE16 = 1 << 37;
        /// A load into half a register, which keeps the other half without reading it.
        const TIED_SOURCE_NOT_READ = 1 << 38;
        const MAY_LOAD = 1 << 39;
        const MAY_STORE = 1 << 40;
        const ATOMIC = 1 << 41;
        const ATOMIC_RETURN = 1 << 42;
        const FLOAT_ATOMIC = 1 << 43;
        const SIDE_EFFECTS = 1 << 44;
        const CONVERGENT = 1 << 45;
        const BRANCH = 1 << 46;
        const TERMINATOR = 1 << 47;
        const NO_FALLTHROUGH = 1 << 48;
        const CALL = 1 << 49;
        const RETURN = 1 << 50;
        /// Emits no bytes.
        const META = 1 << 51;
        const VARIADIC = 1 << 52;
        const COMPARE = 1 << 53;
        const MOVE_IMMEDIATE = 1 << 54;
        /// This flag and those after it describe implicit operands only.
        const READS_SCC = 1 << 55;
        const WRITES_SCC = 1 << 56;
        const READS_VCC = 1 << 57;
        const WRITES_VCC = 1 << 58;
        const READS_M0 = 1 << 59;
        const WRITES_M0 = 1 << 60;
        const READS_EXEC = 1 << 61;
        const WRITES_EXEC = 1 << 62;
        const READS_MODE = 1 << 63;
    }
}

impl OpFlags {
    /// Test these sets with `intersects`.
    pub const ANY_FLAT: OpFlags = OpFlags::FLAT.union(OpFlags::GLOBAL).union(OpFlags::SCRATCH);
    pub const VMEM: OpFlags = OpFlags::ANY_FLAT.union(OpFlags::BUFFER);
    pub const MEMORY: OpFlags = OpFlags::VMEM.union(OpFlags::DS).union(OpFlags::SMEM);

    /// A load from memory straight into LDS. As in LLVM, these also count as `VALU`.
    #[inline]
    pub const fn is_lds_dma(self) -> bool {
        self.contains(OpFlags::VALU) && self.intersects(OpFlags::VMEM)
    }
}
