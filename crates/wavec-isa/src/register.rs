//! Physical registers.

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bank {
    /// One dword for the whole wave. The special registers count as scalar.
    Sgpr,
    /// One dword for each lane.
    Vgpr,
    /// The matrix cores' accumulators: one dword for each lane.
    Agpr,
}

/// One dword register, or the first of a tuple.
///
/// A scalar register's number is gfx10's operand code on every target, and the encoder translates it where a target
/// differs. AGPRs start at 256. VGPRs come last, from 512, since one processor has many more of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// How many registers of one bank an operand's field can name.
    pub const PER_BANK: u16 = 256;
    /// With [`Feature::VgprBanks`](crate::Feature::VgprBanks), the mode register supplies two more bits.
    pub const MOST_VGPRS: u16 = 4 * Reg::PER_BANK;
    /// Every register's number is below this. [`Target::register_numbers`](crate::Target::register_numbers) is mostly less.
    pub const COUNT: usize = Reg::vgpr(Reg::MOST_VGPRS).0 as usize;

    /// Only on gfx9: later targets have `s102` here.
    pub const FLAT_SCRATCH_LO: Reg = Reg(102);
    pub const FLAT_SCRATCH_HI: Reg = Reg(103);
    pub const VCC_LO: Reg = Reg(106);
    pub const VCC_HI: Reg = Reg(107);
    pub const M0: Reg = Reg(124);
    pub const NULL: Reg = Reg(125);
    pub const EXEC_LO: Reg = Reg(126);
    pub const EXEC_HI: Reg = Reg(127);
    /// The flat address of the wave's scratch, where scratch has no aperture of its own.
    pub const SCRATCH_BASE_LO: Reg = Reg(230);
    pub const SCRATCH_BASE_HI: Reg = Reg(231);
    pub const SHARED_BASE: Reg = Reg(235);
    pub const SHARED_LIMIT: Reg = Reg(236);
    pub const PRIVATE_BASE: Reg = Reg(237);
    pub const PRIVATE_LIMIT: Reg = Reg(238);
    /// The counters of asynchronous and tensor copies. They are only ever implicit operands, on borrowed codes.
    pub const ASYNC_COUNT: Reg = Reg(249);
    pub const TENSOR_COUNT: Reg = Reg(250);
    pub const VCCZ: Reg = Reg(251);
    pub const EXECZ: Reg = Reg(252);
    pub const SCC: Reg = Reg(253);
    /// The floating-point mode. It is only ever an implicit operand, and borrows the code of a literal.
    pub const MODE: Reg = Reg(255);

    #[inline]
    pub const fn sgpr(index: u16) -> Reg {
        Reg(index)
    }

    #[inline]
    pub const fn ttmp(index: u16) -> Reg {
        Reg(108 + index)
    }

    #[inline]
    pub const fn vgpr(index: u16) -> Reg {
        Reg::new(Bank::Vgpr, index)
    }

    #[inline]
    pub const fn agpr(index: u16) -> Reg {
        Reg::new(Bank::Agpr, index)
    }

    #[inline]
    pub const fn new(bank: Bank, index: u16) -> Reg {
        const FIRST: [u16; 3] = [0, 2 * Reg::PER_BANK, Reg::PER_BANK];
        Reg(FIRST[bank as usize] + index)
    }

    #[inline]
    pub const fn bank(self) -> Bank {
        match self.0 / Reg::PER_BANK {
            0 => Bank::Sgpr,
            1 => Bank::Agpr,
            _ => Bank::Vgpr,
        }
    }

    /// The register's place in its bank.
    #[inline]
    pub const fn index(self) -> u16 {
        if self.0 < Reg::vgpr(0).0 { self.0 % Reg::PER_BANK } else { self.0 - Reg::vgpr(0).0 }
    }

    /// The bits of a VGPR's index that are not in the instruction.
    #[inline]
    pub const fn msbs(self) -> u8 {
        (self.index() / Reg::PER_BANK) as u8
    }

    /// The register `dwords` further on.
    #[inline]
    pub const fn plus(self, dwords: u16) -> Reg {
        Reg(self.0 + dwords)
    }
}
