//! How many registers and how much LDS a wave may have, and how many waves then fit.

use crate::{Bank, Feature, Reg, Target};

/// What one workgroup takes of the things that limit how many run at once.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub waves: u32,
    /// Of each wave, as [`Target::waves_for_vgprs`] counts them.
    pub vgprs: u32,
    /// Of each wave, with VCC and the other extra ones.
    pub sgprs: u32,
    pub lds_bytes: u32,
}

impl Target {
    /// The most waves on one SIMD.
    #[inline]
    pub const fn max_waves(self) -> u32 {
        self.description().registers.waves_per_simd as u32
    }

    /// SIMDs that share one LDS, and so one workgroup.
    #[inline]
    pub const fn simds_per_workgroup(self) -> u32 {
        if self.has_feature(Feature::WorkgroupProcessors) && self.cu_mode { 2 } else { 4 }
    }

    /// VGPRs on one SIMD, to share between its waves. On CDNA the AGPRs come out of these too.
    #[inline]
    pub const fn vgprs_per_simd(self) -> u32 {
        self.description().registers.vgprs_per_simd as u32 * 2 / self.mask_dwords() as u32
    }

    /// The hardware hands out VGPRs in multiples of this.
    #[inline]
    pub const fn vgpr_allocation_granule(self) -> u32 {
        self.vgprs_per_simd() / self.description().registers.vgpr_blocks as u32
    }

    /// The kernel descriptor counts VGPRs in multiples of this.
    #[inline]
    pub const fn vgpr_encoding_granule(self) -> u32 {
        match self.has_feature(Feature::UnifiedVgprs) || self.wave_size == 32 {
            true if self.has_feature(Feature::VgprBanks) => 16,
            true => 8,
            false => 4,
        }
    }

    /// The most VGPRs and AGPRs, together, that one wave can have.
    #[inline]
    pub const fn addressable_vgprs(self) -> u32 {
        (self.register_count(Bank::Vgpr) + self.register_count(Bank::Agpr)) as u32
    }

    /// What a wave with so many registers of each bank takes of the file.
    pub fn allocated_vgprs(self, vgprs: u32, agprs: u32) -> u32 {
        match agprs > 0 && self.has_feature(Feature::UnifiedVgprs) {
            true => vgprs.max(1).next_multiple_of(4) + agprs,
            false => vgprs.max(agprs),
        }
    }

    /// Whether AGPRs are a file of their own, which only MFMAs and two moves reach.
    #[inline]
    pub const fn has_separate_agprs(self) -> bool {
        self.has_feature(Feature::Agprs) && !self.has_feature(Feature::UnifiedVgprs)
    }

    /// Of waves that take what [`Target::allocated_vgprs`] gives.
    pub fn waves_for_vgprs(self, vgprs: u32) -> u32 {
        let allocated = vgprs.max(1).next_multiple_of(self.vgpr_allocation_granule());
        (self.vgprs_per_simd() / allocated).clamp(1, self.max_waves())
    }

    pub fn vgprs_for_waves(self, waves: u32) -> u32 {
        let share = self.vgprs_per_simd() / waves.clamp(1, self.max_waves());
        (share - share % self.vgpr_allocation_granule()).min(self.addressable_vgprs())
    }

    /// How many registers of a bank code may use freely.
    #[inline]
    pub const fn register_count(self, bank: Bank) -> u16 {
        match bank {
            Bank::Sgpr => self.description().registers.sgprs,
            Bank::Agpr if !self.has_feature(Feature::Agprs) => 0,
            Bank::Vgpr | Bank::Agpr => self.description().registers.vgprs,
        }
    }

    /// Every register's number is below this.
    #[inline]
    pub const fn register_numbers(self) -> usize {
        Reg::vgpr(self.register_count(Bank::Vgpr)).0 as usize
    }

    /// How many waves of such workgroups one SIMD holds at once.
    pub fn occupancy(self, footprint: Footprint) -> u32 {
        let workgroups = self.shared_lds_bytes().checked_div(footprint.lds_bytes).unwrap_or(u32::MAX);
        let by_lds = workgroups.saturating_mul(footprint.waves).div_ceil(self.simds_per_workgroup());
        self.waves_for_vgprs(footprint.vgprs).min(self.waves_for_sgprs(footprint.sgprs)).min(by_lds)
    }

    fn waves_for_sgprs(self, sgprs: u32) -> u32 {
        let waves = match sgprs {
            _ if !self.has_feature(Feature::PooledSgprs) => u32::MAX,
            0..=80 => 10,
            81..=88 => 9,
            89..=100 => 8,
            _ => 7,
        };
        waves.min(self.max_waves())
    }

    /// How many such workgroups the SIMDs that one runs on hold at once.
    pub fn resident_workgroups(self, footprint: Footprint) -> u32 {
        let by_lds = self.shared_lds_bytes().checked_div(footprint.lds_bytes).unwrap_or(u32::MAX);
        (self.simds_per_workgroup() * self.occupancy(footprint) / footprint.waves).min(by_lds).max(1)
    }

    /// The most LDS that one workgroup can have, in bytes.
    #[inline]
    pub const fn max_lds_bytes(self) -> u32 {
        self.description().lds_bytes
    }

    /// The LDS that the SIMDs of one workgroup share with other workgroups, in bytes.
    #[inline]
    pub const fn shared_lds_bytes(self) -> u32 {
        self.max_lds_bytes() * if self.cu_mode { 1 } else { 2 }
    }

    /// The most scratch memory that one lane can have, in bytes.
    pub const fn max_scratch_bytes(self) -> u32 {
        self.description().scratch_bytes / self.wave_size as u32
    }

    /// A tuple's first register must be a multiple of this.
    #[inline]
    pub const fn alignment(self, bank: Bank, dwords: u8) -> u8 {
        match (bank, dwords) {
            (_, 0 | 1) => 1,
            (Bank::Sgpr, 2) => 2,
            (Bank::Sgpr, _) => 4,
            _ => 1 + self.has_feature(Feature::AlignedVectorTuples) as u8,
        }
    }

    /// How many different SGPRs and literals one vector instruction may read.
    #[inline]
    pub fn constant_bus_limit(self, operation: crate::Operation) -> usize {
        use crate::Operation::{V_ASHRREV_I64, V_LSHLREV_B64, V_LSHRREV_B64};
        let is_wide_shift = matches!(operation, V_LSHLREV_B64 | V_LSHRREV_B64 | V_ASHRREV_I64);
        if self.has_feature(Feature::TwoScalarSources) && !is_wide_shift { 2 } else { 1 }
    }
}
