//! How many registers and how much LDS a wave may have, and how many waves then fit.

use crate::{Bank, Generation, Processor, Target};

impl Target {
    /// The most waves on one SIMD.
    #[inline]
    pub const fn max_waves(self) -> u32 {
        match self.processor {
            Processor::Gfx900 => 10,
            _ if self.is_cdna() => 8,
            _ => 16,
        }
    }

    /// SIMDs that share one LDS, and so one workgroup.
    #[inline]
    pub const fn simds_per_workgroup(self) -> u32 {
        if self.is_rdna() && self.cu_mode { 2 } else { 4 }
    }

    /// VGPRs on one SIMD, to share between its waves. On CDNA the AGPRs come out of these too.
    #[inline]
    pub const fn vgprs_per_simd(self) -> u32 {
        match self.processor {
            Processor::Gfx900 => 256,
            Processor::Gfx90a | Processor::Gfx942 | Processor::Gfx950 => 512,
            Processor::Gfx1030 => 1024 / self.mask_dwords() as u32,
            Processor::Gfx1100 | Processor::Gfx1201 => 1536 / self.mask_dwords() as u32,
        }
    }

    /// The hardware hands out VGPRs in multiples of this.
    #[inline]
    pub const fn vgpr_allocation_granule(self) -> u32 {
        self.vgprs_per_simd() / 64
    }

    /// The kernel descriptor counts VGPRs in multiples of this.
    #[inline]
    pub const fn vgpr_encoding_granule(self) -> u32 {
        if self.is_cdna() || self.wave_size == 32 { 8 } else { 4 }
    }

    /// The most VGPRs and AGPRs, together, that one wave can have.
    #[inline]
    pub const fn addressable_vgprs(self) -> u32 {
        if self.is_cdna() { 512 } else { 256 }
    }

    /// On CDNA, `vgprs` counts the VGPRs rounded up to four, and the AGPRs.
    pub fn waves_for_vgprs(self, vgprs: u32) -> u32 {
        let allocated = vgprs.max(1).next_multiple_of(self.vgpr_allocation_granule());
        (self.vgprs_per_simd() / allocated).clamp(1, self.max_waves())
    }

    pub fn vgprs_for_waves(self, waves: u32) -> u32 {
        let share = self.vgprs_per_simd() / waves.clamp(1, self.max_waves());
        (share - share % self.vgpr_allocation_granule()).min(self.addressable_vgprs())
    }

    /// SGPRs from `s0` that code may use freely.
    #[inline]
    pub const fn addressable_sgprs(self) -> u32 {
        if self.is_rdna() { 106 } else { 102 }
    }

    /// `sgprs` counts VCC and the other extra SGPRs too. Only gfx9 has too few for every wave.
    pub fn waves_for_sgprs(self, sgprs: u32) -> u32 {
        let waves = match sgprs {
            _ if self.is_rdna() => u32::MAX,
            0..=80 => 10,
            81..=88 => 9,
            89..=100 => 8,
            _ => 7,
        };
        waves.min(self.max_waves())
    }

    /// The most LDS that one workgroup can have, in bytes.
    #[inline]
    pub const fn max_lds_bytes(self) -> u32 {
        if matches!(self.processor, Processor::Gfx950) { 160 << 10 } else { 64 << 10 }
    }

    /// The LDS that the SIMDs of one workgroup share with other workgroups, in bytes.
    #[inline]
    pub const fn shared_lds_bytes(self) -> u32 {
        self.max_lds_bytes() * if self.is_rdna() && !self.cu_mode { 2 } else { 1 }
    }

    /// A tuple's first register must be a multiple of this.
    #[inline]
    pub const fn alignment(self, bank: Bank, dwords: u8) -> u8 {
        match (bank, dwords) {
            (_, 0 | 1) => 1,
            (Bank::Sgpr, 2) => 2,
            (Bank::Sgpr, _) => 4,
            _ => 1 + self.is_cdna() as u8,
        }
    }

    /// How many different SGPRs and literals one vector instruction may read.
    #[inline]
    pub fn constant_bus_limit(self, operation: crate::Operation) -> usize {
        use crate::Operation::{V_ASHRREV_I64, V_LSHLREV_B64, V_LSHRREV_B64};
        let is_wide_shift = matches!(operation, V_LSHLREV_B64 | V_LSHRREV_B64 | V_ASHRREV_I64);
        if self.generation() == Generation::Gfx9 || is_wide_shift { 1 } else { 2 }
    }
}
